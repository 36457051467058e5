//! The frame of an async call, which holds a slot only while it is polled.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll};

use super::host::Host;
use super::passage::{self, Claim, Ending, Position};
use crate::failure::Exit;
use crate::failure::errors::Reporter;
use crate::failure::parked::{self, Parked};
use crate::frame::slots::{Token, thread};
use crate::recorder::{self, Outcome};
use crate::site::Function;
use crate::value::layout::{Arguments, Tuple};

pub struct Task<'a> {
    function: &'static Function,
    arguments: Arguments<'a>,
    /// It holds no slot while the call is suspended, and is `NONE` after its end.
    token: Cell<Token>,
    at: Cell<u16>,
    /// The thread has what was `parked`.
    has_lent: Cell<bool>,
    /// Empty unless the call is suspended, so its ordinary end needs no destructor.
    parked: ManuallyDrop<Cell<Option<Box<Parked>>>>,
}

// SAFETY: a task and the arguments that it borrows are locals of one future, which only the thread
// that polls or drops it can reach. The arguments' own auto traits count for that future.
unsafe impl Send for Task<'_> {}
// SAFETY: as above.
unsafe impl Sync for Task<'_> {}
impl UnwindSafe for Task<'_> {}
impl RefUnwindSafe for Task<'_> {}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn enter_task<'a>(function: &'static Function, tuple: &'a impl Tuple) -> Task<'a> {
    let task = Task::new(function, Arguments::of(tuple));
    if !cfg!(debug_assertions) {
        thread().slot(task.token.get()).keep(tuple);
    }
    task
}

impl<'a> Task<'a> {
    #[cfg_attr(not(debug_assertions), inline)]
    fn new(function: &'static Function, arguments: Arguments<'a>) -> Self {
        Self {
            function,
            arguments,
            token: Cell::new(passage::take_slot(function, arguments, Some(Token::NONE)).0),
            at: Cell::new(0),
            has_lent: Cell::new(false),
            parked: ManuallyDrop::new(Cell::new(None)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(&self, point: u16) {
        self.at.set(point);
        thread().slot(self.token.get()).at.set(point.into());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn in_loop(&self, point: u16) {
        if cfg!(any(debug_assertions, diagnose_tool)) { self.at(point) } else { self.at.set(point) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leaving(&self, point: u16) {
        self.at.set(point);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn wait<F: IntoFuture>(&'a self, future: F) -> Wait<'a, F::IntoFuture> {
        Wait { task: self, future: future.into_future() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(&self) {
        let token = self.token.replace(Token::NONE);
        if self.has_lent.get() {
            parked::discard(inner_depth(token));
        }
        passage::returned(token);
    }

    pub fn reporter(&self) -> Reporter<'a> {
        Reporter::new(self.function, self.arguments)
    }

    #[inline]
    fn position(&self, token: Token) -> Position {
        Position { function: self.function, claim: Claim::slot(token), at: self.at.get().into() }
    }

    #[cold]
    fn end_unseen(&self) {
        let token = self.token.get();
        if !token.holds_slot() {
            drop(self.parked.take());
            if token.began().is_some() {
                recorder::thread::cancelled(self.function, self.arguments, self.at.get(), token);
            }
            return;
        }
        passage::dropped(self.function, Claim::slot(token), self.at.get().into(), self.arguments);
        if self.has_lent.get() {
            parked::discard(inner_depth(token));
        }
    }

    fn suspend(&self) {
        let token = self.token.get();
        let is_uneventful = thread().slot(token).is_uneventful(thread().clock.get());
        if !is_uneventful || self.has_lent.replace(false) {
            let since = thread().slot(token).since();
            self.has_lent.set(false);
            self.parked.set(parked::park(Some(self.function), since, inner_depth(token)));
            return self.token.set(passage::give_up_slot(token, Outcome::Suspended).not_none());
        }
        self.token.set(passage::give_up_slot(token, Outcome::Suspended));
    }

    fn resume(&self) {
        let (token, slot) =
            passage::take_slot(self.function, self.arguments, Some(self.token.get()));
        if !cfg!(debug_assertions) {
            slot.kinds.set(self.arguments.glance(&slot.glance));
        }
        self.token.set(token);
        self.at(self.at.get());
        if let Some(parked) = self.parked.take() {
            parked::lend(*parked, inner_depth(token));
            self.has_lent.set(true);
        }
    }
}

fn inner_depth(token: Token) -> u32 {
    token.depth() as u32 + 1
}

impl Host for Task<'_> {
    fn lend(&self, report: impl FnOnce(Option<Exit<'_>>)) {
        report(Some(self.position(self.token.get()).exit(self.arguments)));
    }
}

/// By reference, since a copy of fields that were just written would stall the processor.
impl Ending for &Task<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fail(self, report: impl FnOnce(Position, Arguments<'_>)) {
        report(self.position(self.token.replace(Token::NONE)), self.arguments);
    }
}

/// A future that is dropped while suspended was cancelled, which is no failure.
impl Drop for Task<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if self.token.get() != Token::NONE {
            self.end_unseen();
        }
    }
}

pin_project_lite::pin_project! {
    /// An awaited future. Its task gives up the slot whenever it is pending.
    pub struct Wait<'a, F> {
        task: &'a Task<'a>,
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for Wait<'_, F> {
    type Output = F::Output;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let wait = self.project();
        if !wait.task.token.get().holds_slot() {
            wait.task.resume();
        }
        let poll = wait.future.poll(context);
        if poll.is_pending() {
            wait.task.suspend();
        }
        poll
    }
}
