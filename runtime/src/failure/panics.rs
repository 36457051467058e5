//! Follows a panic from the hook, through the frames that it unwinds, to where it is caught.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{self, PanicHookInfo};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::Exit;
use super::drafts::Draft;
use super::finding::receiver;
use super::paths::Scope;
use super::setting::Setting;
use super::state::{self, State, with_state};
use super::steps::{PlanStep, is_in_plan};
use crate::frame::notebook::Notebook;
use crate::frame::slots::{DIRECT, RING, SLOTS_FOR_ALL, thread};
use crate::frame::{Live, Note, live};
use crate::guard::violation::Breach;
use crate::location::Location;
use crate::site::{self, Function};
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
    pub(super) breach: Option<Breach>,
    pub running: Vec<Live>,
    pub unwound: VecDeque<Unwound>,
    pub(super) setting: Setting,
    pub(super) steps: Vec<PlanStep>,
    /// Its report so far. `unwound` then has only the later frames.
    pub(super) draft: Option<Draft>,
}

pub struct Unwound {
    pub function: &'static Function,
    pub at: u16,
    pub scope: Scope,
    pub has_slot: bool,
    pub(super) arguments: Vec<Argument>,
    pub(super) notes: Vec<Note>,
    pub(super) folded: u32,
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
        let has_no_frames = SLOTS_FOR_ALL && thread().depth.get() == 0;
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
        while let Some(mut caught) =
            state.panics.pop_if(|panic| panic.during.is_some_and(|outer| exit.since <= outer))
        {
            let finding = state.finding_of(&mut caught);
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
        // Otherwise the thread's next call, failure or end shows that it was caught.
        if is_outermost && !is_in_plan() && (state::is_closed() || is_caught_by_newest_call()) {
            let calls_it = |caller: &Function| caller.calls_at(0, function).next().is_some();
            match !state::is_closed() && slotless_functions().any(calls_it) {
                true => state.draft_panic(),
                false => state.finish_panics(),
            }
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

/// Those that make calls, and may be running unseen.
pub(super) fn slotless_functions() -> impl Iterator<Item = &'static Function> {
    site::unordered().filter(|function| !SLOTS_FOR_ALL && function.is_inlined)
}

pub(super) fn is_caught_by_newest_call() -> bool {
    let thread = thread();
    let Some(top) = thread.top() else { return thread.depth.get() == 0 };
    let (Some(caller), at) = (top.function.get(), top.at.get() as u16) else { return true };
    let mut calls = caller.table().callees.iter();
    calls.any(|call| call.name == "catch_unwind" && at != 0 && caller.point_holds(at, call.range))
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
            draft: None,
        });
        self.log.mark();
        thread().attend_to_next_call();
    }

    /// A call that began after a panic would have settled it, had it been caught by then.
    fn is_in_cleanup(&self) -> bool {
        let since = thread().top().map(|newest| newest.since());
        self.panics.last().zip(since).is_some_and(|(panic, since)| since > panic.mark)
    }

    pub(super) fn finish_caught_panics(&mut self) {
        if !thread::panicking() {
            self.finish_panics();
        }
    }

    pub(super) fn finish_panics(&mut self) {
        for mut panic in std::mem::take(&mut self.panics) {
            let finding = self.finding_of(&mut panic);
            self.ready.extend(finding);
        }
    }
}
