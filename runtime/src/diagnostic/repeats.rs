//! Bounds the output: past its first occurrences, a finding is only counted.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use super::flood::Count;
use super::{Diagnostic, Level, Note, collecting, submit, untold};
use crate::failure::fork;
use crate::value::budget::milliseconds;

/// So many occurrences at one place are reported in full,
const BURST: u32 = 20;
/// and then one in this many milliseconds.
const REFILL: u32 = 60_000;
/// A process that is killed loses the counts of at most so many milliseconds of a flood.
const RECORD_EVERY: u32 = 1_000;
/// Counts are kept apart for so many threads, since a thread's name is a test's.
const MAX_THREADS: usize = 256;
/// Each thread counts so many floods without taking the lock.
const SHORTCUTS: usize = 16;

/// Occurrences of a finding that were only counted.
#[cfg_attr(not(feature = "output"), allow(dead_code))]
pub(crate) struct Repeats {
    pub fingerprint: u64,
    pub level: Level,
    pub by_thread: Vec<(Option<String>, u64)>,
}

pub(crate) static RECORDS: OnceLock<fn(&Repeats)> = OnceLock::new();

static TALLIES: LazyLock<Mutex<HashMap<u64, Tally>>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Tally {
    used: u32,
    filled_at: u32,
    recorded_at: u32,
    /// Known once the first occurrence has been described.
    identity: Option<(u64, Level, String)>,
    unrecorded: Vec<Share>,
    /// How many no report has mentioned yet.
    unmentioned: u64,
    /// How many the sinks have not been told of, and what they are told.
    untold: u64,
    outline: Option<Diagnostic>,
}

/// The occurrences on the threads of one name.
struct Share {
    thread: Option<String>,
    /// What they have added since it was last gathered. It lives as long as the tally: for ever.
    counter: &'static Count,
    gathered: u64,
}

/// Where this thread counts a flood, until the tally is next due to be looked at.
#[derive(Clone, Copy)]
struct Shortcut {
    key: u64,
    since: u32,
    counter: &'static Count,
}

thread_local! {
    static KNOWN: [Cell<Option<Shortcut>>; SHORTCUTS] = const { [const { Cell::new(None) }; SHORTCUTS] };
}

fn with_shortcut<T>(key: u64, work: impl FnOnce(&Cell<Option<Shortcut>>) -> T) -> T {
    let index = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SHORTCUTS.ilog2());
    KNOWN.with(|known| work(&known[index as usize]))
}

fn counter(key: u64) -> Option<&'static Count> {
    let known = with_shortcut(key, Cell::get).filter(|known| known.key == key)?;
    (milliseconds().wrapping_sub(known.since) < RECORD_EVERY).then_some(known.counter)
}

pub(super) fn is_muted(key: u64) -> bool {
    counter(key).is_some() && !collecting()
}

/// Whether the next occurrence with this key is reported in full. If not, it is counted.
pub(super) fn admits(key: u64) -> bool {
    if collecting() {
        return true;
    }
    match counter(key) {
        Some(counter) => counter.add(untold::schedule),
        None => return submit::is_heard() && fork::enlist() && consult_tally(key),
    }
    false
}

#[inline(never)]
fn consult_tally(key: u64) -> bool {
    let _errno = crate::errno::keep();
    let (now, mut tallies) = (milliseconds(), tallies());
    let tally = tallies.entry(key).or_insert_with(|| Tally {
        filled_at: now,
        recorded_at: now,
        ..Tally::default()
    });
    let earned = now.wrapping_sub(tally.filled_at) / REFILL;
    tally.used = tally.used.saturating_sub(earned);
    tally.filled_at = tally.filled_at.wrapping_add(earned * REFILL);
    if tally.used < BURST {
        tally.used += 1;
        return true;
    }
    let (counter, mut due) = (tally.counter(), None);
    with_shortcut(key, |shortcut| shortcut.set(Some(Shortcut { key, since: now, counter })));
    if now.wrapping_sub(tally.recorded_at) >= RECORD_EVERY {
        tally.recorded_at = now;
        due = tally.take();
    }
    drop(tallies);
    record(due);
    counter.add(untold::schedule);
    false
}

