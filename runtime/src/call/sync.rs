//! The frame of a call that is not async.
//!
//! No method lets its address escape, so its fields live in registers or vanish.

use std::cell::Cell;
use std::mem;

use super::host::{self, Host};
use super::passage::{self, Claim, Ending, Position};
use crate::failure::Exit;
use crate::failure::errors::Reporter;
use crate::frame::slots::{SLOTS_FOR_ALL, with_thread};
use crate::recorder::Outcome;
use crate::site::Function;
use crate::value::arguments::Arguments;

pub struct Call<A: Source> {
    function: &'static Function,
    /// Taken as the call ends.
    arguments: Option<A>,
    cursor: Cursor,
}

pub struct Cursor {
    claim: Claim,
    at: Cell<u16>,
}

/// A frame's hold on its arguments.
pub trait Source {
    fn get(&self) -> &dyn Arguments;
}

/// One type for all functions with a slot, which is quick to compile.
impl Source for &dyn Arguments {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self) -> &dyn Arguments {
        *self
    }
}

/// The arguments themselves, which then reach memory only if the call fails.
pub struct Owned<A>(A);

impl<A: Arguments> Source for Owned<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self) -> &dyn Arguments {
        &self.0
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn enter<'a>(
    function: &'static Function,
    arguments: &'a impl Arguments,
) -> Call<&'a dyn Arguments> {
    Call::new(function, Claim::Slot(passage::take_slot(function, arguments, None)), arguments)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn enter_inline<A: Arguments>(function: &'static Function, arguments: A) -> Call<Owned<A>> {
    enter_small(function, arguments, with_thread(|thread| thread.clock.get()))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn enter_leaf<A: Arguments>(function: &'static Function, arguments: A) -> Call<Owned<A>> {
    enter_small(function, arguments, Exit::NO_CALLEES)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn enter_small<A: Arguments>(
    function: &'static Function,
    arguments: A,
    since: u64,
) -> Call<Owned<A>> {
    let claim = if SLOTS_FOR_ALL {
        Claim::Slot(passage::take_slot(function, &arguments, None))
    } else {
        Claim::Since(since)
    };
    Call::new(function, claim, Owned(arguments))
}

impl<A: Source> Call<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(function: &'static Function, claim: Claim, arguments: A) -> Self {
        Self { function, arguments: Some(arguments), cursor: Cursor { claim, at: Cell::new(0) } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(mut self) {
        if let Claim::Slot(token) = self.cursor.claim {
            passage::give_up_slot(token, Outcome::Returned);
        }
        self.arguments = None;
        mem::forget(self);
    }
}

impl<'a> Call<&'a dyn Arguments> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reporter(&self) -> Option<Reporter<'a>> {
        Some(Reporter::new(self.function, self.arguments?))
    }
}

impl<A: Source> Host for Call<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend(&self, report: impl FnOnce(Option<Exit<'_>>)) {
        let Self { function, arguments, cursor: Cursor { claim, at } } = self;
        // SAFETY: the copy is only read and never dropped, and held values have no cells. Lending
        // the original would let its address escape.
        let arguments = mem::ManuallyDrop::new(unsafe { std::ptr::read(arguments) });
        let arguments = arguments.as_ref().map(Source::get);
        report(arguments.map(|arguments| host::running(function, *claim, at.get(), arguments)));
    }
}

impl<A: Source> Ending for Call<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leave(self) {
        Call::leave(self);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fail(mut self, report: impl FnOnce(Position, &dyn Arguments)) {
        let position = Position::new(self.function, self.cursor.claim, self.cursor.at.get());
        let arguments = self.arguments.take();
        mem::forget(self);
        if let Some(arguments) = arguments {
            report(position, arguments.get());
        }
    }
}

impl<A: Source> Drop for Call<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if let Some(arguments) = self.arguments.take() {
            passage::dropped(
                self.function,
                self.cursor.claim.pack(),
                self.cursor.at.get(),
                arguments.get(),
            );
        }
    }
}

impl Cursor {
    /// A statement begins.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(&self, point: u16) {
        self.at.set(point);
        if let Claim::Slot(token) = self.claim {
            with_thread(|thread| thread.slot(token).at.set(point.into()));
        }
    }

    /// A statement begins in a loop, where a store would keep it from being vectorised.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn in_loop(&self, point: u16) {
        if SLOTS_FOR_ALL && !cfg!(panic = "abort") { self.at(point) } else { self.at.set(point) }
    }

    /// A `?` is about to return.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leaving(&self, point: u16) {
        self.at.set(point);
    }
}
