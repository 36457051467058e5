//! Counts without a lock, and makes sure that a timer comes for each count.

use crate::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::atomic::{AtomicBool, AtomicU64};

/// Occurrences that nobody has taken yet.
#[derive(Default)]
pub struct Count(AtomicU64);

impl Count {
    /// The first to add after a timer took the count also sees that this timer has rung.
    #[inline]
    pub fn add(&self, if_first: impl FnOnce()) {
        if self.0.fetch_add(1, Acquire) == 0 {
            if_first();
        }
    }

    pub fn take(&self) -> u64 {
        self.0.swap(0, Release)
    }
}

/// Whether a thread is on its way to take the counts.
pub struct Timer(AtomicBool);

impl Timer {
    pub const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    /// Unless one is on its way, calls `spawn`, which tells whether it could.
    pub fn start(&self, spawn: impl FnOnce() -> bool) {
        if !self.0.swap(true, Relaxed) && !spawn() {
            self.reset();
        }
    }

    /// What is added too late for `take_counts` starts the next timer.
    pub fn ring(&self, take_counts: impl FnOnce()) {
        self.reset();
        take_counts();
    }

    pub fn reset(&self) {
        self.0.store(false, Relaxed);
    }
}
