//! Findings as `tracing` events.

use std::cell::Cell;

use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, Level, Span, dispatcher};

use super::TARGET;
use super::entry::{Entry, Severity};
use super::facade::Facade;

pub(crate) static FACADE: Facade = Facade::new(write);

thread_local! {
    /// The finding began outside any span, whichever the thread has entered since.
    static IS_ROOT: Cell<bool> = const { Cell::new(false) };
}

fn write(entry: &Entry<'_>) {
    // An event's level and the kind of its parent are fixed where it is written.
    macro_rules! write_event {
        ($level:expr $(, parent: $parent:expr)?) => {{
            let attributes = entry.attributes();
            tracing::event!(
                name: "exception",
                target: TARGET,
                $(parent: $parent,)?
                $level,
                {
                    "exception.type" = attributes.rule,
                    exception.message = attributes.message.as_deref(),
                    code.function.name = attributes.function,
                    code.file.path = attributes.file,
                    code.line.number = attributes.line,
                    code.column.number = attributes.column,
                    thread.name = attributes.thread,
                    diagnose.call = attributes.call,
                    diagnose.fingerprint = attributes.fingerprint,
                    diagnose.count = attributes.count,
                    diagnose.suppression = attributes.suppression,
                    exception.stacktrace = entry.report().map(tracing::field::display),
                },
                "{}",
                entry.headline()
            )
        }};
    }
    match (entry.severity(), IS_ROOT.get() || entry.is_repeats) {
        (Severity::Error, false) => write_event!(Level::ERROR),
        (Severity::Warn, false) => write_event!(Level::WARN),
        (Severity::Info, false) => write_event!(Level::INFO),
        (Severity::Error, true) => write_event!(Level::ERROR, parent: None),
        (Severity::Warn, true) => write_event!(Level::WARN, parent: None),
        (Severity::Info, true) => write_event!(Level::INFO, parent: None),
    }
}

/// The subscriber and the span of the running code.
pub(super) struct Scope {
    subscriber: Dispatch,
    span: Span,
}

impl Scope {
    pub fn current() -> Self {
        Self { subscriber: dispatcher::get_default(Dispatch::clone), span: Span::current() }
    }

    pub fn enter(self, work: impl FnOnce()) {
        // To set even this subscriber would end the fallback of the program's events to `log`.
        if self.subscriber.is::<NoSubscriber>() {
            return work();
        }
        let outer = IS_ROOT.replace(self.span.is_none());
        dispatcher::with_default(&self.subscriber, || { self.span }.in_scope(work));
        IS_ROOT.set(outer);
    }
}
