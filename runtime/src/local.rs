//! Thread-locals on the hot paths.

use std::thread::LocalKey;

/// `key.with(work)`, which the compiler leaves as a call, with spills, once `work` is large.
#[inline(always)]
pub fn with<T, R>(key: &'static LocalKey<T>, work: impl FnOnce(&T) -> R) -> R {
    let value = key.with(std::ptr::from_ref);
    // SAFETY: the value is alive, and its thread cannot destroy it while it is in this call.
    work(unsafe { &*value })
}
