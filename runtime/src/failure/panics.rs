//! Follows a panic from the hook, through the frames that it unwinds, to where it is caught.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{self, PanicHookInfo};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::finding::receiver;
use super::paths::Scope;
use super::setting::Setting;
use super::state::{self, State, with_state};
use super::steps::{PlanStep, is_in_plan};
use super::{Exit, Finding, Kind, Source, unwrapped};
use crate::frame::notebook::Notebook;
use crate::frame::slots::{DIRECT, RING, SLOTS_FOR_ALL, with_thread};
use crate::frame::{Link, Live, Note, Placed, Stack, callers, live};
use crate::guard::violation::Breach;
use crate::location::Location;
use crate::origin;
use crate::site::{self, Function};
use crate::table::Range;
use crate::value::{Argument, Capture, arguments, user};

/// Of a deep recursion, the newest and the oldest frames are kept.
const NEWEST_FRAMES: usize = 64;
const OLDEST_FRAMES: usize = 32;
/// Caught panics that wait for a safe moment to be reported.
const MAX_WAITING: usize = 64;
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// After these messages, std aborts.
const FATAL: [&str; 2] =
    ["panic in a function that cannot unwind", "panic in a destructor during cleanup"];

static HOOK_IS_SET: AtomicBool = AtomicBool::new(false);
/// The program has put its own hook in the place of ours.
static HOOK_IS_LOST: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_DOOMED: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread has reported a panic after which std aborts.
#[cfg(all(unix, feature = "output"))]
pub fn has_reported_its_end() -> bool {
    IS_DOOMED.get()
}

pub struct Panic {
    pub message: String,
    /// `None` if another hook took it.
    pub place: Option<Location>,
    /// Calls that began at this position of the log, or before, were running when it began.
    pub mark: u64,
    /// The mark of the panic in whose cleanup it began.
    during: Option<u64>,
    /// The guard that it came from.
    breach: Option<Breach>,
    pub running: Vec<Live>,
    pub unwound: VecDeque<Unwound>,
    pub(super) setting: Setting,
    pub(super) steps: Vec<PlanStep>,
}

pub struct Unwound {
    pub function: &'static Function,
    pub at: u16,
    pub scope: Scope,
    pub has_slot: bool,
    arguments: Vec<Argument>,
    notes: Vec<Note>,
    folded: u32,
}

/// Lives in our hook, and so is dropped with it.
struct HookWitness;

impl Drop for HookWitness {
    fn drop(&mut self) {
        HOOK_IS_LOST.store(true, Relaxed);
        HOOK_IS_SET.store(false, Relaxed);
    }
}

pub(super) fn install_hook() {
    // A second thread waits here, since its next panic must find the hook.
    static SETTING: Mutex<()> = Mutex::new(());
    let _alone = SETTING.lock();
    // To change the hook while panicking would panic.
    if thread::panicking() || HOOK_IS_SET.swap(true, Relaxed) {
        return;
    }
    let (previous, witness) = (panic::take_hook(), HookWitness);
    panic::set_hook(Box::new(move |info| {
        let _ = &witness;
        // A formatter that we called has panicked, which is no event of the program's.
        if !user::is_busy() || cfg!(panic = "abort") {
            previous(info);
            began(info);
        }
    }));
    HOOK_IS_LOST.store(false, Relaxed);
}

fn began(info: &PanicHookInfo<'_>) {
    let message = info.payload_as_str().unwrap_or("a panic whose payload is not a string");
    let is_fatal = cfg!(panic = "abort") || FATAL.contains(&message);
    let may_report = is_fatal || receiver().is_some_and(|receiver| !(receiver.runs_user_code)());
    let is_followed = with_state(|state| {
        let follows_another = FATAL.contains(&message) && !state.panics.is_empty();
        if is_fatal || (may_report && !state.is_in_cleanup()) {
            state.finish_panics();
        }
        if follows_another {
            return;
        }
        let place = info.location().map(Location::from);
        let kept = message.floor_char_boundary(MAX_MESSAGE_BYTES);
        state.begin_panic(
            format!("{}{}", &message[..kept], if kept < message.len() { "…" } else { "" }),
            place,
        );
        let has_no_frames = SLOTS_FOR_ALL && with_thread(|thread| thread.depth.get() == 0);
        if is_fatal || (may_report && has_no_frames && !is_in_plan()) {
            state.finish_panics();
        }
    });
    receiver().filter(|_| is_fatal).into_iter().for_each(|receiver| (receiver.before_abort)());
    IS_DOOMED.set(is_fatal && is_followed.is_some());
}

