//! What each thread keeps about its failures, and when that is settled.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::log::Log;
use super::panics::Panic;
use super::parked::Parked;
use super::{Finding, errors, fork};
use crate::frame::slots::thread;
use crate::guard::violation::Breach;
use crate::value::system_box::SystemBox;
use crate::value::user;

pub struct State {
    pub log: SystemBox<Log>,
    /// The last may still be unwinding.
    pub panics: Vec<Panic>,
    /// What the async calls that are being polled brought along, with the depth of their callees.
    pub lent: Vec<(u32, Parked)>,
    /// Handed up once the state is released, so that a sink may fail and report in its turn.
    pub ready: Vec<Finding>,
    /// Findings that wait for the arguments of the call that reported them.
    pub held: Vec<Finding>,
    /// The guard that is about to panic.
    pub breach: Option<Breach>,
}

/// Releases the state as its thread ends.
struct Closer;

thread_local! {
    // No destructor, so that it can be used from the destructors of others.
    static STATE: RefCell<ManuallyDrop<Option<State>>> = const { RefCell::new(ManuallyDrop::new(None)) };
    static IS_CLOSED: Cell<bool> = const { Cell::new(false) };
    static CLOSER: Closer = const { Closer };
}

/// Runs `work` on this thread's state, unless the thread is already doing our work.
#[inline(always)]
pub fn with_state<T>(work: impl FnOnce(&mut State) -> T) -> Option<T> {
    if user::is_busy() || !fork::enlist() {
        return None;
    }
    let (outcome, needs_more) = user::shielded(|| {
        STATE.with_borrow_mut(|state| {
            let state = match &mut **state {
                Some(state) => state,
                none => open(none)?,
            };
            let outcome = work(state);
            thread().clock.set(state.log.end);
            Some((outcome, !state.ready.is_empty() || IS_CLOSED.get()))
        })
    })??;
    if needs_more {
        hand_up();
    }
    Some(outcome)
}

/// The short way to the log, open only while there is nothing to settle. `work` must not panic.
#[inline(always)]
pub fn with_calm_log(work: impl FnOnce(&mut Log) -> bool) -> bool {
    !user::is_busy()
        && crate::local::with(&STATE, |state| {
            match state.try_borrow_mut().as_deref_mut().map(|it| &mut **it) {
                Ok(Some(state)) if state.panics.is_empty() && state.lent.is_empty() => {
                    work(&mut state.log)
                }
                _ => false,
            }
        })
}

#[cold]
fn open(state: &mut Option<State>) -> Option<&mut State> {
    let mut log = SystemBox::<Log>::zeroed()?;
    log.end = thread().clock.get();
    IS_CLOSED.set(CLOSER.try_with(|_| ()).is_err());
    Some(state.insert(State {
        log,
        panics: Vec::new(),
        lent: Vec::new(),
        ready: Vec::new(),
        held: Vec::new(),
        breach: None,
    }))
}

#[cold]
fn hand_up() {
    let ready = STATE.with_borrow_mut(|state| {
        let ready = state.as_mut().map(|state| std::mem::take(&mut state.ready));
        // Nobody else would free it.
        if IS_CLOSED.get() && state.as_ref().is_some_and(|state| state.panics.is_empty()) {
            user::shielded(|| **state = None);
        }
        ready
    });
    // Each sink has its own shield, since this one would hide what the sink reports.
    ready.into_iter().flatten().for_each(Finding::hand_up);
}

/// Whether the thread is destroying its thread-local variables.
pub fn is_closed() -> bool {
    IS_CLOSED.get()
}

pub fn is_open() -> bool {
    STATE.with(|state| state.try_borrow().is_ok_and(|state| state.is_some()))
}

/// Reports the panics of this thread that have been caught. Tells whether none is left.
pub(crate) fn settle() -> bool {
    !is_open()
        || with_state(|state| {
            state.finish_caught_panics();
            state.panics.is_empty()
        })
        .unwrap_or(false)
}

/// Tells the next hop that `?` converted its error from this type.
#[cold]
pub(crate) fn note_conversion(original: fn() -> &'static str) {
    STATE.with(|state| {
        if let Ok(mut state) = state.try_borrow_mut()
            && let Some(state) = &mut **state
        {
            state.log.conversion = Some(original);
        }
    });
}

impl Drop for Closer {
    fn drop(&mut self) {
        IS_CLOSED.set(true);
        with_state(|state| {
            state.finish_panics();
            errors::offer_candidate(state);
        });
    }
}
