//! Sheds formatting where it happens too often. Each thread keeps its own count.

use std::cell::Cell;

/// So many in a row are formatted at one place.
const BURST: u32 = 1_000;
/// And then so many a millisecond, which costs under 1% of a thread's time.
const REFILL: u32 = 2;
pub const PLACES: usize = 128;

#[derive(Clone, Copy)]
struct Bucket {
    place: usize,
    left: u32,
    filled_at: u32,
}

thread_local! {
    static BUCKETS: [Cell<Bucket>; PLACES] =
        const { [const { Cell::new(Bucket { place: 0, left: 0, filled_at: 0 }) }; PLACES] };
}

/// Where a place is kept in a table of `PLACES`.
#[inline(always)]
pub fn index(place: usize) -> usize {
    ((place as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACES.ilog2())) as usize
}

/// Whether `place` may format once more, which then counts against it.
pub fn allows(place: usize) -> bool {
    BUCKETS.with(|buckets| {
        let cell = &buckets[index(place)];
        let mut bucket = cell.get();
        if bucket.place != place {
            // A place that loses its bucket starts afresh: a rare failure never pays for a flood.
            bucket = Bucket { place, left: BURST, filled_at: milliseconds() };
        } else if bucket.left == 0 {
            let now = milliseconds();
            bucket.left = now.wrapping_sub(bucket.filled_at).saturating_mul(REFILL).min(BURST);
            bucket.filled_at = now;
        }
        cell.set(Bucket { left: bucket.left.saturating_sub(1), ..bucket });
        bucket.left > 0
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
