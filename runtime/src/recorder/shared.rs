//! A cell that one thread writes, and that a signal handler or another process reads at any moment.

use super::cell::{self, CHECK, Cell};
use crate::atomic::Ordering::{Relaxed, SeqCst};
use crate::atomic::{AtomicU64, compiler_fence};

/// The handler relies on the order of the stores, and the other process on the checksum.
#[derive(Default)]
#[repr(C, align(128))]
pub struct Shared([AtomicU64; cell::WORDS]);

impl Shared {
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        u64::from_le(self.0[index].load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, cell: &Cell) {
        self.set_each(|index| cell[index]);
    }

    /// The cell is unused meanwhile, since a signal handler may look at it.
    #[inline(always)]
    pub fn set_each(&self, word: impl Fn(usize) -> u64) {
        self.0[0].store(0, Relaxed);
        compiler_fence(SeqCst);
        for index in 1..cell::WORDS {
            self.0[index].store(word(index).to_le(), Relaxed);
        }
        compiler_fence(SeqCst);
        self.0[0].store(word(0).to_le(), Relaxed);
    }

    /// Without its checksum, the old call cannot come back while a new one is half written.
    #[inline(always)]
    pub fn clear(&self) {
        self.0[0].store(0, Relaxed);
        self.0[CHECK].store(0, Relaxed);
    }
}
