//! One call, or one poll of an async call, as a cell.

use super::cell::{self, CHECK, Cell, kind};
use super::shared::Shared;
use super::values::Values;
use crate::frame::slots::Slot;
use crate::site::Function;

/// What became of a recorded call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u8)]
pub enum Outcome {
    /// It had not ended.
    #[default]
    Running,
    /// It returned something else than an `Err`.
    Returned,
    /// It returned an `Err`.
    Failed,
    /// A panic unwound it.
    Panicked,
    /// It is async, and was last seen waiting.
    Suspended,
    /// It is async, and was dropped while it waited.
    Cancelled,
    /// Its thread or process exited during it.
    Abandoned,
}

pub mod flag {
    pub const ASYNC: u8 = 1;
    /// It began while a panic was unwinding.
    pub const IN_CLEANUP: u8 = 2;
    /// The calls below it on the thread's stack belong to another task.
    pub const FLOOR: u8 = 4;
    /// It, or a call below it, was given a secret.
    pub const NEAR_SECRET: u8 = 8;
    /// It holds the starts of its strings.
    pub const TEXT: u8 = 16;
    /// In a crash: it spawned the task of the call before.
    #[cfg(feature = "output")]
    pub const SPAWNER: u8 = 32;
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub outcome: Outcome,
    /// Its statement, where that is known.
    pub at: u16,
    /// Counted from 1, in the order in which threads began to record.
    pub thread: u32,
    pub end: u64,
    /// A [`key`]. It is 0 for a running call of which nothing but the depth is left.
    pub function: u32,
    pub depth: u32,
    /// The statement of its parent.
    pub called_at: u16,
    pub flags: u8,
    /// Counted from 1 on each thread.
    pub id: u32,
    /// The id of the call just below it, or 0.
    pub parent: u32,
    pub start: u64,
    /// The start of the call's first poll.
    pub began: u64,
    /// Is the same in all the calls of one task, and 0 outside any.
    pub task: u32,
    /// Together with `began`, is the same in all the polls of one async call.
    pub future: u32,
    pub values: Values,
}

/// Tells the functions of one process apart.
#[inline(always)]
pub fn key(function: &Function) -> u32 {
    (std::ptr::from_ref(function).addr() / align_of::<Function>()) as u32
}

/// A search, since a key that was read from a file's pages must not be trusted as an address.
pub fn function_of(wanted: u32) -> Option<&'static Function> {
    crate::site::unordered().find(|function| key(function) == wanted)
}

impl Entry {
    #[inline(always)]
    pub fn running(function: &Function, slot: &Slot, depth: usize) -> Self {
        let values = Values::of(slot);
        Self { function: key(function), depth: depth as u32, values, ..Self::default() }
    }

    /// For the thread that owns the cell, and its signal handler.
    pub fn held_by(cell: &Shared) -> Option<Self> {
        (cell.word(0) as u8 == kind::CALL)
            .then(|| Self::decode(&std::array::from_fn(|index| cell.word(index))))
    }

    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline(always)]
    pub fn encode(&self) -> Cell {
        cell::sealed(self.unsealed())
    }

    #[inline(always)]
    pub fn unsealed(&self) -> Cell {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let Values { kinds, hidden, words: [a, b, c, d, e, f, g] } = self.values;
        let small =
            u32::from(self.called_at) | u32::from(hidden) << 16 | u32::from(self.flags) << 24;
        [
            pair(head(self.outcome, self.at), self.thread),
            self.end,
            pair(self.function, kinds),
            pair(self.depth, small),
            pair(self.id, self.parent),
            self.start,
            self.began,
            pair(self.task, self.future),
            a,
            b,
            c,
            d,
            e,
            f,
            g,
            0,
        ]
    }

    pub fn decode(cell: &Cell) -> Self {
        use Outcome::*;
        let halves = |index: usize| (cell[index] as u32, (cell[index] >> 32) as u32);
        let [(head, thread), (function, kinds), (depth, small), (id, parent), (task, future)] =
            [halves(0), halves(2), halves(3), halves(4), halves(7)];
        let outcomes = [Running, Returned, Failed, Panicked, Suspended, Cancelled, Abandoned];
        let [.., a, b, c, d, e, f, g, _] = *cell;
        Self {
            outcome: outcomes.get(usize::from((head >> 8) as u8)).copied().unwrap_or(Abandoned),
            at: (head >> 16) as u16,
            thread,
            end: cell[1],
            function,
            depth,
            called_at: small as u16,
            flags: (small >> 24) as u8,
            id,
            parent,
            start: cell[5],
            began: cell[6],
            task,
            future,
            values: Values { kinds, hidden: (small >> 16) as u8, words: [a, b, c, d, e, f, g] },
        }
    }
}

/// The words of a running call's cell, once that has ended. A damaged one stays so.
#[inline(always)]
pub fn ended(
    word: impl Fn(usize) -> u64,
    outcome: Outcome,
    at: u16,
    end: u64,
) -> impl Fn(usize) -> u64 {
    let before = word(0);
    let first = before >> 32 << 32 | u64::from(head(outcome, at));
    let change = cell::share(0, first, end).wrapping_sub(cell::share(0, before, 0));
    move |index| match index {
        0 => first,
        1 => end,
        CHECK => word(CHECK).wrapping_add(change),
        _ => word(index),
    }
}

#[inline(always)]
fn head(outcome: Outcome, at: u16) -> u32 {
    u32::from(kind::CALL) | (outcome as u32) << 8 | u32::from(at) << 16
}
