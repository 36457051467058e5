//! The calls just before a finding.

use std::time::Duration;

use super::clock::{self, CLOCK};
use super::description::Description;
use super::entry::{self, Entry, Outcome};
use super::thread;
use super::values::Values;
use crate::frame::Frame;

/// A finding lists so many.
pub const MAX_CALLS: usize = 16;

/// A call that ended shortly before a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecentCall {
    /// The function and its cheap arguments.
    pub frame: Frame,
    /// How long before the finding it began.
    pub before: Duration,
    /// How long it ran.
    pub duration: Duration,
    /// Whether it returned an error or unwound.
    pub failed: bool,
}

/// Those of this thread, in the order in which they ended. Their secrets are not yet hidden.
pub fn calls_just_before() -> Vec<RecentCall> {
    let describe = |entry: Entry| {
        let description = Description::of(entry::function_of(entry.function)?)?;
        Some((entry, description))
    };
    let described: Vec<_> = of_this_thread().filter_map(describe).collect();
    let now = described.first().map_or(0, |_| clock::now());
    let calls = described.iter().rev();
    calls.map(|(entry, description)| RecentCall::new(entry, description, &CLOCK, now)).collect()
}

/// Newest first. It does not allocate.
pub fn of_this_thread() -> impl Iterator<Item = Entry> {
    let top = thread::running().max_by_key(|entry| entry.depth);
    // The outermost call of a task has ended by the time its failure is reported.
    let is_failed = |last: &Entry| matches!(last.outcome, Outcome::Failed | Outcome::Panicked);
    let failed = thread::ended().next().filter(is_failed);
    let failed = failed.filter(|last| top.is_none_or(|top| top.start <= last.start));
    select(thread::ended(), failed.or(top).map_or(0, |entry| entry.task))
}

/// The first calls among `ended`. Those of other tasks than `task` lose their values.
pub fn select(ended: impl Iterator<Item = Entry>, task: u32) -> impl Iterator<Item = Entry> {
    let is_shown = |entry: &Entry| {
        matches!(entry.outcome, Outcome::Returned | Outcome::Failed | Outcome::Panicked)
    };
    ended.filter(is_shown).take(MAX_CALLS).map(move |entry| match entry.task == task {
        true => entry,
        false => Entry { values: Values::default(), ..entry },
    })
}

impl RecentCall {
    pub(crate) fn new(
        entry: &Entry,
        description: &Description,
        clock: &clock::Clock,
        now: u64,
    ) -> Self {
        Self {
            frame: description.frame(entry, 0),
            before: clock.between(entry.began, now),
            duration: clock.between(entry.began, entry.end),
            failed: entry.outcome != Outcome::Returned,
        }
    }
}
