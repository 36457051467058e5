//! The live stack: a fixed array for each thread, with no pointer into the machine stack.

use std::cell::Cell;

use crate::site::Function;
use crate::value::glance::{Glance, Kinds};
use crate::value::layout::{Arguments, Tuple};
use crate::value::policy::FORMATS_AT_ENTRY;

/// The oldest calls each have a slot.
pub const DIRECT: usize = 192;
/// Deeper calls share these in turn, so that the newest are known too.
pub const RING: usize = 64;

/// Whether even the smallest function takes a slot: where speed matters less, or nothing unwinds.
pub const SLOTS_FOR_ALL: bool = FORMATS_AT_ENTRY || cfg!(panic = "abort");

#[repr(C, align(64))]
pub struct Thread {
    /// How many calls hold a slot.
    pub depth: Cell<usize>,
    /// A call below this depth takes the fast way in. At 0, every call gets our attention.
    pub limit: Cell<usize>,
    /// How many failures this thread has logged.
    pub clock: Cell<u64>,
    /// Whether the next call must first look for caught panics, and at the flight recorder.
    pub needs_attention: Cell<bool>,
    /// Whether the formatting of its last error was shed.
    pub is_flooding: Cell<bool>,
    slots: [Slot; DIRECT + RING],
    /// The depth of the call that last took each slot of the ring.
    ring_owners: [Cell<u32>; RING],
}

#[derive(Clone)]
#[repr(C, align(64))]
pub struct Slot {
    pub function: Cell<Option<&'static Function>>,
    /// The thread's clock as the call began, and `HAS_NOTES`.
    since: Cell<u64>,
    pub kinds: Cell<Kinds>,
    /// The index of the statement that it is running.
    pub at: Cell<u32>,
    pub glance: Glance,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            depth: Cell::new(0),
            limit: Cell::new(0),
            clock: Cell::new(0),
            needs_attention: Cell::new(true),
            is_flooding: Cell::new(false),
            ring_owners: [const { Cell::new(0) }; RING],
            slots: [const { Slot::new() }; DIRECT + RING],
        }
    };
}

/// It can be used at any time in a thread's life.
#[inline]
pub fn thread() -> &'static Thread {
    // SAFETY: it has no destructor, so it lasts as long as its thread. It is not `Sync`, so the
    // reference cannot leave that thread.
    unsafe { &*THREAD.with(std::ptr::from_ref) }
}

/// A call's claim on a slot. For the fast way in, it is just the depth.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Token(pub(crate) u64);

impl Token {
    /// For a call that holds no slot.
    pub const NONE: Self = Self(u64::MAX);
    const UNRECORDED: u64 = u64::MAX - 1;
    /// The low byte is the slot, and the depth follows this bit.
    const SLOW: u64 = 1 << 8;

    #[inline(always)]
    pub fn fast(depth: usize) -> Self {
        Self(depth as u64)
    }

    #[inline(always)]
    pub fn is_fast(self) -> bool {
        self.0 < Self::SLOW
    }

    /// For a suspended call. If it is recorded, the token keeps when it began.
    #[inline(always)]
    pub fn suspended(began: Option<u64>) -> Self {
        began.map_or(Self::NONE, |began| Self(began | 1 << 63))
    }

    /// For a suspended call that has something to free, since one with `NONE` needs no destructor.
    pub fn not_none(self) -> Self {
        Self(self.0.min(Self::UNRECORDED))
    }

    #[inline(always)]
    pub fn holds_slot(self) -> bool {
        self.0.cast_signed() >= 0
    }

    /// What [`Self::suspended`] was given.
    #[inline(always)]
    pub fn began(self) -> Option<u64> {
        (self.0 < Self::UNRECORDED).then_some(self.0 << 1 >> 1)
    }

    /// How many calls hold a slot below this one.
    #[inline(always)]
    pub fn depth(self) -> usize {
        (if self.is_fast() { self.0 } else { self.0 >> 9 }) as usize
    }
}

