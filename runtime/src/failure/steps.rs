//! Lets a plan say which of its steps a panic came from.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use super::Source;
use super::panics::is_caught_by_newest_call;
use super::state::with_state;
use crate::frame::Frame;
use crate::frame::slots::SLOTS_FOR_ALL;
use crate::location::Location;
use crate::value::Capture;

/// A step of a plan that a failure passed through.
#[derive(Clone)]
pub(crate) struct PlanStep {
    /// The step, then the `call` statements that led to it.
    pub frames: Vec<Frame>,
    /// The annotated calls that were running when it was built.
    pub builders: Vec<Frame>,
    /// How many frames of the finding come before it.
    pub position: usize,
}

impl PlanStep {
    pub fn location(&self) -> &Location {
        &self.frames[0].location
    }

    pub fn source(&self) -> Source {
        Source::Line(self.location().file.clone(), self.location().line)
    }
}

thread_local! {
    static IS_IN_PLAN: Cell<bool> = const { Cell::new(false) };
}

/// Catches a panic of `run`, whose report waits meanwhile.
#[inline(always)]
pub(crate) fn run_plan<T>(run: impl FnOnce() -> T) -> thread::Result<T> {
    let outer = IS_IN_PLAN.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(run));
    IS_IN_PLAN.set(outer);
    outcome
}

pub(super) fn is_in_plan() -> bool {
    IS_IN_PLAN.get()
}

/// Adds `step` to the panic that `run_plan` caught. `false` if the hook did not see that panic.
pub(crate) fn add_to_panic(message: Option<&str>, step: &PlanStep) -> bool {
    let add = || {
        with_state(|state| {
            let panic = state.panics.last_mut()?;
            message
                .is_none_or(|it| it.starts_with(panic.message.trim_end_matches('…')))
                .then_some(())?;
            panic.steps.push(PlanStep { position: panic.unwound.len(), ..step.clone() });
            if SLOTS_FOR_ALL && !is_in_plan() && is_caught_by_newest_call() {
                state.finish_panics();
            }
            Some(())
        })
    };
    Capture::current().is_some() && add().flatten().is_some()
}
