//! Standard error, without the lock that the program may be holding while it waits for us.

/// A panic's own message is written the same way.
#[cfg(unix)]
pub fn with_stderr<T>(write: impl FnOnce(&mut std::fs::File) -> T) -> T {
    use std::os::fd::FromRawFd;
    // SAFETY: std keeps descriptor 2 open for the whole program, and this file never closes it.
    write(&mut std::mem::ManuallyDrop::new(unsafe { std::fs::File::from_raw_fd(2) }))
}

/// A console needs std's conversion of the text.
#[cfg(not(unix))]
pub fn with_stderr<T>(write: impl FnOnce(&mut std::io::Stderr) -> T) -> T {
    write(&mut std::io::stderr())
}
