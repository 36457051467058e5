//! The frame of a call that is not async, and holds a slot.
//!
//! No method lets its address escape, so its fields live in registers or vanish.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::host::Host;
use super::passage::{self, Claim, Ending, Position};
use crate::failure::Exit;
use crate::failure::errors::Reporter;
use crate::frame::slots::{SLOTS_FOR_ALL, Slot, Token};
use crate::site::Function;
use crate::value::layout::{Arguments, Tuple};

pub struct Call<'a> {
    function: &'static Function,
    arguments: Arguments<'a>,
    token: Token,
    slot: &'static Slot,
    at: Cell<u32>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn enter<'a, T: Tuple>(function: &'static Function, tuple: &'a T) -> Call<'a> {
    let call = Call::new(function, Arguments::of(tuple));
    if !cfg!(debug_assertions) {
        call.slot.keep(tuple);
    }
    call
}

impl<'a> Call<'a> {
    #[cfg_attr(not(debug_assertions), inline)]
    fn new(function: &'static Function, arguments: Arguments<'a>) -> Self {
        let (token, slot) = passage::take_slot(function, arguments, None);
        Self { function, arguments, token, slot, at: Cell::new(0) }
    }

    /// A statement begins.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(&self, point: u32) {
        self.at.set(point);
        self.slot.at.set(point);
    }

    /// A statement begins in a loop, where a store would keep it from being vectorised.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn in_loop(&self, point: u32) {
        if SLOTS_FOR_ALL && !cfg!(panic = "abort") { self.at(point) } else { self.at.set(point) }
    }

    /// A `?` is about to return.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leaving(&self, point: u32) {
        self.at.set(point);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(self) {
        passage::returned(ManuallyDrop::new(self).token);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reporter(&self) -> Reporter<'a> {
        Reporter::new(self.function, self.arguments)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position(&self) -> Position {
        Position { function: self.function, claim: Claim::slot(self.token), at: self.at.get() }
    }
}

impl Host for Call<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend(&self, report: impl FnOnce(Option<Exit<'_>>)) {
        report(Some(self.position().exit(self.arguments)));
    }
}

impl Ending for Call<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fail(self, report: impl FnOnce(Position, Arguments<'_>)) {
        let this = ManuallyDrop::new(self);
        report(this.position(), this.arguments);
    }
}

impl Drop for Call<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        passage::dropped(self.function, Claim::slot(self.token), self.at.get(), self.arguments);
    }
}
