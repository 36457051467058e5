//! The findings of a process that did not exit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::Flight;
use crate::diagnostic::{Diagnostic, Rule};
use crate::frame::slots::DIRECT;
use crate::frame::{Frame, Link, Note};
use crate::order;
use crate::recorder::entry::{Entry, Outcome, flag};
use crate::recorder::file::{CAUSES, State};
use crate::recorder::{RecentCall, recent};

/// Of the async calls that were waiting, the newest so many become findings.
const MAX_WAITING: usize = 1_000;
const MAX_WAITING_DEPTH: usize = 64;

impl Flight {
    /// A finding of the rule `crash` for each thread that was in an annotated call, and for each
    /// async call that was waiting. There is none if the process exited.
    #[inline]
    pub fn findings(&self) -> Vec<Diagnostic> {
        let message = match self.state {
            None | Some(State::Exited | State::Reported) => return Vec::new(),
            Some(State::Died(death)) => CAUSES.get(usize::from(death.cause)).unwrap_or(&"crashed"),
            Some(State::Running) if self.is_alive => "the process is still running",
            Some(State::Running) => "the process was killed, or ended without `exit`",
        };
        let mut threads = BTreeMap::<u32, Vec<&Entry>>::new();
        self.entries.iter().for_each(|entry| threads.entry(entry.thread).or_default().push(entry));
        if let Some(State::Died(death)) = self.state {
            threads.retain(|number, _| *number == death.thread);
        }
        let (blank, now) =
            (Diagnostic::new(Rule::CRASH, message, Default::default()), self.last_tick());
        let of_thread =
            |(number, entries): (&u32, &Vec<&Entry>)| self.of_thread(&blank, *number, entries, now);

        let is_busy = |(_, entries): &(_, &Vec<&Entry>)| {
            entries.iter().any(|it| it.outcome == Outcome::Running)
        };
        let mut findings: Vec<_> = threads.iter().filter(is_busy).map(of_thread).collect();
        if self.state == Some(State::Running) {
            findings.extend(self.waiting(&blank, &threads));
        }
        if findings.is_empty() {
            let latest = threads.iter().max_by_key(|(_, all)| all.iter().map(|it| it.end).max());
            let named = if let Some(State::Died(death)) = self.state { death.thread } else { 0 };
            findings.push(of_thread(latest.unwrap_or((&named, &Vec::new()))));
        }
        findings.iter_mut().for_each(|finding| self.place(finding));
        findings
    }

    #[inline]
    fn of_thread(
        &self,
        blank: &Diagnostic,
        number: u32,
        entries: &[&Entry],
        now: u64,
    ) -> Diagnostic {
        let (mut running, mut ended): (Vec<&Entry>, Vec<_>) =
            entries.iter().partition(|entry| entry.outcome == Outcome::Running);
        order::sort_by_key(&mut running, |entry| Reverse(entry.depth));
        running.dedup_by_key(|entry| entry.depth);
        // Above a call that was not its parent, the stack changed while it was read.
        let is_stale = |pair: &[&Entry]| {
            let (newer, older) = (pair[0], pair[1]);
            newer.depth - 1 == older.depth && newer.function != 0 && newer.parent != older.id
        };
        running.drain(..running.windows(2).rposition(is_stale).map_or(0, |stale| stale + 1));
        running.truncate(
            running.iter().position(|it| it.has(flag::FLOOR)).map_or(usize::MAX, |at| at + 1),
        );
        order::sort_by_key(&mut ended, |entry| Reverse((entry.end, Reverse(entry.depth))));

        let mut finding = blank.clone();
        let task = running.iter().find(|it| it.function != 0).map_or(0, |top| top.task);
        for entry in recent::select(ended.into_iter().copied(), task) {
            let description = self.functions.get(&entry.function);
            let call = description.map(|it| RecentCall::new(&entry, it, &self.clock, now));
            finding.recent.splice(..0, call);
        }
        self.add_stack(&mut finding, &running);
        finding.thread = self.threads.get(&number).filter(|name| !name.is_empty()).cloned();
        finding
    }

    /// `running` is newest first.
    #[inline]
    fn add_stack(&self, finding: &mut Diagnostic, running: &[&Entry]) {
        let (mut newer, mut link) = (None::<&Entry>, Link::Failed);
        for entry in running {
            let Some(description) = self.functions.get(&entry.function) else { continue };
            let callee = newer.filter(|newer| newer.depth - 1 == entry.depth);
            let at = callee.filter(|_| entry.at == 0).map_or(entry.at, |callee| callee.called_at);
            let mut frame = description.frame(entry, at);
            let above = newer.map_or(running[0].depth.saturating_add(1), |newer| newer.depth);
            if above as usize > DIRECT {
                frame.folded = (above - entry.depth).saturating_sub(1);
            }
            link = link.before_older(entry.has(flag::SPAWNER));
            finding.stack.frames.push(Frame { link, ..frame });
            newer = Some(entry);
        }
    }

    /// The async calls that were suspended and awaited no annotated call, each with its callers.
    #[inline]
    fn waiting(&self, blank: &Diagnostic, threads: &BTreeMap<u32, Vec<&Entry>>) -> Vec<Diagnostic> {
        // The end of a call that was last seen before this time may have been written over.
        let horizons = threads.values().filter_map(|entries| {
            let has_lost = entries.iter().any(|entry| entry.id as usize > entries.len());
            let ended =
                entries.iter().filter(|entry| has_lost && entry.outcome != Outcome::Running);
            ended.map(|entry| entry.end).min()
        });
        let horizon = self.clock.between(self.clock.origin, horizons.max().unwrap_or(0));
        let calls = self.history().calls;
        let is_waiting = |index: &usize| {
            let call = &calls[*index];
            call.outcome == Outcome::Suspended
                && call.polls.last().is_some_and(|poll| poll.start + poll.duration >= horizon)
        };
        let waiting = || (0..calls.len()).rev().filter(is_waiting);
        let callers: HashSet<_> = waiting().filter_map(|index| calls[index].parent).collect();
        let innermost = waiting().filter(|index| !callers.contains(index)).take(MAX_WAITING);
        let findings = innermost.map(|index| {
            let mut finding = blank.clone();
            let chain = std::iter::successors(Some(index), |index| calls[*index].parent);
            let frames = chain.take(MAX_WAITING_DEPTH).map_while(|index| {
                let call = &calls[index];
                Some(Frame { location: call.last_seen.clone()?, ..call.frame.clone() })
            });
            finding.stack.frames = frames.collect();
            finding.notes.push(Note::new("this async call was last seen waiting"));
            finding
        });
        findings.collect()
    }

    /// The anchor leaves out the statement, which in a stack overflow is a matter of chance.
    fn place(&self, finding: &mut Diagnostic) {
        let mut process = format!("`{}` ran as process {}", self.program, self.process_id);
        if self.state == Some(State::Running) && !self.is_alive {
            process +=
                "; SIGKILL, SIGTERM, an out-of-memory kill, `_exit` and `exec` all look like this";
        }
        let newest = finding.stack.frames.first();
        if newest.is_none() {
            finding.notes.push(Note::new("no annotated call was running"));
        }
        let owner = newest.map_or(&self.program, |frame| &frame.path);
        finding.anchor = format!("{owner}#{}", finding.message);
        let last = newest.or(finding.recent.last().map(|call| &call.frame));
        finding.location = last.map(|frame| frame.location.clone()).unwrap_or_default();
        finding.notes.push(Note::new(process));
    }
}
