//! The stacks, code flows and graph of a result.

use std::ops::Range;

use super::json::Json;
use super::message;
use super::places::Places;
use super::result::logical;
use crate::diagnostic::{Diagnostic, Graph};
use crate::frame::{Frame, Link};
use crate::location::Location;
use crate::terminal::fold::fold;
use crate::terminal::text;
use crate::value::Value;

/// With at most 64 frames in each of two flows, this keeps a result within GitHub's 1,000 steps.
const MAX_STEPS: usize = 400;
const MAX_EDGES: usize = 2_000;
const MAX_OTHER_STACKS: usize = 8;

/// A frame, and where its `location` stands in the output, to be copied into flows.
type Written = (Link, Range<usize>);

/// Writes the members `stacks`, `codeFlows` and `graphs`, where they have content.
#[inline]
pub(super) fn write<'a>(out: &mut Json, places: &mut Places<'a>, finding: &'a Diagnostic) {
    let mut frames = Vec::new();
    list(out, r#""stacks":["#, |out| {
        frames = stack(out, places, "The calls, newest first.", &finding.stack.frames);
        for (number, other) in (1..).zip(finding.also_failed.iter().take(MAX_OTHER_STACKS)) {
            let title =
                format!("Also failed ({number}); not known to be the cause: {}", other.message);
            stack(out, places, &title, &other.frames);
        }
    });
    list(out, r#""codeFlows":["#, |out| {
        let path = frames.iter().filter(|(link, _)| *link == Link::Failed);
        let length = path.clone().count();
        flow(out, "The path of the failure, from where it began.", |out| {
            for (index, (_, location)) in path.enumerate() {
                out.raw("{").repeat(location.clone()).raw(",");
                if index > 0 {
                    out.raw(r#""kinds":["return"],"#);
                }
                out.number(r#""nestingLevel":"#, length - index).close("},");
            }
        });
        let steps = finding.steps.iter().map(|step| (&step.message, &step.location));
        flow(out, "The steps, in order.", |out| labelled_steps(out, places, steps));
        // GitHub shows no stacks, so what the path lacks needs a flow of its own.
        if length < frames.len() {
            flow(out, "The calls, oldest first.", |out| {
                for (depth, (_, location)) in (1..).zip(frames.iter().rev()) {
                    out.raw("{").repeat(location.clone()).raw(",");
                    out.number(r#""nestingLevel":"#, depth).close("},");
                }
            });
        }
        if let Some(Graph { description, nodes, .. }) = &finding.graph {
            let steps =
                nodes.iter().filter_map(|node| Some((&node.label, node.location.as_ref()?)));
            flow(out, description, |out| labelled_steps(out, places, steps));
        }
    });
    if let Some(graph) = finding.graph.as_ref().filter(|graph| !graph.nodes.is_empty()) {
        write_graph(out, places, graph);
    }
}

/// Writes an array, and takes its `opening` back if it stays empty.
fn list(out: &mut Json, opening: &str, items: impl FnOnce(&mut Json)) -> bool {
    let before = out.len();
    let start = out.raw(opening).len();
    items(out);
    if out.len() == start {
        out.text.truncate(before);
        return false;
    }
    out.close("],");
    true
}

fn flow(out: &mut Json, title: &str, steps: impl FnOnce(&mut Json)) {
    if list(out, r#"{"threadFlows":[{"locations":["#, steps) {
        out.close("}],").message(r#""message":"#, title).close("},");
    }
}

fn labelled_steps<'a>(
    out: &mut Json,
    places: &mut Places<'a>,
    steps: impl Iterator<Item = (&'a String, &'a Location)>,
) {
    let mut steps = steps.filter(|(_, location)| !location.file.is_empty()).enumerate();
    while let Some((index, (label, location))) = steps.next() {
        places.physical(out.raw(r#"{"location":{"#), location);
        let left_out = if index + 1 == MAX_STEPS { steps.by_ref().count() } else { 0 };
        match (label.as_str(), left_out) {
            ("", 0) => out.message(r#""message":"#, "here"),
            (_, 0) => out.message(r#""message":"#, label),
            _ => {
                out.message(r#""message":"#, &format!("{label} ({left_out} later steps left out)"))
            }
        };
        out.close("}},");
    }
}

#[inline]
fn stack<'a>(
    out: &mut Json,
    places: &mut Places<'a>,
    title: &str,
    frames: &'a [Frame],
) -> Vec<Written> {
    if frames.is_empty() {
        return Vec::new();
    }
    out.raw("{").message(r#""message":"#, title).raw(r#""frames":["#);
    let written = fold(frames).into_iter().map(|kept| {
        let (frame, start) = (kept.frame, out.raw("{").len());
        places.physical(out.raw(r#""location":{"#), &frame.location);
        logical(out, Some(frame));
        message::call(out.raw(r#""message":{"text":""#), frame);
        if let Some(error) = &frame.error {
            out.raw(", which returned: ").words_within(error, message::MAX_BYTES);
        }
        if let Some(gap) = kept.gap() {
            out.raw(", after ").raw(gap.trim_start_matches("… "));
        }
        let end = out.raw(r#""}}"#).len();
        out.raw(",");
        list(out, r#""parameters":["#, |out| {
            for argument in &frame.arguments {
                out.raw("\"").data(&argument.name).raw(": ");
                match &argument.value {
                    Value::Shown(shown) => out.data(&text::cut(shown, 2_000)),
                    other => out.data(&other.to_string()),
                };
                out.raw("\",");
            }
        });
        out.close("},");
        (frame.link, start..end)
    });
    let written = written.collect();
    out.close("]},");
    written
}

#[inline]
fn write_graph<'a>(out: &mut Json, places: &mut Places<'a>, graph: &'a Graph) {
    let id = |out: &mut Json, key: &str, index: usize| {
        out.raw(key).digits(index);
        out.raw("\",");
    };
    let nodes = &graph.nodes[..graph.nodes.len().min(MAX_STEPS)];
    out.raw(r#""graphs":[{"#).message(r#""description":"#, &graph.description);
    list(out, r#""nodes":["#, |out| {
        for (index, node) in nodes.iter().enumerate() {
            id(out, r#"{"id":"n"#, index);
            if let Some(location) = node.location.as_ref().filter(|at| !at.file.is_empty()) {
                places.physical(out.raw(r#""location":{"#), location);
                out.close("},");
            }
            out.message(r#""label":"#, &node.label).close("},");
        }
    });
    list(out, r#""edges":["#, |out| {
        let edges = graph.edges.iter().filter(|edge| edge.from.max(edge.to) < nodes.len());
        for (index, edge) in edges.take(MAX_EDGES).enumerate() {
            id(out, r#"{"id":"e"#, index);
            id(out, r#""sourceNodeId":"n"#, edge.from);
            id(out, r#""targetNodeId":"n"#, edge.to);
            out.message(r#""label":"#, &edge.label).close("},");
        }
    });
    out.close("}],");
}
