//! The program's own receivers of findings.

use std::sync::{PoisonError, RwLock};

use super::Diagnostic;
use crate::failure::panics;
use crate::frame::slots::thread;
use crate::value::user;

/// Receives each finding that no collector takes, with its secrets hidden.
///
/// It is called on the thread that failed, so it should be quick, and must not wait for a lock
/// that the failing code may hold. A panic in it is contained.
pub trait Sink: Send + Sync + 'static {
    /// Takes one finding.
    fn receive(&self, finding: &Diagnostic);

    /// Learns that a finding happened [`count`](Diagnostic::count) more times than it was received.
    ///
    /// In a flood, most occurrences are only counted. This is called within about five seconds,
    /// on another thread. `repeats` has the finding's rule, place and fingerprint, but no values.
    fn repeated(&self, repeats: &Diagnostic) {
        let _ = repeats;
    }

    /// Sends on what it has buffered. An exit waits two seconds for that at most.
    fn flush(&self) {}
}

impl<F: Fn(&Diagnostic) + Send + Sync + 'static> Sink for F {
    fn receive(&self, finding: &Diagnostic) {
        self(finding);
    }
}

/// Registers a [`Sink`] at link time. The expression must be a constant, such as a function.
///
/// ```
/// fn log(finding: &diagnose::Diagnostic) {
///     println!("{}: {}", finding.rule.id, finding.message);
/// }
/// diagnose::sink!(log);
/// ```
#[macro_export]
macro_rules! sink {
    ($sink:expr $(,)?) => {
        $crate::__own::submit! { $crate::__own::LinkedSink(&$sink) }
    };
}

/// An entry that `sink!` makes.
pub struct LinkedSink(pub &'static dyn Sink);

inventory::collect!(LinkedSink);

static ADDED: RwLock<Vec<&'static dyn Sink>> = RwLock::new(Vec::new());

/// Adds a sink for the rest of the process, and opts the process in to capture.
pub fn add_sink(sink: impl Sink) {
    super::failures::enable();
    add(Box::leak(Box::new(sink)));
}

pub(crate) fn add(sink: &'static dyn Sink) {
    ADDED.write().unwrap_or_else(PoisonError::into_inner).push(sink);
}

pub(super) fn any() -> bool {
    all().next().is_some()
}

pub(super) fn each(call: impl Fn(&dyn Sink)) {
    let since = thread().clock.get();
    for sink in all() {
        user::contained(|| call(sink));
    }
    // Reported later, a sink's panic would reach that sink, and make the next.
    if thread().clock.get() != since {
        panics::finish_since(since);
    }
}

/// Holds no lock between items, so that a sink can add a sink.
fn all() -> impl Iterator<Item = &'static dyn Sink> {
    let added = || ADDED.read().unwrap_or_else(PoisonError::into_inner);
    let linked = inventory::iter::<LinkedSink>().map(|linked| linked.0);
    linked.chain((0..added().len()).map(move |index| added()[index]))
}
