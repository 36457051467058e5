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
    static OWN: Enlistment = const { Enlistment };
}

impl Drop for Enlistment {
    fn drop(&mut self) {
        IS_ENLISTED.set(false);
        ENLISTED.fetch_sub(1, SeqCst);
    }
}

/// Comes before a thread takes any lock of ours, and tells whether it may.
pub fn enlist() -> bool {
    if !IS_ENLISTED.get() {
        IS_ENLISTED.set(true);
        ENLISTED.fetch_add(1, SeqCst);
        // A thread that fails in its last destructors is counted for good.
        let _ = OWN.try_with(|_| ());
    }
    !IS_MUTED.load(SeqCst)
}

/// Sets the one hook for children. `forget_parent` runs in each that can go on reporting.
#[cfg(unix)]
pub fn watch(forget_parent: fn()) {
    static FORGET_PARENT: std::sync::OnceLock<fn()> = std::sync::OnceLock::new();

    extern "C" fn begin_child() {
        crate::recorder::store::begin_child();
        let is_alone = ENLISTED.load(SeqCst) == usize::from(IS_ENLISTED.get());
        if !IS_MUTED.fetch_or(!is_alone, SeqCst) && is_alone {
            FORGET_PARENT.get().inspect(|forget_parent| forget_parent());
        }
    }

    if FORGET_PARENT.set(forget_parent).is_ok() {
        // SAFETY: `begin_child` lives as long as the program, and neither allocates nor waits.
        unsafe { libc::pthread_atfork(None, None, Some(begin_child)) };
    }
}