/// Notes what a key stands for, and tells `diagnostic` of the occurrences that were only counted.
pub(super) fn remember(key: u64, diagnostic: &mut Diagnostic) {
    let mut tallies = tallies();
    let Some(tally) = tallies.get_mut(&key).filter(|_| !collecting()) else { return };
    let title = format!("{}[{}] at {}", diagnostic.level, diagnostic.rule.id, diagnostic.location);
    tally.identity = Some((diagnostic.fingerprint(), diagnostic.level, title));
    tally.outline.get_or_insert_with(|| untold::outline(diagnostic));
    tally.gather();
    let mut note = |text: String| diagnostic.notes.push(Note::new(text));
    match mem::take(&mut tally.unmentioned) {
        0 if tally.used == BURST => {
            note("further occurrences are counted, and one a minute is reported".into())
        }
        0 => {}
        count => note(format!("it happened {count} more times since its last report")),
    }
}

/// The counts so far are the parent's to tell.
#[cfg(unix)]
pub(crate) fn begin_child() {
    untold::begin_child();
    for tally in tallies().values_mut() {
        tally.gather();
        (tally.unmentioned, tally.untold, tally.used) = (0, 0, 0);
        tally.unrecorded.iter_mut().for_each(|share| share.gathered = 0);
    }
    KNOWN.with(|known| known.iter().for_each(|shortcut| shortcut.set(None)));
}

/// Records all counts, and gives a line for each finding that no report has told the count of.
pub(crate) fn flush() -> Vec<String> {
    let (mut due, mut lines) = (Vec::new(), Vec::new());
    for tally in tallies().values_mut() {
        due.push(tally.take());
        if let (count @ 1.., Some((_, _, title))) =
            (mem::take(&mut tally.unmentioned), &tally.identity)
        {
            lines.push(format!("{title} happened {count} more times"));
        }
    }
    due.into_iter().for_each(record);
    crate::order::sort_by(&mut lines, String::cmp);
    lines
}

/// The outline of each finding that has a count for the sinks.
pub(super) fn take_untold() -> Vec<Diagnostic> {
    let take = |tally: &mut Tally| {
        tally.gather();
        let outline = tally.outline.as_ref().filter(|_| tally.untold > 0)?.clone();
        Some(Diagnostic { count: mem::take(&mut tally.untold), ..outline })
    };
    tallies().values_mut().filter_map(take).collect()
}

fn record(repeats: Option<Repeats>) {
    if let (Some(record), Some(repeats)) = (RECORDS.get(), repeats) {
        record(&repeats);
    }
}

fn tallies() -> MutexGuard<'static, HashMap<u64, Tally>> {
    TALLIES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tally {
    /// That of this thread.
    fn counter(&mut self) -> &'static Count {
        let thread = thread::current();
        let is_known =
            |name| self.unrecorded.iter().position(|known| known.thread.as_deref() == name);
        let name = thread
            .name()
            .filter(|name| self.unrecorded.len() < MAX_THREADS || is_known(Some(*name)).is_some());
        let index = is_known(name).unwrap_or(self.unrecorded.len());
        if index == self.unrecorded.len() {
            let (thread, counter) = (name.map(str::to_owned), Box::leak(Box::default()));
            self.unrecorded.push(Share { thread, counter, gathered: 0 });
        }
        self.unrecorded[index].counter
    }

    fn gather(&mut self) {
        for share in &mut self.unrecorded {
            let count = share.counter.take();
            share.gathered += count;
            self.unmentioned += count;
            self.untold += count;
        }
    }

    fn take(&mut self) -> Option<Repeats> {
        self.gather();
        let (fingerprint, level, _) = *self.identity.as_ref()?;
        let shares = self.unrecorded.iter_mut().filter(|share| share.gathered > 0);
        let counts = shares.map(|share| (share.thread.clone(), mem::take(&mut share.gathered)));
        Some(Repeats { fingerprint, level, by_thread: counts.collect() })
    }
}
