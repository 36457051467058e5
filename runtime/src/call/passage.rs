//! The ways in and out of a call, which all kinds of frame share.
//!
//! `extern "C"` only says that a function cannot unwind, which spares each caller a landing pad.

use crate::failure::{self, Exit, errors, panics};
use crate::frame::slots::{DIRECT, Slot, Thread, Token, thread};
use crate::recorder::{self, Outcome};
use crate::site::Function;
use crate::value::error::ErrorView;
use crate::value::layout::{Arguments, Layout};

/// A frame that the function hands back as it returns.
pub trait Ending {
    /// `report` gets the call's position and its arguments.
    fn fail(self, report: impl FnOnce(Position, Arguments<'_>));
}

/// What the ways out need to know of a call.
#[derive(Clone, Copy)]
pub struct Position {
    pub function: &'static Function,
    pub claim: Claim,
    pub at: u32,
}

impl Position {
    /// The newest call, whether or not it has given up its slot.
    #[inline(always)]
    pub fn exit(self, arguments: Arguments<'_>) -> Exit<'_> {
        let Self { function, claim, at } = self;
        let (since, depth, has_slot) = match claim.unpack() {
            Ok(token) => (thread().slot(token).since(), token.depth(), true),
            Err(since) => (since, thread().depth.get(), false),
        };
        Exit { function, arguments, at: at as u16, since, depth, has_slot }
    }
}

/// A call's `Token` if it holds a slot, and otherwise the clock as it began. That is stored
/// inverted, and so has its top bit set.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Claim(u64);

impl Claim {
    #[inline(always)]
    pub fn slot(token: Token) -> Self {
        Self(token.0)
    }

    #[inline(always)]
    pub fn since(clock: u64) -> Self {
        Self(!clock)
    }

    #[inline(always)]
    fn unpack(self) -> Result<Token, u64> {
        if Token(self.0).holds_slot() { Ok(Token(self.0)) } else { Err(!self.0) }
    }
}

/// For an async call, `task` is the token that it had before. In optimised code, the caller must
/// go on to `Slot::keep`.
#[inline(always)]
pub fn take_slot(
    function: &'static Function,
    arguments: Arguments<'_>,
    task: Option<Token>,
) -> (Token, &'static Slot) {
    let thread = thread();
    let depth = thread.depth.get();
    let token = if depth < thread.limit.get() {
        // Only unoptimised code needs more of the machine stack to fill a slot.
        if cfg!(debug_assertions) {
            thread.vacate(depth);
        }
        thread.depth.set(depth + 1);
        Token::fast(depth)
    } else if let Some(had) = task {
        take_slot_for_task(function, arguments, had)
    } else {
        let (tuple, layout) = arguments.into_parts();
        // SAFETY: these are the parts of arguments that outlive the call.
        unsafe { take_slot_for_call(function, tuple, layout) }
    };
    // The slow way has filled it too, but a shared tail makes the fast way shorter.
    let slot = thread.slot(token);
    match cfg!(debug_assertions) {
        true => slot.fill(function, arguments, thread.clock.get()),
        false => slot.open(function, thread.clock.get()),
    }
    (token, slot)
}

macro_rules! take_slot_for_call {
    ($convention:literal) => {
        /// # Safety
        /// As for `Arguments::from_parts`.
        #[cold]
        #[inline(never)]
        unsafe extern $convention fn take_slot_for_call(
            function: &'static Function,
            tuple: *const u8,
            layout: *const Layout<0>,
        ) -> Token {
            // SAFETY: the caller says so.
            take_slot_slowly(function, unsafe { Arguments::from_parts(tuple, layout) }, None)
        }
    };
}

// All of a function's arguments must survive this call, so it saves a register for each, even when
// it does not make the call. This convention keeps the first two, and floats, by itself.
#[cfg(target_arch = "x86_64")]
take_slot_for_call!("win64");
#[cfg(not(target_arch = "x86_64"))]
take_slot_for_call!("C");

#[cold]
#[inline(never)]
extern "C" fn take_slot_for_task(
    function: &'static Function,
    arguments: Arguments<'_>,
    had: Token,
) -> Token {
    take_slot_slowly(function, arguments, Some(had))
}

/// For a thread's first call, for deep calls, while a panic waits to be reported, and for every
/// call while the flight recorder is on.
#[inline(always)]
fn take_slot_slowly(
    function: &'static Function,
    arguments: Arguments<'_>,
    task: Option<Token>,
) -> Token {
    let thread = thread();
    if thread.needs_attention.get() {
        attend(thread);
    }
    let token = thread.claim_slowly();
    thread.slot(token).fill(function, arguments, thread.clock.get());
    recorder::thread::entered(thread, token, arguments, task);
    token
}

#[cold]
#[inline(never)]
fn attend(thread: &Thread) {
    let (is_settled, is_recorded) = (failure::settle(), recorder::thread::join());
    thread.needs_attention.set(!is_settled);
    thread.limit.set(if is_settled && !is_recorded { DIRECT } else { 0 });
}

/// `give_up_slot` for a call that returns, in fewer bytes.
#[cfg_attr(not(debug_assertions), inline)]
pub extern "C" fn returned(token: Token) {
    #[cold]
    #[inline(never)]
    extern "C" fn slowly(token: Token) {
        give_up_slot_slowly(token, Outcome::Returned);
    }
    if token.is_fast() { thread().depth.set(token.depth()) } else { slowly(token) }
}

/// Gives the token to keep if the call is only suspended.
#[inline]
pub fn give_up_slot(token: Token, outcome: Outcome) -> Token {
    if !token.is_fast() {
        return give_up_slot_slowly(token, outcome);
    }
    thread().depth.set(token.depth());
    Token::NONE
}

#[cold]
#[inline(never)]
extern "C" fn give_up_slot_slowly(token: Token, outcome: Outcome) -> Token {
    let began = recorder::thread::left(thread(), token, outcome);
    thread().depth.set(token.depth());
    Token::suspended(began)
}

/// An error of any type. A flood needs only the name of that type.
pub trait Failure {
    fn type_name(&self) -> fn() -> &'static str;
    fn view(&self, with: &mut dyn FnMut(&ErrorView<'_>));
}

/// The call returned `error`. The second reference keeps all parameters in registers.
#[inline(always)]
pub fn failed(
    function: &'static Function,
    claim: Claim,
    at: u32,
    arguments: Arguments<'_>,
    error: &&dyn Failure,
) {
    let way = if thread().is_flooding.get() { failed_often } else { failed_rarely };
    way(function, claim, at, arguments, error);
}

#[inline(never)]
extern "C" fn failed_often(
    function: &'static Function,
    claim: Claim,
    at: u32,
    arguments: Arguments<'_>,
    error: &&dyn Failure,
) {
    if !failed_in_flood(Position { function, claim, at }, arguments, error.type_name()) {
        failed_rarely(function, claim, at, arguments, error);
    }
}

#[inline(never)]
extern "C" fn failed_rarely(
    function: &'static Function,
    claim: Claim,
    at: u32,
    arguments: Arguments<'_>,
    error: &&dyn Failure,
) {
    let exit = end(Position { function, claim, at }, arguments, Outcome::Failed);
    error.view(&mut |error| errors::returned(&exit, error));
}

/// Does nothing, unless the error is part of a flood.
#[inline(always)]
fn failed_in_flood(
    position: Position,
    arguments: Arguments<'_>,
    error_type: fn() -> &'static str,
) -> bool {
    let Position { function, claim, at } = position;
    let thread = thread();
    let (depth, since, has_slot) = match claim.unpack() {
        Ok(token) => (token.0 as usize, thread.slot(token).since_and_notes(), true),
        Err(since) => (thread.depth.get(), since, false),
    };
    // That leaves out slow tokens, and calls with notes.
    if depth >= DIRECT || since > Exit::NO_CALLEES {
        return false;
    }
    let exit = Exit { function, arguments, at: at as u16, since, depth, has_slot };
    failure::with_calm_log(|log| log.record_flood(thread, exit, error_type))
}

/// The call's frame was dropped: it is unwinding, or it returned where we could not see.
#[cold]
#[inline(never)]
pub extern "C" fn dropped(
    function: &'static Function,
    claim: Claim,
    at: u32,
    arguments: Arguments<'_>,
) {
    let outcome = if std::thread::panicking() { Outcome::Panicked } else { Outcome::Returned };
    panics::dropped(&end(Position { function, claim, at }, arguments, outcome));
}

#[inline(always)]
fn end(position: Position, arguments: Arguments<'_>, outcome: Outcome) -> Exit<'_> {
    if let Ok(token) = position.claim.unpack() {
        give_up_slot(token, outcome);
    }
    position.exit(arguments)
}