/// The next panic of this thread is that of a guard.
pub fn announce(breach: Breach) {
    with_state(|state| {
        state.finish_caught_panics();
        state.breach = Some(breach);
        if HOOK_IS_LOST.load(Relaxed) {
            state.begin_panic(String::new(), None);
        }
    });
}

/// A call's frame was dropped, and has given up its slot. It may just have returned unseen.
pub fn dropped(exit: &Exit<'_>) {
    if Capture::current().is_none() || !thread::panicking() {
        return;
    }
    with_state(|state| {
        if state.panics.is_empty() && HOOK_IS_LOST.load(Relaxed) && exit.may_only_unwind() {
            state.begin_panic("a panic, whose message went to the program's own hook".into(), None);
        }
        state.replay(exit.inner_depth(), exit.has_slot);
        // A destructor has caught the newer panic, and the older one goes on.
        while let Some(caught) =
            state.panics.pop_if(|panic| panic.during.is_some_and(|outer| exit.since <= outer))
        {
            let finding = state.finding_of(caught);
            state.ready.extend(finding);
        }
        if !state.panics.last().is_some_and(|panic| panic.passes(exit)) {
            return;
        }
        let (function, end) = (exit.function, state.log.end);
        let scope =
            Scope { function: Some(function), since: exit.since, end, depth: exit.inner_depth() };
        let arguments = arguments::format(function, exit.arguments);
        let notes = if exit.has_slot { Notebook::take_notes(exit.depth) } else { Vec::new() };
        let (at, has_slot) = (exit.at, exit.has_slot);
        let frame = Unwound { function, at, scope, has_slot, arguments, notes, folded: 0 };
        state
            .panics
            .last_mut()
            .into_iter()
            .zip([frame])
            .for_each(|(panic, frame)| panic.push(frame));
        let is_outermost = state.panics.last().is_some_and(|panic| panic.during.is_none());
        if is_outermost && !is_in_plan() && (state::is_closed() || is_last_frame(exit)) {
            state.finish_panics();
        }
    });
}

/// A task that began at `since` is leaving the thread, so its panics go no further.
#[cold]
pub fn finish_since(since: u64) {
    with_state(|state| {
        let own = state.panics.split_off(state.panics.partition_point(|panic| panic.mark < since));
        let outer = std::mem::replace(&mut state.panics, own);
        state.finish_panics();
        state.panics = outer;
    });
}

/// Whether the panic unwinds no further annotated call. Otherwise the thread's next call, failure
/// or end shows that it was caught.
fn is_last_frame(exit: &Exit<'_>) -> bool {
    let callee = exit.function;
    let calls_it = |caller: &Function, at| caller.calls_at(at, callee).next().is_some();
    if !SLOTS_FOR_ALL && site::unordered().any(|caller| caller.is_inlined && calls_it(caller, 0)) {
        return false;
    }
    is_caught_by_newest_call()
}

pub(super) fn is_caught_by_newest_call() -> bool {
    with_thread(|thread| {
        let Some(top) = thread.top() else { return thread.depth.get() == 0 };
        let (Some(caller), at) = (top.function.get(), top.at.get() as u16) else { return true };
        let mut calls = caller.table().callees.iter();
        calls.any(|call| {
            call.name == "catch_unwind" && at != 0 && caller.point_holds(at, call.range)
        })
    })
}

impl Exit<'_> {
    /// A function that returns `impl Trait`, or from inside a macro, drops its frame either way.
    fn may_only_unwind(&self) -> bool {
        !self.function.table().returns.starts_with("impl")
    }
}

