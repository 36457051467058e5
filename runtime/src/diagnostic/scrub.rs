//! Hides the secrets of a finding.

use super::{Diagnostic, Explanation, Graph, Note, Rule, Step};
use crate::failure::AlsoFailed;
use crate::value::Value;
use crate::value::redact::{Redaction, Scrubber};

/// Hides secrets in every text of `finding`, and then cuts long ones.
pub(crate) fn scrub(finding: &mut Diagnostic, redaction: &Redaction) {
    // Every field is named, so that a new one cannot be forgotten.
    let Diagnostic {
        rule,
        message,
        causes,
        location,
        source,
        stack,
        steps,
        related,
        also_failed,
        explanation,
        graph,
        notes,
        recent,
        thread,
        suppression,
        level: _,
        anchor: _,
        depends_on: _,
        tests: _,
        count: _,
    } = finding;
    let mut scrubber = Scrubber::new(redaction);
    if explanation.is_some() || rule.id == Rule::GUARD_VIOLATED.id {
        scrubber.text_or_code(message);
    } else {
        scrubber.text(message);
    }
    causes.iter_mut().chain(thread).chain(suppression).for_each(|text| scrubber.text(text));
    if let Some(source) = source {
        scrubber.snippet(&location.file, source);
    }
    scrubber.location(location);
    for frame in stack.frames.iter_mut().chain(recent.iter_mut().map(|call| &mut call.frame)) {
        frame.hand_to(&mut scrubber);
    }
    for Step { message, location } in steps.iter_mut().chain(related) {
        scrubber.text(message);
        scrubber.location(location);
    }
    for AlsoFailed { message, frames, during: _ } in also_failed {
        scrubber.text(message);
        frames.iter_mut().for_each(|frame| frame.hand_to(&mut scrubber));
    }
    hand_explanation(explanation.as_mut(), &mut scrubber);
    if let Some(graph) = graph {
        hand_graph(graph, &mut scrubber);
    }
    let mut notes: Vec<_> = notes.iter_mut().collect();
    while let Some(Note { text, children }) = notes.pop() {
        scrubber.text(text);
        notes.extend(children);
    }
    scrubber.finish();
}

/// Hides the secrets of an explanation that is not part of a finding.
pub(crate) fn hide_secrets_of(explanation: &mut Explanation) {
    let redaction = Redaction::current();
    let mut scrubber = Scrubber::new(&redaction);
    hand_explanation(Some(explanation), &mut scrubber);
    scrubber.finish();
}

fn hand_explanation<'a>(mut next: Option<&'a mut Explanation>, scrubber: &mut Scrubber<'a>) {
    while let Some(Explanation { clause, operands, help, location, inner }) = next {
        scrubber.code(clause);
        if operands.iter().any(|operand| scrubber.hides(operand)) {
            inner.iter_mut().for_each(|inner| inner.conceal(&Value::Redacted));
        }
        scrubber.arguments(operands);
        help.iter_mut().for_each(|help| scrubber.text(help));
        location.iter_mut().for_each(|location| scrubber.location(location));
        next = inner.as_deref_mut();
    }
}

fn hand_graph<'a>(graph: &'a mut Graph, scrubber: &mut Scrubber<'a>) {
    scrubber.text(&mut graph.description);
    for node in &mut graph.nodes {
        scrubber.text_or_code(&mut node.label);
        node.location.iter_mut().for_each(|location| scrubber.location(location));
    }
    graph.edges.iter_mut().for_each(|edge| scrubber.text(&mut edge.label));
}
