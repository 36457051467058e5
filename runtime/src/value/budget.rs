//! Sheds formatting where it happens too often. Each thread keeps its own count.

use std::cell::Cell;

/// So many in a row are formatted at one place.
const BURST: u32 = 1_000;
/// And then so many a millisecond, which costs under 1% of a thread's time.
const REFILL: u32 = 2;
const PLACES: usize = 128;

#[derive(Clone, Copy)]
struct Bucket {
    place: usize,
    left: u32,
    filled_at: u32,
}

struct Budget {
    now: Cell<u32>,
    buckets: [Cell<Bucket>; PLACES],
}

thread_local! {
    static BUDGET: Budget = const {
        Budget { now: Cell::new(0), buckets: [const { Cell::new(Bucket { place: 0, left: 0, filled_at: 0 }) }; PLACES] }
    };
}

/// Whether `place` may format once more. `just_asked` spares the clock after a refusal.
#[inline]
pub fn allows(place: usize, just_asked: bool) -> bool {
    BUDGET.with(|budget| {
        let index = (place as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACES.ilog2());
        let cell = &budget.buckets[index as usize];
        let mut bucket = cell.get();
        if bucket.place != place {
            // A place that loses its bucket starts afresh: a rare failure never pays for a flood.
            bucket = Bucket { place, left: BURST, filled_at: milliseconds() };
        } else if bucket.left == 0 {
            if !just_asked {
                budget.now.set(milliseconds());
            }
            let elapsed = budget.now.get().wrapping_sub(bucket.filled_at);
            if elapsed == 0 {
                return false;
            }
            bucket.left = elapsed.saturating_mul(REFILL).min(BURST);
            bucket.filled_at = budget.now.get();
        }
        cell.set(Bucket { left: bucket.left - 1, ..bucket });
        true
    })
}

/// A clock that is cheap to read, and may lag by a few milliseconds.
#[cfg(target_os = "linux")]
pub fn milliseconds() -> u32 {
    let mut time = std::mem::MaybeUninit::<libc::timespec>::zeroed();
    // SAFETY: the pointer is valid for a write, and all zeros is a valid `timespec`.
    let time = unsafe {
        libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, time.as_mut_ptr());
        time.assume_init()
    };
    (time.tv_sec as u32).wrapping_mul(1_000).wrapping_add(time.tv_nsec as u32 / 1_000_000)
}

#[cfg(not(target_os = "linux"))]
pub fn milliseconds() -> u32 {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    // There `Instant` panics.
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return 0;
    }
    START.elapsed().as_millis() as u32
}
