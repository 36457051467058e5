//! The cheapest clock that all threads share.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

/// The rate is measured for so long, which gives it to about one part in ten thousand.
const CALIBRATION: Duration = Duration::from_micros(250);

/// Turns ticks into time.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub origin: u64,
    pub nanos_per_tick: f64,
    /// The time of `origin`, since the Unix epoch.
    pub began: Duration,
}

/// Measured as the recorder starts.
pub static CLOCK: LazyLock<Clock> = LazyLock::new(|| {
    let began = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let (origin, start) = both();
    while start.elapsed() < CALIBRATION {}
    let (ticks, end) = both();
    let nanos_per_tick =
        (end - start).as_nanos() as f64 / ticks.saturating_sub(origin).max(1) as f64;
    Clock { origin, nanos_per_tick, began }
});

#[inline(always)]
pub fn now() -> u64 {
    cfg_select! {
        all(target_arch = "x86_64", not(miri)) => {
            // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
            unsafe { std::arch::x86_64::_rdtsc() }
        }
        _ => {
            static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
            FIRST.elapsed().as_nanos() as u64
        }
    }
}

/// One moment on both clocks, from the attempt that was disturbed least.
fn both() -> (u64, Instant) {
    let attempt = || (now(), Instant::now(), now());
    let spread = |(before, _, after): &(u64, Instant, u64)| after.wrapping_sub(*before);
    let best = (0..7).fold(attempt(), |best, _| std::cmp::min_by_key(best, attempt(), spread));
    (best.0.midpoint(best.2), best.1)
}

impl Clock {
    pub fn between(&self, start: u64, end: u64) -> Duration {
        Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanos_per_tick) as u64)
    }
}
