//! Findings that the program makes itself.

use std::fmt::Display;
use std::{panic, thread};

use super::submit::is_heard;
use super::{Diagnostic, Graph, Level, Note, Rule, Step, Verbosity, emitter, submit};
use crate::failure;
use crate::frame::Stack;
use crate::location::Location;
use crate::table::content_hash;

/// Begins an anchor that was made from a key, and not from a place.
const KEYED: &str = "key ";

/// A finding in the making. While nobody would receive it, it is empty and formats nothing.
///
/// ```
/// use diagnose::Location;
///
/// diagnose::rule! {
///     /// An order asks for a negative quantity.
///     NEGATIVE_QUANTITY(quantity: i64) { level: warning, message: "the quantity is {quantity}" }
/// }
/// let findings = diagnose::collect(|| {
///     NEGATIVE_QUANTITY.finding(-3).at(Location::new("orders.csv", 17)).emit();
/// });
/// assert_eq!(findings.assert_fired(NEGATIVE_QUANTITY).message, "the quantity is -3");
/// ```
#[derive(Debug)]
#[must_use = "a finding is reported by `.emit()`"]
pub struct Draft(Option<Box<Diagnostic>>);

impl Rule {
    /// Begins a finding of this rule with any message, located at the caller.
    #[track_caller]
    pub fn finding(&self, message: impl Display) -> Draft {
        let place = panic::Location::caller();
        Draft(is_heard().then(|| {
            let emitter = emitter::describe(place);
            let suppression = emitter.suppression();
            let finding = Diagnostic::new(self.clone(), message.to_string(), emitter.location);
            Box::new(Diagnostic { anchor: emitter.anchor, suppression, ..finding })
        }))
    }
}

impl Draft {
    /// Locates it in any file, such as at a row of a data file.
    pub fn at(self, location: Location) -> Self {
        self.with(|finding| {
            finding.location = location;
            if !finding.anchor.starts_with(KEYED) {
                finding.anchor.clear();
            }
        })
    }

    /// Gives it another level than its rule's.
    pub fn level(self, level: Level) -> Self {
        self.with(|finding| finding.level = level)
    }

    /// Names what it is about, such as an order's number. Findings of one rule with one key are
    /// counted as one result, and a baseline knows them wherever they move. Only a hash is kept.
    pub fn key(self, key: impl Display) -> Self {
        self.with(|finding| {
            finding.anchor = format!("{KEYED}{:016x}", content_hash(&key.to_string()))
        })
    }

    /// Adds the next step of the flow that leads to it.
    pub fn step(self, location: Location, message: impl Display) -> Self {
        self.with(|finding| finding.steps.push(Step { message: message.to_string(), location }))
    }

    /// Adds another place that matters, such as an earlier definition.
    pub fn related(self, location: Location, message: impl Display) -> Self {
        self.with(|finding| finding.related.push(Step { message: message.to_string(), location }))
    }

    /// Adds a remark, unless the verbosity is quiet.
    pub fn note(self, text: impl Display) -> Self {
        self.with(|finding| {
            if Verbosity::here() > Verbosity::Quiet {
                finding.notes.push(Note::new(text.to_string()));
            }
        })
    }

    /// Adds calls, such as those of `Stack::capture`.
    pub fn stack(self, stack: Stack) -> Self {
        self.with(|finding| finding.stack = stack)
    }

    /// Adds a graph. Edges to nodes that it lacks are left out.
    pub fn graph(self, mut graph: Graph) -> Self {
        graph.edges.retain(|edge| edge.from.max(edge.to) < graph.nodes.len());
        self.with(|finding| finding.graph = Some(graph))
    }

    /// Marks it as known and accepted. It stays in the report, and fails nothing.
    pub fn suppress(self, reason: impl Display) -> Self {
        self.with(|finding| finding.suppression = Some(reason.to_string()))
    }

    /// Reports it, as [`Diagnostic::emit`] does.
    pub fn emit(self) {
        if let Some(finding) = self.0 {
            finding.emit();
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Diagnostic)) -> Self {
        if let Some(finding) = &mut self.0 {
            change(finding);
        }
        self
    }
}

impl Diagnostic {
    /// Hides its secrets and reports it: to this thread's collector, or else to the terminal, the
    /// records and the sinks. It does nothing in a program that has none of these.
    pub fn emit(mut self) {
        if !is_heard() || !Verbosity::here().shows(self.level) {
            return;
        }
        if self.anchor.is_empty() {
            self.anchor = format!("{:016x}", content_hash(&self.location.to_string()));
        }
        self.thread = self.thread.or_else(|| thread::current().name().map(str::to_owned));
        // A panic that was caught earlier is reported first.
        failure::settle();
        submit(self);
    }
}
