//! What a report says below its headline, as escaped lines. SARIF messages use the same words.

use std::fmt::{Display, Write};
use std::iter;

use super::fold::fold;
use super::text;
use crate::diagnostic::{Diagnostic, Explanation, Graph, Note};
use crate::frame::Frame;
use crate::location::Location;
use crate::value::{Argument, Missing, Value};

/// A list is cut after this many entries.
const MAX_ENTRIES: usize = 32;
/// Names in one line are cut after this many.
const MAX_NAMES: usize = 8;
/// A part of a report, such as the stack or the notes, is cut after this many lines.
const MAX_PART_LINES: usize = 200;

/// One line, and the place that it is about.
pub(crate) struct Line<'a> {
    pub text: String,
    pub place: Option<&'a Location>,
}

/// Everything but the message, the location and `depends_on`.
pub(super) fn lines(diagnostic: &Diagnostic) -> Vec<Line<'_>> {
    let mut lines = Lines::default();
    lines.reasons(diagnostic);
    lines.part(|lines| lines.frames("", &diagnostic.stack.frames));
    lines.list(&diagnostic.steps, |lines, step| lines.at("step: ", &step.message, &step.location));
    lines.list(&diagnostic.related, |lines, step| {
        lines.at("note: ", &step.message, &step.location);
    });
    // "Depends on" stands for a slice.
    if let Some(graph) = diagnostic.graph.as_ref().filter(|graph| !graph.is_slice()) {
        lines.part(|lines| lines.graph(graph));
    }
    lines.remarks(diagnostic);
    lines.occurrences(diagnostic);
    lines.0
}

/// The label of the failing statement.
pub(crate) fn depends_on(diagnostic: &Diagnostic) -> Option<String> {
    let names = &diagnostic.depends_on;
    (!names.is_empty()).then(|| text::line(&format!("depends on {}", quoted(names))).into_owned())
}

/// `file:line`, and the place in generated code if an origin map led here.
pub(crate) fn place(location: &Location) -> String {
    let short = |location: &Location| format!("{}:{}", text::line(&location.file), location.line);
    match &location.generated {
        Some(generated) => format!("{} (generated: {})", short(location), short(generated)),
        None => short(location),
    }
}

/// The first few of `names`, each between backticks.
fn quoted(names: &[impl Display]) -> String {
    let mut text = String::new();
    for (index, name) in names.iter().take(MAX_NAMES).enumerate() {
        _ = write!(text, "{}`{name}`", if index > 0 { ", " } else { "" });
    }
    if names.len() > MAX_NAMES {
        _ = write!(text, " and {} more", names.len() - MAX_NAMES);
    }
    text
}

#[derive(Default)]
pub(crate) struct Lines<'a>(pub Vec<Line<'a>>);

impl<'a> Lines<'a> {
    /// The chain of causes, and why a guard was false.
    pub fn reasons(&mut self, diagnostic: &'a Diagnostic) {
        self.list(&diagnostic.causes, |lines, cause| lines.say("caused by: ", cause));
        self.part(|lines| {
            for (depth, explanation) in explanations(diagnostic).enumerate() {
                lines.explanation(if depth == 0 { "false: " } else { "because: " }, explanation);
            }
        });
    }

    /// Other failures, recent calls, notes, and why values are missing.
    pub fn remarks(&mut self, diagnostic: &'a Diagnostic) {
        let first = diagnostic.stack.frames.first().map(|frame| &frame.function);
        self.list(&diagnostic.also_failed, |lines, other| {
            lines.say("also failed here; not known to be the cause: ", &other.message);
            lines.frames("  ", &other.frames);
            if let Some(caller) = other.during.as_ref().filter(|name| Some(*name) != first) {
                lines.say("  during ", caller);
            }
        });
        let recent = &diagnostic.recent;
        if !recent.is_empty() {
            self.say("calls just before, oldest first:", "");
        }
        if recent.len() > MAX_ENTRIES {
            self.say("  ", &format!("… {} earlier", recent.len() - MAX_ENTRIES));
        }
        for call in &recent[recent.len().saturating_sub(MAX_ENTRIES)..] {
            let outcome = if call.failed { "failed after" } else { "took" };
            let times = format!("{:.1?} before, {outcome} {:.1?}", call.before, call.duration);
            self.at("  ", &format!("{}: {times}", call.frame), &call.frame.location);
        }
        self.part(|lines| lines.notes(0, &diagnostic.notes));
        self.missing(diagnostic);
    }

    fn occurrences(&mut self, diagnostic: &'a Diagnostic) {
        if let Some(generated) = &diagnostic.location.generated {
            self.at("note: ", "the generated code is here", generated);
        }
        let tests = &diagnostic.tests;
        if !tests.is_empty() {
            self.say(if tests.len() == 1 { "test: " } else { "tests: " }, &quoted(tests));
        }
        let named = |thread: &&String| *thread != "main" && !tests.contains(thread);
        if let Some(thread) = diagnostic.thread.as_ref().filter(named) {
            self.say("thread: ", thread);
        }
        if diagnostic.count > 1 {
            self.say("note: ", &format!("happened {} times; one is shown", diagnostic.count));
        }
        if let Some(reason) = &diagnostic.suppression {
            self.say("suppressed: ", reason);
        }
        if let Some(url) = &diagnostic.rule.help_url {
            self.say("help: see ", url);
        }
    }

