//! A forked child has only the thread that forked, and locks that others held stay locked there.
//!
//! So a child reports only if no other living thread has ever had a failure.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

static ENLISTED: AtomicUsize = AtomicUsize::new(0);
static IS_MUTED: AtomicBool = AtomicBool::new(false);

struct Enlistment;

thread_local! {
    static IS_ENLISTED: Cell<bool> = const { Cell::new(false) };
    static OWN: Enlistment = {
        ENLISTED.fetch_add(1, SeqCst);
        IS_ENLISTED.set(true);
        Enlistment
    };
}

impl Drop for Enlistment {
    fn drop(&mut self) {
        IS_ENLISTED.set(false);
        ENLISTED.fetch_sub(1, SeqCst);
    }
}

/// Comes before a thread takes any lock of ours, and tells whether it may.
pub fn enlist() -> bool {
    let _ = OWN.try_with(|_| ());
    !IS_MUTED.load(SeqCst)
}

/// Runs in a new child, and tells whether it can go on reporting.
#[cfg(unix)]
pub fn begin_child() -> bool {
    let is_alone = ENLISTED.load(SeqCst) == usize::from(IS_ENLISTED.get());
    !IS_MUTED.fetch_or(!is_alone, SeqCst) && is_alone
}
