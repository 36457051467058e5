//! Decides which errors are findings.

use std::cell::Cell;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::log::{Hop, Log};
use super::paths::Scope;
use super::state::{self, State, with_state};
use super::{Exit, Finding, Kind, Source};
use crate::frame::slots::thread;
use crate::frame::{Link, Stack, callers, live};
use crate::site::{Function, Role};
use crate::table::Fate;
use crate::value::Capture;
use crate::value::arguments;
use crate::value::error::{ErrorText, ErrorView};
use crate::value::layout::Arguments;

/// `report` looks for its error among so many of the latest.
const MAX_CANDIDATES: usize = 64;

/// Whether errors that are thrown away are findings.
pub static LISTS_SWALLOWED: AtomicBool = AtomicBool::new(false);
/// Whether records are kept, in which the tool can match an open error to a failed test.
pub static OFFERS_CANDIDATES: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The depth of the callees of the call whose [`Reporter`] is waiting, or 0.
    static REPORTER_DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// A call returned an `Err`, and has given up its slot.
#[inline(always)]
pub fn returned(exit: &Exit<'_>, error: &ErrorView<'_>) {
    let Some(mode) = Capture::current() else { return };
    with_state(|state| {
        if !(state.panics.is_empty() && state.lent.is_empty()) {
            state.finish_caught_panics();
            state.replay(exit.inner_depth(), exit.has_slot);
        }
        let position = state.log.record(thread(), exit, error, mode);
        if exit.function.role != Role::Ordinary || LISTS_SWALLOWED.load(Relaxed) {
            judge(state, exit, error, position);
        } else {
            state.log.note_flood(thread(), exit, position, mode);
        }
    });
}

#[cold]
fn judge(state: &mut State, exit: &Exit<'_>, error: &ErrorView<'_>, position: u64) {
    let function = exit.function;
    let is_finding = match function.role {
        Role::Ordinary => false,
        Role::Reporting => true,
        Role::Main => function.is_at_crate_root(),
        Role::MaybeTest => exit.depth == 0 && thread::current().name() == Some(function.name()),
    };
    if state.log.was_reported(position) {
        return;
    }
    if is_finding {
        state
            .ready
            .extend(of_path(&state.log, position, Kind::ErrorReturned, None, || error.text()));
        state.log.set_reported(position);
    } else if LISTS_SWALLOWED.load(Relaxed) {
        state.ready.extend(super::swallowed::finding(&state.log, function, position, error));
    }
}

/// The finding for the path that ends at `position`, with the calls that are still running.
pub(super) fn of_path(
    log: &Log,
    position: u64,
    kind: Kind,
    source: Option<Source>,
    text: impl FnOnce() -> ErrorText,
) -> Option<Finding> {
    let mut finding = Finding::admitted(kind, source.or_else(|| log.source(position))?)?;
    ErrorText { message: finding.message, causes: finding.causes, .. } = text();
    log.add_path(&mut finding, position);
    let (hop, running) = (log.hop(position)?, live(Stack::DEFAULT_LIMIT));
    // The caller may have moved on to the statement that reports.
    running.iter().take(1).for_each(|caller| caller.slot.at.set(hop.caller_at.into()));
    finding.calls.extend(callers(hop.function, &running));
    Some(finding)
}

/// The program asks for `error` to be reported.
pub fn report(error: &ErrorView<'_>, place: &Location<'_>) {
    if Capture::current().is_none() {
        return;
    }
    with_state(|state| {
        state.finish_caught_panics();
        state.replay(running(&state.log).depth, true);
        let scope = running(&state.log);
        let finding = of_report(&mut state.log, scope, error, place);
        let is_awaited = scope.depth != 0 && REPORTER_DEPTH.get() == scope.depth;
        if is_awaited { &mut state.held } else { &mut state.ready }.extend(finding);
    });
}

fn of_report(
    log: &mut Log,
    scope: Scope,
    error: &ErrorView<'_>,
    place: &Location<'_>,
) -> Option<Finding> {
    let mut text = error.text();
    let Some(position) = identify(log, scope, (error.type_name)(), &text, place) else {
        return of_unknown_origin(log, scope, text, place);
    };
    if log.was_reported(position) {
        return None;
    }
    log.set_reported(position);
    if text.causes.is_empty() {
        // `Display` alone has no sources, but the call that returned the error saw them.
        text.causes = log.error_text(log.hop(position)?).causes;
    }
    of_path(log, position, Kind::ErrorReturned, None, || text)
}