impl Thread {
    /// Takes the next slot at any depth. The call must also leave the slow way.
    #[inline]
    pub fn claim_slowly(&self) -> Token {
        let depth = self.depth.get();
        self.vacate(depth);
        self.depth.set(depth + 1);
        if depth >= DIRECT {
            self.ring_owners[depth % RING].set(depth as u32);
        }
        Token((depth as u64) << 9 | Token::SLOW | index(depth) as u64)
    }

    /// If the machine stack overflows while a slot is filled, the slot must not show an older call.
    #[inline(always)]
    pub fn vacate(&self, depth: usize) {
        self.slots[index(depth)].function.set(None);
    }

    pub fn attend_to_next_call(&self) {
        self.needs_attention.set(true);
        self.limit.set(0);
    }

    /// The depths that may still have their slots, newest first.
    pub fn known_depths(&self) -> impl Iterator<Item = usize> + use<> {
        let top = self.depth.get();
        (0..top.min(DIRECT)).chain(top.saturating_sub(RING).max(DIRECT)..top).rev()
    }

    #[inline(always)]
    pub fn slot(&self, token: Token) -> &Slot {
        &self.slots[usize::from(token.0 as u8)]
    }

    /// The slot of the call at `depth`, unless a deeper call has taken it over.
    #[inline]
    pub fn slot_at(&self, depth: usize) -> Option<&Slot> {
        let is_own = depth < DIRECT || self.ring_owners[depth % RING].get() as usize == depth;
        is_own.then(|| &self.slots[index(depth)])
    }

    /// The slot below `depth`, which is at most `DIRECT`. At 0, any slot.
    #[inline(always)]
    pub fn below(&self, depth: usize) -> &Slot {
        &self.slots[usize::from(depth.wrapping_sub(1) as u8)]
    }

    /// The slot of the newest call.
    #[inline]
    pub fn top(&self) -> Option<&Slot> {
        self.slot_at(self.depth.get().checked_sub(1)?)
    }
}

#[inline]
pub fn index(depth: usize) -> usize {
    if depth < DIRECT { depth } else { DIRECT + depth % RING }
}

impl Slot {
    /// It shares a word with the clock, so that filling the slot clears it at no cost.
    const HAS_NOTES: u64 = 1 << 63;

    /// The thread's clock as the call began.
    #[inline]
    pub fn since(&self) -> u64 {
        self.since.get() & !Self::HAS_NOTES
    }

    /// The same, plus 2⁶³ if it has notes.
    #[inline]
    pub fn since_and_notes(&self) -> u64 {
        self.since.get()
    }

    /// Whether the call has no notes, and nothing has failed during it.
    #[inline]
    pub fn is_uneventful(&self, clock: u64) -> bool {
        self.since.get() == clock
    }

    #[inline]
    pub fn has_notes(&self) -> bool {
        self.since.get() & Self::HAS_NOTES != 0
    }

    pub fn set_has_notes(&self) {
        self.since.set(self.since.get() | Self::HAS_NOTES);
    }

    /// Makes it the slot of no call, which sets those above it apart from those below.
    #[inline]
    pub fn fill_as_barrier(&self, since: u64) {
        self.function.set(None);
        self.since.set(since);
        self.at.set(0);
    }

    pub const fn new() -> Self {
        Self {
            function: Cell::new(None),
            since: Cell::new(0),
            kinds: Cell::new(0),
            at: Cell::new(0),
            glance: Glance::new(),
        }
    }

    #[inline(always)]
    pub fn fill(&self, function: &'static Function, arguments: Arguments<'_>, since: u64) {
        self.kinds.set(arguments.glance(&self.glance));
        self.open(function, since);
    }

    /// With [`Self::keep`], does what `fill` does.
    #[inline(always)]
    pub fn open(&self, function: &'static Function, since: u64) {
        self.since.set(since);
        self.at.set(0);
        self.function.set(Some(function));
    }

    #[inline(always)]
    pub fn keep<T: Tuple>(&self, tuple: &T) {
        self.kinds.set(T::KINDS);
        tuple.glance(&self.glance);
    }
}
