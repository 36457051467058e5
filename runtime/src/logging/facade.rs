//! The sink for a logging facade, which the installer can switch on and off.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::entry::Entry;
use crate::diagnostic::{Diagnostic, Sink, sink};

pub(crate) struct Facade {
    write: fn(&Entry<'_>),
    is_on: AtomicBool,
    added: Once,
}

impl Facade {
    pub(super) const fn new(write: fn(&Entry<'_>)) -> Self {
        Self { write, is_on: AtomicBool::new(true), added: Once::new() }
    }

    /// `None` leaves the switch as it is.
    pub fn open(&'static self, is_on: Option<bool>) {
        is_on.into_iter().for_each(|is_on| self.is_on.store(is_on, Relaxed));
        if self.is_on.load(Relaxed) {
            self.added.call_once(|| {
                super::ambience::follow();
                sink::add(self);
            });
        }
    }

    fn write(&self, entry: &Entry<'_>) {
        if self.is_on.load(Relaxed) {
            (self.write)(entry);
        }
    }
}

impl Sink for Facade {
    fn receive(&self, finding: &Diagnostic) {
        self.write(&Entry::of_finding(finding));
    }

    fn repeated(&self, repeats: &Diagnostic) {
        self.write(&Entry::of_repeats(repeats));
    }
}