/// Stands around a call of `report` in an annotated function, and gives the finding that
/// function's arguments. The live stack has only their scalars.
pub struct Reporter<'a> {
    function: &'static Function,
    arguments: Arguments<'a>,
    outer_depth: u32,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(function: &'static Function, arguments: Arguments<'a>) -> Self {
        let depth = thread().depth.get() as u32;
        Self { function, arguments, outer_depth: REPORTER_DEPTH.replace(depth) }
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        REPORTER_DEPTH.set(self.outer_depth);
        if !state::is_open() {
            return;
        }
        with_state(|state| {
            for mut finding in std::mem::take(&mut state.held) {
                let own = finding.calls.iter_mut().find(|call| call.frame.link != Link::Failed);
                if let Some(own) = own.filter(|call| std::ptr::eq(call.function, self.function)) {
                    own.frame.arguments = arguments::format(self.function, self.arguments);
                }
                state.ready.push(finding);
            }
        });
    }
}

/// The scope of the code that is running now.
fn running(log: &Log) -> Scope {
    Scope {
        function: thread().top().and_then(|top| top.function.get()),
        since: thread().top().map_or(0, |top| top.since()),
        end: log.end,
        depth: thread().depth.get() as u32,
    }
}

/// The one failed call that can have returned an error of this type and text.
fn identify(
    log: &Log,
    scope: Scope,
    type_name: &str,
    text: &ErrorText,
    place: &Location<'_>,
) -> Option<u64> {
    let type_name = type_name.trim_start_matches("&mut ").trim_start_matches('&');
    let fates_are = |hop: &Hop, fate: Fate| {
        let Some((caller, callee)) = scope.function.zip(hop.function) else { return false };
        let mut calls = caller.calls_at(hop.caller_at, callee).peekable();
        calls.peek().is_some() && calls.all(|call| call.fate == fate)
    };
    // `report(&*boxed)` has lost the type that the call returned.
    let is_same_type = |hop: &Hop| {
        hop.type_name().trim_start_matches('&') == type_name || type_name.starts_with("dyn ")
    };
    let mut candidates = log.children(scope).take(MAX_CANDIDATES).filter(|(_, hop)| {
        is_same_type(hop)
            && (hop.is_shed() || log.error_text(hop).message == text.message)
            && !fates_are(hop, Fate::Discarded)
    });
    let (newest, hop) = candidates.next()?;
    let reported_here = |caller: &Function| {
        let here = caller.point_on_line(place.file(), place.line());
        here.is_some_and(|here| caller.point_holds(hop.caller_at, caller.point(here).range))
    };
    if fates_are(hop, Fate::Reported) && scope.function.is_some_and(reported_here) {
        return Some(newest);
    }
    // A shed hop has no text to compare, so it yields to one whose text matches.
    let candidates = candidates.filter(|(_, older)| hop.is_shed() || !older.is_shed());
    let mut open =
        [(newest, hop)].into_iter().chain(candidates).filter(|(_, hop)| !hop.is_reported);
    let Some((position, _)) = open.next() else {
        // A `report` function has just reported this very error.
        return (newest + 1 == scope.end && hop.function?.role == Role::Reporting)
            .then_some(newest);
    };
    // Retries with the same arguments cannot be told apart, and need not be.
    let values = |position| {
        log.path(position)
            .map(|(_, hop)| (hop.function.map(std::ptr::from_ref), hop.at, log.arguments(hop)))
    };
    open.all(|(other, _)| values(other).eq(values(position))).then_some(position)
}

/// A finding at the call of `report`.
fn of_unknown_origin(
    log: &Log,
    scope: Scope,
    text: ErrorText,
    place: &Location<'_>,
) -> Option<Finding> {
    let mut calls = live(Stack::DEFAULT_LIMIT);
    calls.iter_mut().take(1).for_each(|newest| newest.narrow(place.file(), place.line()));
    let inside = calls
        .first()
        .filter(|newest| newest.function.point_on_line(place.file(), place.line()).is_some());
    let source = match inside {
        Some(newest) => Source::Point(newest.function, newest.at(), 0),
        None => Source::Line(place.file().to_owned(), place.line()),
    };
    let mut finding = Finding::admitted(Kind::ErrorReturned, source)?;
    (finding.message, finding.causes) = (text.message, text.causes);
    finding.calls = callers(None, &calls).collect();
    finding
        .notes
        .push("it was reported here; no annotated call is known to have returned it".into());
    log.add_others(&mut finding, scope, None);
    Some(finding)
}

/// A test or `main` without the attribute may have returned the last error of its thread.
pub(super) fn offer_candidate(state: &mut State) {
    let log = &state.log;
    let last = log.end.checked_sub(1).filter(|_| OFFERS_CANDIDATES.load(Relaxed));
    let Some((position, hop)) = last.and_then(|position| Some((position, log.hop(position)?)))
    else {
        return;
    };
    if hop.function.is_some() && hop.depth == 0 && !log.was_reported(position) {
        let text = log.error_text(hop);
        state.ready.extend(of_path(
            log,
            position,
            Kind::Candidate(text.debug_lead.clone()),
            None,
            || text,
        ));
    }
}