impl Panic {
    /// Whether the call has been in one statement since before the panic began.
    fn passes(&self, exit: &Exit<'_>) -> bool {
        let began_before = exit.since <= self.mark || exit.since == Exit::NO_CALLEES;
        let before = self.running.iter().find(|call| exit.has_slot && call.depth == exit.depth);
        let function = exit.function;
        began_before
            && before.is_none_or(|call| {
                std::ptr::eq(call.function, function)
                    && (call.at() == exit.at
                        || function.point_holds(call.at(), function.point(exit.at).range))
            })
    }

    fn push(&mut self, frame: Unwound) {
        self.unwound.push_back(frame);
        if self.unwound.len() > NEWEST_FRAMES + OLDEST_FRAMES
            && let Some(left_out) = self.unwound.remove(NEWEST_FRAMES)
        {
            self.unwound[NEWEST_FRAMES].folded = left_out.folded.saturating_add(1);
        }
    }

    /// The annotated call that was newest when it began, and its statement.
    pub fn innermost(&self) -> Option<(&'static Function, u16)> {
        let unwound = self.unwound.front().map(|frame| (frame.function, frame.at));
        unwound.or(self.running.first().map(|call| (call.function, call.at())))
    }

    /// The newest call whose body holds the panic's place. `#[track_caller]` makes it an older one.
    pub fn blamed(&self) -> Option<(&'static Function, u16)> {
        let place = self.place.as_ref()?;
        let unwound = self.unwound.iter().map(|frame| (frame.function, frame.at));
        let mut calls = unwound.chain(self.running.iter().map(|call| (call.function, call.at())));
        calls.find(|(function, _)| function.point_on_line(&place.file, place.line).is_some())
    }

    /// A panic in std or in a dependency counts at the user's statement that led to it.
    fn origin(&self) -> (Source, Location) {
        let innermost = self.innermost();
        if let (Some(place), Some((function, at))) = (&self.place, self.blamed())
            && let Some(on_line) = function.point_on_line(&place.file, place.line)
        {
            let line = place.line + 1 - function.table().line;
            let holds = |range: Range| range.lines == 0 && range.line == line;
            let at = if holds(function.point(at).range) { at } else { on_line };
            let range = function.point(at).range;
            let mut location = function.locate(range);
            if !holds(range) {
                location = Location { seal: location.seal, ..place.clone() };
            }
            // A generated statement may have parts from several origins.
            let [exact, start] = [place, &location].map(|it| origin::follow(it.clone()));
            if exact.generated.is_some() && (&exact.file, exact.line) != (&start.file, start.line) {
                let source = Source::Point(function, at, exact.line);
                return (source, Location { seal: location.seal, ..place.clone() });
            }
            return (Source::Point(function, at, line.saturating_sub(range.line)), location);
        }
        let is_users = |place: &&Location| {
            std::path::Path::new(&place.file).is_relative() || place.column.is_some()
        };
        let source = match (self.place.as_ref().filter(is_users), innermost) {
            (None, Some((function, at))) => Source::Point(function, at, 0),
            _ => {
                let place = self.place.clone().unwrap_or_default();
                let Location { file, line, .. } = origin::follow(place.clone());
                return (Source::Line(file, line), place);
            }
        };
        let location = source.location();
        (source, location)
    }

    fn frames(self, mut callee: Option<&'static Function>) -> Vec<Placed> {
        if self.unwound.is_empty() {
            let limit = if cfg!(panic = "abort") { usize::MAX } else { Stack::DEFAULT_LIMIT };
            let mut frames: Vec<_> = callers(callee, &self.running).take(limit).collect();
            if cfg!(panic = "abort") {
                for (placed, call) in frames.iter_mut().zip(&self.running) {
                    placed.frame.link = Link::Failed;
                    placed.notes = Notebook::take_notes(call.depth);
                }
            }
            return frames;
        }
        let frames = self.unwound.into_iter().map(|unwound| {
            let mut placed = Placed::new(unwound.function, unwound.at, unwound.arguments);
            (placed.frame.folded, placed.notes) = (unwound.folded, unwound.notes);
            callee.replace(unwound.function).map(|callee| placed.aim_at(callee));
            placed
        });
        frames.collect()
    }
}

