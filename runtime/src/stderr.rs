//! Standard error, without the lock that the program may be holding while it waits for us.

/// A panic's own message is written the same way.
#[cfg(unix)]
pub fn with_stderr<T>(write: impl FnOnce(&mut std::fs::File) -> T) -> T {
    use std::os::fd::FromRawFd;
    // SAFETY: std keeps descriptor 2 open for the whole program, and this file never closes it.
    let mut file = std::mem::ManuallyDrop::new(unsafe { std::fs::File::from_raw_fd(2) });
    without_write_signals(|| write(&mut file))
}

/// A pipe without a reader, or a limit on files, fails the writes of `work` instead of ending a
/// program that never wrote there. A signal handler may call it.
#[cfg(unix)]
pub fn without_write_signals<T>(work: impl FnOnce() -> T) -> T {
    const SIGNALS: [libc::c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];
    let mut mask = set_of(&[]);
    // SAFETY: both pointers are to live sets.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &set_of(&SIGNALS), &raw mut mask) };
    let were_pending = SIGNALS.map(is_pending);
    let outcome = work();
    for (mut signal, was_pending) in SIGNALS.into_iter().zip(were_pending) {
        if !was_pending && is_pending(signal) {
            // SAFETY: both pointers are to live values. It does not wait for a pending signal.
            unsafe { libc::sigwait(&set_of(&[signal]), &raw mut signal) };
        }
    }
    // SAFETY: the pointer is to a live set.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &raw const mask, std::ptr::null_mut()) };
    outcome
}

#[cfg(unix)]
pub fn is_pending(signal: libc::c_int) -> bool {
    let mut pending = set_of(&[]);
    // SAFETY: the calls only use the set that they are given.
    unsafe {
        libc::sigpending(&raw mut pending);
        libc::sigismember(&raw const pending, signal) == 1
    }
}

#[cfg(unix)]
fn set_of(signals: &[libc::c_int]) -> libc::sigset_t {
    // SAFETY: zeros are a valid set, and the calls only change it.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&raw mut set);
        signals.iter().for_each(|signal| _ = libc::sigaddset(&raw mut set, *signal));
        set
    }
}

/// A console needs std's conversion of the text.
#[cfg(not(unix))]
pub fn with_stderr<T>(write: impl FnOnce(&mut std::io::Stderr) -> T) -> T {
    write(&mut std::io::stderr())
}
