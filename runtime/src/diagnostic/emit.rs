//! Findings that the program makes itself.

use std::thread;

use super::submit::is_heard;
use super::{Diagnostic, Verbosity, submit};

impl Diagnostic {
    /// Hides its secrets and reports it: to this thread's collector, or else to the terminal, the
    /// records and the sinks. It does nothing in a program that has none of these.
    pub fn emit(mut self) {
        if is_heard() && Verbosity::here().shows(self.level) {
            self.thread = self.thread.or_else(|| thread::current().name().map(str::to_owned));
            submit(self);
        }
    }
}