    fn explanation(&mut self, label: &str, explanation: &'a Explanation) {
        self.push(label, &format!("`{}`", explanation.clause), explanation.location.as_ref());
        self.list(&explanation.operands, |lines, Argument { name, value }| {
            lines.say("  ", &format!("{name} = {value}"));
        });
        if let Some(help) = &explanation.help {
            self.say("help: ", &text::unwrapped(help));
        }
    }

    fn frames(&mut self, indent: &str, frames: &'a [Frame]) {
        for kept in fold(frames) {
            if let Some(gap) = kept.gap() {
                self.say(indent, &gap);
            }
            let frame = kept.frame;
            self.at(indent, &format!("{} {frame}", frame.link.phrase()), &frame.location);
            if let Some(error) = &frame.error {
                self.say(&format!("{indent}  which returned: "), error);
            }
        }
    }

    fn graph(&mut self, graph: &'a Graph) {
        // A lone node is the failing statement, which the report shows already.
        if graph.nodes.len() < 2 {
            return;
        }
        self.say("", &format!("{}:", graph.description.trim_end_matches('.')));
        let mut number = 0;
        self.list(&graph.nodes, |lines, node| {
            let inputs = graph.edges.iter().filter(|edge| edge.to == number).take(MAX_NAMES);
            let inputs: Vec<_> = inputs
                .map(|edge| format!("{} from {}", edge.label, edge.from.saturating_add(1)))
                .collect();
            number += 1;
            let label = text::unwrapped(&node.label);
            let mut line = format!("{number}. {}", text::cut(&label, 100));
            if !inputs.is_empty() {
                line += &format!(" ({})", inputs.join(", ").replace("  ", " ").trim_start());
            }
            lines.push("  ", &line, node.location.as_ref());
        });
    }

    fn notes(&mut self, depth: usize, notes: &[Note]) {
        let indent = if depth == 0 { "note: ".into() } else { "  ".repeat(depth + 3) };
        for note in notes {
            self.say(&indent, &note.text);
            if depth < MAX_ENTRIES {
                self.notes(depth + 1, &note.children);
            }
        }
    }

    /// Gives each reason once, with all the names that it applies to.
    fn missing(&mut self, diagnostic: &'a Diagnostic) {
        let mut reasons = Vec::<(Missing, Vec<&str>)>::new();
        let mut note = |arguments: &'a [Argument]| {
            for Argument { name, value } in arguments {
                let Value::Missing { why, .. } = *value else { continue };
                let at = reasons.partition_point(|(known, _)| *known < why);
                if reasons.get(at).is_none_or(|(known, _)| *known != why) {
                    reasons.insert(at, (why, Vec::new()));
                }
                let names = &mut reasons[at].1;
                if names.len() < MAX_PART_LINES && !names.contains(&name.as_str()) {
                    names.push(name);
                }
            }
        };
        explanations(diagnostic).for_each(|explanation| note(&explanation.operands));
        diagnostic.stack.frames.iter().for_each(|frame| note(&frame.arguments));
        for other in &diagnostic.also_failed {
            other.frames.iter().for_each(|frame| note(&frame.arguments));
        }
        for (why, names) in reasons {
            let remedy = why.explain(&names[..names.len().min(MAX_NAMES)].join(", "));
            self.say("note: ", &format!("{} not shown: {remedy}", quoted(&names)));
        }
    }

    fn list<T>(&mut self, entries: &'a [T], mut add: impl FnMut(&mut Self, &'a T)) {
        let start = self.0.len();
        for entry in &entries[..entries.len().min(MAX_ENTRIES)] {
            add(self, entry);
        }
        self.end_part(start, entries.len());
    }

    fn part(&mut self, add: impl FnOnce(&mut Self)) {
        let start = self.0.len();
        add(self);
        self.end_part(start, 0);
    }

    /// Cuts the lines from `start` on, and says how many of them and of `entries` are not shown.
    fn end_part(&mut self, start: usize, entries: usize) {
        let limit = start + MAX_PART_LINES;
        if self.0.len() > limit {
            let more = self.0.len() - limit;
            self.0.truncate(limit);
            self.say("", &format!("… and {more} more lines"));
        }
        if entries > MAX_ENTRIES {
            self.say("", &format!("… and {} more", entries - MAX_ENTRIES));
        }
    }

    fn say(&mut self, label: &str, text: &str) {
        self.push(label, text, None);
    }

    fn at(&mut self, label: &str, text: &str, place: &'a Location) {
        self.push(label, text, Some(place));
    }

    fn push(&mut self, label: &str, text: &str, place: Option<&'a Location>) {
        let place = place.filter(|place| !place.file.is_empty());
        self.0.push(Line { text: [label, &text::line(text)].concat(), place });
    }
}

/// The failed clause, then those inside named guards.
pub(crate) fn explanations(diagnostic: &Diagnostic) -> impl Iterator<Item = &Explanation> {
    iter::successors(diagnostic.explanation.as_ref(), |outer| outer.inner.as_deref())
}
