//! Lets one thread at a time report a death or take the report back, without a lock.

use crate::atomic::AtomicU8;
use crate::atomic::Ordering::{Acquire, Relaxed, Release};

/// A thread waits for so many pauses, since the one at work may be stuck.
const PATIENCE: usize = 5_000;

const IDLE: u8 = 0;
const BUSY: u8 = 1;
const REPORTED: u8 = 2;
/// The earlier handler has returned. The process should die now, but after `raise` it may go on.
const RETURNED: u8 = 3;

pub struct Stage {
    now: AtomicU8,
    pause: fn(),
}

impl Stage {
    pub const fn new(pause: fn()) -> Self {
        Self { now: AtomicU8::new(IDLE), pause }
    }

    /// Runs `work` unless a report stands, and tells whether it did. Other threads wait for it, so
    /// that none ends the process in the middle of the report.
    pub fn report(&self, work: impl FnOnce()) -> bool {
        self.step(&[IDLE], REPORTED, work)
    }

    /// Runs `work` if a report stands, and tells whether it did.
    pub fn retract(&self, work: impl FnOnce()) -> bool {
        self.step(&[REPORTED, RETURNED], IDLE, work)
    }

    pub fn note_return(&self) {
        let _ = self.now.compare_exchange(REPORTED, RETURNED, Relaxed, Relaxed);
    }

    pub fn has_returned(&self) -> bool {
        self.now.load(Relaxed) == RETURNED
    }

    fn step(&self, from: &[u8], to: u8, work: impl FnOnce()) -> bool {
        let begin = |now| from.contains(&now).then_some(BUSY);
        for _ in 0..PATIENCE {
            match self.now.fetch_update(Acquire, Acquire, begin) {
                Ok(_) => {
                    work();
                    self.now.store(to, Release);
                    return true;
                }
                Err(BUSY) => (self.pause)(),
                Err(_) => break,
            }
        }
        false
    }
}
