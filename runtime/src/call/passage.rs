//! The ways in and out of a call, which all kinds of frame share.

use crate::failure::{self, Exit, errors, panics};
use crate::frame::slots::{DIRECT, Thread, Token, with_thread};
use crate::recorder::{self, Outcome};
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

/// For an async call, `task` is the token that it had before.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn take_slot(
    function: &'static Function,
    // Unoptimised code gains nothing from a copy for each signature, and takes long to compile.
    #[cfg(debug_assertions)] arguments: &dyn Arguments,
    #[cfg(not(debug_assertions))] arguments: &impl Arguments,
    task: Option<Token>,
) -> Token {
    let token = claim(function, arguments, task);
    // The slow way has filled it too, but a shared tail makes the fast way shorter.
    with_thread(|thread| thread.slot(token).fill(function, arguments, thread.clock.get()));
    token
}

/// As `take_slot`, for a task that is polled again.
#[inline]
pub fn retake_slot(function: &'static Function, arguments: &dyn Arguments, had: Token) -> Token {
    let token = claim(function, arguments, Some(had));
    with_thread(|thread| thread.slot(token).fill(function, arguments, thread.clock.get()));
    token
}

/// Not generic, so that it is optimised once before it is inlined.
#[inline]
fn claim(function: &'static Function, arguments: &dyn Arguments, task: Option<Token>) -> Token {
    with_thread(|thread| {
        let depth = thread.depth.get();
        if depth >= thread.limit.get() {
            return take_slot_slowly(function, arguments, task);
        }
        // Only unoptimised code needs more of the machine stack to fill a slot.
        if cfg!(debug_assertions) {
            thread.vacate(depth);
        }
        thread.depth.set(depth + 1);
        Token::fast(depth)
    })
}

/// For a thread's first call, for deep calls, while a panic waits to be reported, and for every
/// call while the flight recorder is on.
#[cold]
#[inline(never)]
#[expect(improper_ctypes_definitions, reason = "the convention only says that it cannot unwind")]
extern "C" fn take_slot_slowly(
    function: &'static Function,
    arguments: &dyn Arguments,
    task: Option<Token>,
) -> Token {
    with_thread(
        #[inline(always)]
        |thread| {
            if thread.needs_attention.get() {
                attend(thread);
            }
            let token = thread.claim_slowly();
            thread.slot(token).fill(function, arguments, thread.clock.get());
            recorder::thread::entered(thread, token, arguments, task);
            token
        },
    )
}

#[cold]
#[inline(never)]
fn attend(thread: &Thread) {
    let (is_settled, is_recorded) = (failure::settle(), recorder::thread::join());
    thread.needs_attention.set(!is_settled);
    thread.limit.set(if is_settled && !is_recorded { DIRECT } else { 0 });
}

/// Gives the token to keep if the call is only suspended.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn give_up_slot(token: Token, outcome: Outcome) -> Token {
    if !token.is_fast() {
        return give_up_slot_slowly(token, outcome);
    }
    with_thread(|thread| thread.depth.set(token.depth()));
    Token::NONE
}

#[cold]
#[inline(never)]
extern "C" fn give_up_slot_slowly(token: Token, outcome: Outcome) -> Token {
    with_thread(
        #[inline(always)]
        |thread| {
            let began = recorder::thread::left(thread, token, outcome);
            thread.depth.set(token.depth());
            Token::suspended(began)
        },
    )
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
        let exit = end(thread, Position { function, claim, at }, arguments, Outcome::Failed);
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
        let has_slot = Token(claim).holds_slot();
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
    let outcome = if std::thread::panicking() { Outcome::Panicked } else { Outcome::Returned };
    panics::dropped(&with_thread(|thread| {
        end(thread, Position { function, claim, at }, arguments, outcome)
    }));
}

#[inline(always)]
fn end<'a>(
    thread: &Thread,
    position: Position,
    arguments: &'a dyn Arguments,
    outcome: Outcome,
) -> Exit<'a> {
    let Position { function, claim: PackedClaim(claim), at } = position;
    let has_slot = Token(claim).holds_slot();
    let since = if has_slot {
        give_up_slot(Token(claim), outcome);
        thread.slot(Token(claim)).since()
    } else {
        !claim
    };
    Exit { function, arguments, at, since, depth: thread.depth.get(), has_slot }
}
