//! Runs the program's sinks for a thread or a process that is ending.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

/// A stuck sink delays the end by no more than this.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs `work` on a new thread with the name of this one, and waits a while for it.
///
/// Loggers keep buffers in thread-local variables, and panic once those are destroyed.
pub(crate) fn run(work: impl FnOnce() + Send + 'static) {
    run_as(&thread::current(), work);
}

pub(super) fn run_as(namesake: &Thread, work: impl FnOnce() + Send + 'static) {
    let (name, builder) = (namesake.name().map(str::to_owned), thread::Builder::new());
    let builder = name.into_iter().fold(builder, thread::Builder::name);
    let shared = Arc::new((Mutex::new(false), Condvar::new()));
    let theirs = Arc::clone(&shared);
    let spawned = builder.spawn(move || {
        work();
        *theirs.0.lock().unwrap_or_else(PoisonError::into_inner) = true;
        theirs.1.notify_one();
    });
    if let (Ok(_), Ok(is_done)) = (spawned, shared.0.lock()) {
        drop(shared.1.wait_timeout_while(is_done, PATIENCE, |is_done| !*is_done));
    }
}

/// Where there is no C library, `handler` is never called.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    #[cfg(any(unix, windows))]
    // SAFETY: a function lives as long as the program, and one of this type cannot unwind.
    unsafe {
        libc::atexit(handler);
    }
    let _ = handler;
}