impl State {
    fn begin_panic(&mut self, message: String, place: Option<Location>) {
        if self.panics.len() == MAX_WAITING {
            self.panics.remove(0);
        }
        let (mark, running) = (self.log.end, live(DIRECT + RING));
        let during = self.panics.last().filter(|_| self.is_in_cleanup()).map(|outer| outer.mark);
        let (unwound, setting, steps) = (VecDeque::new(), Setting::for_later(), Vec::new());
        let breach = match (self.breach.take(), &place) {
            (Some(breach), _) if place.is_none() || breach.message == message => Some(breach),
            (_, place) => place.as_ref().and_then(|place| Breach::of_const_fn(&message, place)),
        };
        self.panics.push(Panic {
            message,
            place,
            mark,
            during,
            breach,
            running,
            unwound,
            setting,
            steps,
        });
        self.log.mark();
        with_thread(|thread| thread.attend_to_next_call());
    }

    /// A call that began after a panic would have settled it, had it been caught by then.
    fn is_in_cleanup(&self) -> bool {
        let since = with_thread(|thread| thread.top().map(|newest| newest.since()));
        self.panics.last().zip(since).is_some_and(|(panic, since)| since > panic.mark)
    }

    pub(super) fn finish_caught_panics(&mut self) {
        if !thread::panicking() {
            self.finish_panics();
        }
    }

    pub(super) fn finish_panics(&mut self) {
        for panic in std::mem::take(&mut self.panics) {
            let finding = self.finding_of(panic);
            self.ready.extend(finding);
        }
    }

    fn finding_of(&mut self, mut panic: Panic) -> Option<Finding> {
        if let Some(breach) = panic.breach.take() {
            let mut finding = Finding::admitted(Kind::Guard, Source::Guard(breach.site))?;
            std::mem::swap(&mut finding.setting, &mut panic.setting);
            finding.steps = std::mem::take(&mut panic.steps);
            finding.calls = panic.frames(None);
            breach.complete(&mut finding);
            return Some(finding);
        }
        let (source, location) = panic.origin();
        let (cause, suspects) = unwrapped::error_of(&self.log, &panic);
        cause.into_iter().for_each(|position| self.log.set_reported(position));
        let log = &self.log;
        let error_source = cause.and_then(|position| log.source(position));
        let mut steps = std::mem::take(&mut panic.steps);
        let step_source = steps.first().map(PlanStep::source);
        let mut finding =
            Finding::admitted(Kind::Panic, step_source.or(error_source).unwrap_or(source.clone()))?;
        finding.message = std::mem::take(&mut panic.message);
        let failed = cause.and_then(|position| log.hop(position));
        if let Some((position, hop)) = cause.zip(failed) {
            finding.causes = log.error_text(hop).causes;
            finding.related.push(("the error was unwrapped here", location.clone()));
            log.add_path(&mut finding, position);
        } else {
            finding.location = location.clone();
        }
        let elsewhere = panic.place.take().filter(|place| place.file != location.file);
        finding.related.extend(elsewhere.map(|place| ("it panicked here", place)));
        for scope in panic.unwound.iter().map(|frame| frame.scope).chain(suspects) {
            log.add_others(&mut finding, scope, cause);
        }
        std::mem::swap(&mut finding.setting, &mut panic.setting);
        let mut frames = panic.frames(failed.and_then(|hop| hop.function));
        if let Some(step) = steps.first() {
            let Location { file, line, .. } = step.location();
            if cause.is_none() && (file, *line) != (&location.file, location.line) {
                finding.related.push(("it panicked here", location.clone()));
            }
            finding.location = step.location().clone();
        }
        if let (Source::Point(blamed, ..), Some(first), None) = (source, frames.first_mut(), cause)
            && std::ptr::eq(blamed, first.function)
            && steps.first().is_none_or(|step| step.position > 0)
        {
            (first.frame.location, first.frame.link) = (location, Link::Failed);
        }
        steps.iter_mut().for_each(|step| step.position += finding.calls.len());
        finding.steps = steps;
        finding.calls.extend(frames);
        Some(finding)
    }
}
