//! Recorded calls, with their polls joined and their callers found.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use super::clock::{self, CLOCK, Clock};
use super::description::Description;
use super::entry::{self, Entry, Outcome, flag};
use super::thread;
use crate::frame::Frame;
use crate::location::Location;
use crate::value::redact::{Redaction, Scrubber};

/// The calls that the flight recorder still holds, with secrets hidden.
///
/// ```
/// #[diagnose::diagnose]
/// fn double(number: u32) -> u32 {
///     number.saturating_mul(2)
/// }
///
/// diagnose::Installer::new().record(diagnose::Recording::Memory).install();
/// double(21);
/// let history = diagnose::History::capture();
/// assert!(history.calls[0].frame.to_string().ends_with("double(number: 21)"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct History {
    /// In the order in which they began.
    pub calls: Vec<RecordedCall>,
    /// The names of threads, by number.
    pub threads: BTreeMap<u32, String>,
    /// When the recorder started. All other times count from then.
    pub began: Option<SystemTime>,
    /// At least so many calls and polls are no longer held.
    pub lost: u64,
}

/// One call in a [`History`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedCall {
    /// The function and its cheap arguments. The location is that of the function.
    pub frame: Frame,
    /// The index of the call that was running just below it, which is lower than its own.
    pub parent: Option<usize>,
    /// The statement that its parent was running.
    pub called_from: Option<Location>,
    /// The number of the thread on which it was first seen.
    pub thread: u32,
    /// When it began.
    pub start: Duration,
    /// Until it ended, or else until the last thing that is known of the process.
    pub duration: Duration,
    /// What became of it.
    pub outcome: Outcome,
    /// The times when it ran, if it is async.
    pub polls: Vec<Poll>,
    pub(super) type_names: Vec<String>,
    /// The statement at which it was last seen.
    pub(crate) last_seen: Option<Location>,
}

/// A stretch for which an async call held a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Poll {
    /// The number of the thread.
    pub thread: u32,
    /// When it began.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
}

impl History {
    /// The calls of this thread. It is empty while the recorder is off.
    #[inline]
    pub fn capture() -> Self {
        let entries: Vec<_> = thread::running().chain(thread::ended()).collect();
        if entries.is_empty() {
            return Self::default();
        }
        let mut functions = HashMap::new();
        for entry in &entries {
            let describe = || Description::of(entry::function_of(entry.function)?);
            functions.entry(entry.function).or_insert_with(describe);
        }
        let mut history =
            Self::new(entries, |key| functions.get(&key)?.as_ref(), &CLOCK, clock::now());
        let name = thread::name();
        history.threads.insert(name.owner, String::from_utf8_lossy(name.text()).into_owned());
        history.scrub(&Redaction::current());
        history
    }

    /// Calls that have not ended last until `now`.
    pub(crate) fn new<'a>(
        mut entries: Vec<Entry>,
        describe: impl Fn(u32) -> Option<&'a Description>,
        clock: &Clock,
        now: u64,
    ) -> Self {
        entries.retain(|entry| describe(entry.function).is_some());
        // A reader that races with the writer can see a call both running and ended.
        crate::order::sort_by_key(&mut entries, |it| {
            (it.start, it.thread, it.id, it.outcome == Outcome::Running)
        });
        entries.dedup_by_key(|it| (it.start, it.thread, it.id));

        let mut calls = Vec::<RecordedCall>::new();
        let (mut by_id, mut by_future) = (HashMap::new(), HashMap::new());
        let mut last_ids = BTreeMap::new();
        for entry in &entries {
            let Some(description) = describe(entry.function) else { continue };
            let index = match entry.has(flag::ASYNC) {
                true => *by_future.entry((entry.future, entry.began)).or_insert(calls.len()),
                false => calls.len(),
            };
            if index == calls.len() {
                // What drops a future need not be what polled it.
                let parent = by_id.get(&(entry.thread, entry.parent));
                let parent: Option<&(usize, &Description)> =
                    parent.filter(|_| entry.outcome != Outcome::Cancelled);
                calls.push(RecordedCall {
                    frame: description.frame(entry, 0),
                    parent: parent.map(|(index, _)| *index),
                    called_from: parent.map(|(_, parent)| parent.locate(entry.called_at)),
                    thread: entry.thread,
                    start: clock.between(clock.origin, entry.began),
                    type_names: description.type_names(),
                    ..RecordedCall::default()
                });
            }
            by_id.insert((entry.thread, entry.id), (index, description));
            last_ids.insert(entry.thread, u64::from(entry.id));

            let time = |ticks| clock.between(clock.origin, ticks);
            let end = if entry.outcome == Outcome::Running { now } else { entry.end };
            let is_waiting = entry.outcome == Outcome::Suspended;
            let call = &mut calls[index];
            call.duration = time(if is_waiting { now } else { end }).saturating_sub(call.start);
            call.outcome = entry.outcome;
            call.last_seen = is_waiting.then(|| description.locate(entry.at));
            if entry.has(flag::ASYNC) {
                let (thread, start) = (entry.thread, time(entry.start));
                call.polls.push(Poll { thread, start, duration: time(end).saturating_sub(start) });
            }
        }
        let lost = last_ids.values().sum::<u64>().saturating_sub(entries.len() as u64);
        let began = SystemTime::UNIX_EPOCH.checked_add(clock.began);
        Self { calls: by_start(calls), threads: BTreeMap::new(), began, lost }
    }

    pub(crate) fn scrub(&mut self, redaction: &Redaction) {
        let mut scrubber = Scrubber::new(redaction);
        self.calls.iter_mut().for_each(|call| call.frame.hand_to(&mut scrubber));
        self.threads.values_mut().for_each(|name| scrubber.text(name));
        scrubber.finish();
    }
}

/// An async call whose first polls are lost began earlier than it was first seen.
#[inline]
fn by_start(calls: Vec<RecordedCall>) -> Vec<RecordedCall> {
    let mut calls: Vec<_> = calls.into_iter().enumerate().collect();
    crate::order::sort_by_key(&mut calls, |(_, call)| call.start);
    let mut places = vec![0; calls.len()];
    calls.iter().enumerate().for_each(|(place, (old, _))| places[*old] = place);
    let moved = calls.into_iter().enumerate().map(|(place, (_, mut call))| {
        call.parent = call.parent.map(|old| places[old]).filter(|parent| *parent < place);
        call.called_from = call.called_from.filter(|_| call.parent.is_some());
        call
    });
    moved.collect()
}
