//! The ways in and out of a call, which all kinds of frame share.

use crate::failure::{self, Exit, errors, panics};
use crate::frame::slots::{DIRECT, Thread, Token, with_thread};
use crate::site::Function;
use crate::value::arguments::Arguments;
use crate::value::error::ErrorView;

/// The `since` of a call that makes no call.
pub const NO_CALLEES: u64 = u64::MAX;

/// A frame that the function hands back as it returns.
pub trait Ending {
    fn leave(self);
    /// `report` gets the call's position and its arguments.
    fn fail(self, report: impl FnOnce(Position, &dyn Arguments));
}

/// What the ways out need to know of a call. It is passed in registers.
#[derive(Clone, Copy)]
pub struct Position {
    pub function: &'static Function,
    /// A `Token` if it holds a slot, and otherwise the clock as it began.
    pub claim: Claim,
    pub at: u16,
}

#[derive(Clone, Copy)]
pub enum Claim {
    Slot(Token),
    Since(u64),
}

#[inline(always)]
pub fn take_slot<A: Arguments + ?Sized>(function: &'static Function, arguments: &A) -> Token {
    with_thread(|thread| {
        let depth = thread.depth.get();
        let token = if depth < thread.limit.get() {
            thread.depth.set(depth + 1);
            Token::fast(depth)
        } else {
            take_slot_slowly()
        };
        thread.slot(token).fill(function, arguments, thread.clock.get());
        token
    })
}

/// For a thread's first call, for deep calls, and while a panic waits to be reported.
#[cold]
#[inline(never)]
extern "C" fn take_slot_slowly() -> Token {
    with_thread(|thread| {
        if thread.limit.get() == 0 && failure::settle() {
            thread.limit.set(DIRECT);
        }
        thread.claim_slowly()
    })
}

#[inline(always)]
pub fn give_up_slot(token: Token) {
    if token.is_fast() {
        with_thread(|thread| thread.depth.set(token.depth()));
    } else {
        give_up_slot_slowly(token);
    }
}

#[cold]
#[inline(never)]
extern "C" fn give_up_slot_slowly(token: Token) {
    with_thread(|thread| thread.depth.set(token.depth()));
}

/// The call returned `error`.
#[inline(never)]
pub fn failed(
    function: &'static Function,
    claim: Claim,
    at: u16,
    arguments: &dyn Arguments,
    error: &ErrorView<'_>,
) {
    errors::returned(
        &with_thread(|thread| end(thread, Position { function, claim, at }, arguments)),
        error,
    );
}

/// The call's frame was dropped: it is unwinding, or it returned where we could not see.
#[cold]
#[inline(never)]
pub fn dropped(function: &'static Function, claim: Claim, at: u16, arguments: &dyn Arguments) {
    panics::dropped(&with_thread(|thread| {
        end(thread, Position { function, claim, at }, arguments)
    }));
}

#[inline(always)]
fn end<'a>(thread: &Thread, position: Position, arguments: &'a dyn Arguments) -> Exit<'a> {
    let Position { function, claim, at } = position;
    let (since, has_slot) = match claim {
        Claim::Since(since) => (since, false),
        Claim::Slot(token) => {
            give_up_slot(token);
            (thread.slot(token).since(), true)
        }
    };
    Exit { function, arguments, at, since, depth: thread.depth.get(), has_slot }
}
