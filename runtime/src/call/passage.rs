//! The ways in and out of a call, which all kinds of frame share.

use crate::failure::{self, Exit, errors, panics};
use crate::frame::slots::{DIRECT, Thread, Token, with_thread};
use crate::site::Function;
use crate::value::arguments::Arguments;
use crate::value::error::ErrorView;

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
    pub claim: PackedClaim,
    pub at: u16,
}

impl Position {
    #[inline(always)]
    pub fn new(function: &'static Function, claim: Claim, at: u16) -> Self {
        Self { function, claim: claim.pack(), at }
    }
}

/// A `Token` if the call holds a slot, and otherwise the clock as it began.
#[derive(Clone, Copy)]
pub enum Claim {
    Slot(Token),
    Since(u64),
}

/// A claim in one register. A clock is stored inverted, and so has its top bit set.
#[derive(Clone, Copy)]
pub struct PackedClaim(u64);

impl Claim {
    #[inline(always)]
    pub fn pack(self) -> PackedClaim {
        PackedClaim(match self {
            Self::Slot(Token(token)) => token,
            Self::Since(since) => !since,
        })
    }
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
    claim: PackedClaim,
    at: u16,
    arguments: &dyn Arguments,
    error: &ErrorView<'_>,
) {
    with_thread(|thread| {
        let exit = end(thread, Position { function, claim, at }, arguments);
        errors::returned(&exit, error);
    });
}

/// The same, if the error is part of a flood. Otherwise it does nothing.
#[inline(never)]
pub fn failed_in_flood(
    function: &'static Function,
    PackedClaim(claim): PackedClaim,
    at: u16,
    arguments: &dyn Arguments,
    error_type: fn() -> &'static str,
) -> bool {
    with_thread(|thread| {
        let has_slot = claim.cast_signed() >= 0;
        let (depth, since) = match has_slot {
            true => (claim as usize, thread.slot(Token(claim)).since_and_notes()),
            false => (thread.depth.get(), !claim),
        };
        // That leaves out slow tokens, and calls with notes.
        if depth >= DIRECT || since > Exit::NO_CALLEES {
            return false;
        }
        let exit = Exit { function, arguments, at, since, depth, has_slot };
        failure::with_calm_log(|log| log.record_flood(thread, exit, error_type))
    })
}

/// The call's frame was dropped: it is unwinding, or it returned where we could not see.
#[cold]
#[inline(never)]
pub fn dropped(
    function: &'static Function,
    claim: PackedClaim,
    at: u16,
    arguments: &dyn Arguments,
) {
    panics::dropped(&with_thread(|thread| {
        end(thread, Position { function, claim, at }, arguments)
    }));
}

#[inline(always)]
fn end<'a>(thread: &Thread, position: Position, arguments: &'a dyn Arguments) -> Exit<'a> {
    let Position { function, claim: PackedClaim(claim), at } = position;
    let has_slot = claim.cast_signed() >= 0;
    let since = if has_slot {
        give_up_slot(Token(claim));
        thread.slot(Token(claim)).since()
    } else {
        !claim
    };
    Exit { function, arguments, at, since, depth: thread.depth.get(), has_slot }
}
