//! The one way from a finding to whoever receives it.

use std::cell::Cell;
use std::sync::OnceLock;

use super::{Collector, Diagnostic, Note, duplicate_of, scrub, sink};
use crate::value::redact::Redaction;
use crate::value::user;

static OUTPUT: OnceLock<fn(&Diagnostic)> = OnceLock::new();

/// Who is being handed a finding on this thread.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Receiver {
    Nobody,
    Output,
    Sinks,
}

thread_local! {
    static RECEIVER: Cell<Receiver> = const { Cell::new(Receiver::Nobody) };
}

/// Hides the secrets of `finding`, and hands it to this thread's innermost collector, or else to
/// the installed output and the sinks.
pub(crate) fn submit(mut finding: Diagnostic) {
    if !crate::failure::fork::enlist() {
        return;
    }
    let (_errno, collector) = (crate::errno::keep(), Collector::current());
    prepare(&mut finding, collector.as_ref());
    deliver(finding, collector);
}

/// Everything that must happen to a finding before anyone sees it.
pub(super) fn prepare(finding: &mut Diagnostic, collector: Option<&Collector>) {
    if finding.recent.is_empty() {
        finding.recent = crate::recorder::recent::calls_just_before();
    }
    super::remap::remap(finding);
    if let Some(duplicate) = duplicate_of(&finding.rule.id) {
        finding.notes.push(Note::new(duplicate.to_string()));
    }
    let redaction = collector.and_then(Collector::own_redaction);
    scrub(finding, &redaction.unwrap_or_else(Redaction::current));
}

/// Hands on a finding whose secrets are hidden.
pub(super) fn deliver(finding: Diagnostic, collector: Option<Collector>) {
    if let Some(collector) = collector {
        return collector.keep(finding);
    }
    // What a sink reports reaches the output, but no sink: that would never end.
    let outer = RECEIVER.get();
    if outer != Receiver::Output
        && let Some(output) = OUTPUT.get()
    {
        RECEIVER.set(Receiver::Output);
        user::contained(|| output(&finding));
    }
    RECEIVER.set(outer);
    for_sinks(|| sink::each(|sink| sink.receive(&finding)));
}

/// Runs `work`, which calls the sinks, unless this thread is already handing something on.
pub(super) fn for_sinks(work: impl FnOnce()) {
    if RECEIVER.get() == Receiver::Nobody {
        RECEIVER.set(Receiver::Sinks);
        work();
        RECEIVER.set(Receiver::Nobody);
    }
}

/// Names the function that prints and records findings. Only the first call counts.
pub(crate) fn set_output(output: fn(&Diagnostic)) {
    OUTPUT.get_or_init(|| output);
}

/// Whether a finding on this thread would reach anyone.
pub(super) fn is_heard() -> bool {
    OUTPUT.get().is_some() || super::collecting() || sink::any()
}
