//! Buffered writing with nothing but system calls.

use std::ffi::c_int;
use std::fmt;

/// A reader that takes nothing for so many milliseconds must not keep the process from dying.
const PATIENCE: c_int = 1_000;

pub struct Output {
    descriptor: c_int,
    /// No more than any pipe takes at once.
    buffer: [u8; 512],
    length: usize,
    has_failed: bool,
}

impl Output {
    pub fn new(descriptor: c_int) -> Self {
        Self { descriptor, buffer: [0; _], length: 0, has_failed: false }
    }

    pub fn put(&mut self, bytes: &[u8]) {
        for byte in bytes {
            if self.length == self.buffer.len() {
                self.flush();
            }
            self.buffer[self.length] = *byte;
            self.length += 1;
        }
    }

    /// Tells whether everything so far was written.
    pub fn flush(&mut self) -> bool {
        let mut rest = &self.buffer[..std::mem::take(&mut self.length)];
        while !rest.is_empty() && !self.has_failed {
            let mut ready = libc::pollfd { fd: self.descriptor, events: libc::POLLOUT, revents: 0 };
            // SAFETY: both pointers are to live memory of the lengths given.
            let written = unsafe {
                match libc::poll(&raw mut ready, 1, PATIENCE) {
                    1 => libc::write(self.descriptor, rest.as_ptr().cast(), rest.len()),
                    _ => 0,
                }
            };
            self.has_failed = written <= 0;
            rest = &rest[written.max(0) as usize..];
        }
        !self.has_failed
    }
}

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text.as_bytes());
        Ok(())
    }
}
