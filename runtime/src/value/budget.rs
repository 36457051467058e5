//! Sheds formatting where it happens too often. Each thread keeps its own count.

use std::cell::Cell;

/// So many in a row are formatted at one place.
const BURST: i32 = 1_000;
/// And then so many a millisecond, which costs under 1% of a thread's time.
const REFILL: u32 = 2;
pub const PLACES: usize = 128;

#[derive(Clone, Copy)]
struct Bucket {
    place: usize,
    left: i32,
    filled_at: u32,
}

thread_local! {
    static OVERRUN: Cell<u32> = const { Cell::new(0) };
    static BUCKETS: [Cell<Bucket>; PLACES] =
        const { [const { Cell::new(Bucket { place: 0, left: 0, filled_at: 0 }) }; PLACES] };
}

/// Where a place is kept in a table of `PLACES`.
#[inline(always)]
pub fn index(place: usize) -> usize {
    ((place as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACES.ilog2())) as usize
}

#[derive(PartialEq, Eq)]
pub enum Verdict {
    /// That counts against it.
    Allowed,
    Spent,
    /// It has formatted something huge, and has not yet made up for the time.
    InDebt,
}

/// Whether `place` may format once more.
pub fn ask(place: usize) -> Verdict {
    BUCKETS.with(|buckets| {
        let cell = &buckets[index(place)];
        let mut bucket = cell.get();
        if bucket.place != place {
            // A place that loses its bucket starts afresh: a rare failure never pays for a flood.
            bucket = Bucket { place, left: BURST, filled_at: milliseconds() };
        } else if bucket.left <= 0 {
            let now = milliseconds();
            let earned = now.wrapping_sub(bucket.filled_at).saturating_mul(REFILL);
            bucket.left = bucket.left.saturating_add_unsigned(earned).min(BURST);
            bucket.filled_at = now;
        }
        cell.set(Bucket { left: bucket.left - i32::from(bucket.left > 0), ..bucket });
        match bucket.left {
            1.. => Verdict::Allowed,
            0 => Verdict::Spent,
            _ => Verdict::InDebt,
        }
    })
}

/// Notes that a formatter ran on for so many milliseconds after it was told to stop. std's
/// lists do: they still visit every element.
pub fn overran(elapsed: u32) {
    OVERRUN.set(OVERRUN.get().saturating_add(elapsed));
}

/// Runs `format`, and makes `place` wait a hundred times as long as it overran.
#[inline]
pub fn charging<T>(place: usize, format: impl FnOnce() -> T) -> T {
    OVERRUN.set(0);
    let formatted = format();
    if let elapsed @ 1.. = OVERRUN.get() {
        BUCKETS.with(|buckets| {
            let cell = &buckets[index(place)];
            let left =
                cell.get().left.saturating_sub_unsigned(elapsed.saturating_mul(100 * REFILL));
            cell.set(Bucket { place, left, filled_at: milliseconds() });
        });
    }
    formatted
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
