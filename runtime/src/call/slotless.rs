//! The frame of a small call in a release build. It costs nothing unless the call fails.

use std::cell::Cell;
use std::mem::{self, ManuallyDrop};

use super::host::Host;
use super::passage::{self, Claim, Ending, Position};
use crate::failure::Exit;
use crate::frame::slots::thread;
use crate::site::Function;
use crate::value::layout::{Arguments, Tuple};

pub struct Slotless<'a, T: Tuple> {
    function: &'static Function,
    tuple: &'a T,
    claim: Claim,
    at: Cell<u32>,
}

#[inline(always)]
pub fn enter_inline<'a, T: Tuple>(function: &'static Function, tuple: &'a T) -> Slotless<'a, T> {
    Slotless { function, tuple, claim: Claim::since(thread().clock.get()), at: Cell::new(0) }
}

#[inline(always)]
pub fn enter_leaf<'a, T: Tuple>(function: &'static Function, tuple: &'a T) -> Slotless<'a, T> {
    Slotless { function, tuple, claim: Claim::since(Exit::NO_CALLEES), at: Cell::new(0) }
}

impl<T: Tuple> Slotless<'_, T> {
    #[inline(always)]
    pub fn at(&self, point: u32) {
        self.at.set(point);
    }

    #[inline(always)]
    pub fn in_loop(&self, point: u32) {
        self.at.set(point);
    }

    #[inline(always)]
    pub fn leaving(&self, point: u32) {
        self.at.set(point);
    }

    #[inline(always)]
    pub fn leave(self) {
        mem::forget(self);
    }

    #[inline(always)]
    fn position(&self) -> Position {
        Position { function: self.function, claim: self.claim, at: self.at.get() }
    }

    /// To lend the original would let its address escape, and put it in memory for every call.
    #[inline(always)]
    fn copy(&self) -> ManuallyDrop<T> {
        // SAFETY: the copy is only read and never dropped, and held values have no cells.
        ManuallyDrop::new(unsafe { std::ptr::read(self.tuple) })
    }
}

impl<T: Tuple> Host for Slotless<'_, T> {
    #[inline(always)]
    fn lend(&self, report: impl FnOnce(Option<Exit<'_>>)) {
        report(Some(self.position().exit(Arguments::of(&*self.copy()))));
    }
}

impl<T: Tuple> Ending for Slotless<'_, T> {
    #[inline(always)]
    fn fail(self, report: impl FnOnce(Position, Arguments<'_>)) {
        let this = ManuallyDrop::new(self);
        report(this.position(), Arguments::of(&*this.copy()));
    }
}

impl<T: Tuple> Drop for Slotless<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        passage::dropped(self.function, self.claim, self.at.get(), Arguments::of(&*self.copy()));
    }
}
