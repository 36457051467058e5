//! The source of a finding, with its statement marked and its slice shaded.

use std::collections::BTreeMap;
use std::ops::Range;

use diagnose::{Diagnostic, Location};

use super::syntax::{Colour, Highlighter};

/// Lines this close to a marked or shaded one stay in sight.
const CONTEXT: usize = 3;
/// Fewer lines are not worth folding.
const MIN_FOLDED: usize = 4;
const MAX_LINES: usize = 400;
/// A longer line, as of minified or generated code, is cut to this many characters.
const MAX_COLUMNS: usize = 400;

pub struct Listing<'a> {
    pub blocks: Vec<Block<'a>>,
    /// Whether any line is shaded.
    pub has_slice: bool,
}

/// Lines that are all in sight, or all folded.
pub struct Block<'a> {
    pub folded: bool,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub number: u32,
    pub failing: bool,
    pub in_slice: bool,
    /// Whether the failing statement has no later line here.
    pub ends_failure: bool,
    /// Whether the line before is missing.
    pub after_gap: bool,
    /// The text before, in and after the mark.
    pub parts: [Vec<(Colour, &'a str)>; 3],
}

impl<'a> Listing<'a> {
    /// `None` unless the finding holds the line at which it failed.
    pub fn new(diagnostic: &'a Diagnostic) -> Option<Self> {
        let place = &diagnostic.location;
        let nodes =
            diagnostic.graph.iter().filter(|it| it.is_slice()).flat_map(|graph| &graph.nodes);
        let slice = nodes.filter_map(|node| node.location.as_ref());
        let slice: Vec<_> = slice.filter(|it| it.file == place.file).collect();

        // A guard stands above its function, and a long function is cut.
        let snippets =
            slice.iter().map(|it| &it.snippet).chain([&diagnostic.source, &place.snippet]);
        let texts: BTreeMap<_, _> = snippets
            .flatten()
            .flat_map(|it| (it.line..=u32::MAX).zip(it.text.split('\n')))
            .collect();
        texts.get(&place.line)?;
        let skipped = texts.range(..place.line).count().saturating_sub(MAX_LINES / 2);

        let mut highlighter = Highlighter::for_file(&place.file);
        let mut lines: Vec<Line<'_>> = Vec::new();
        for (number, text) in texts.into_iter().skip(skipped).take(MAX_LINES) {
            let after_gap = lines.last().is_some_and(|last| last.number + 1 != number);
            if after_gap {
                highlighter = Highlighter::for_file(&place.file);
            }
            let failing = covers(place, number);
            let mark = if failing { marked(place, number, text) } else { 0..0 };
            lines.push(Line {
                number,
                failing,
                in_slice: !failing && slice.iter().any(|it| covers(it, number)),
                ends_failure: false,
                after_gap,
                parts: parts(text, mark, &highlighter.line(text)),
            });
        }
        lines.iter_mut().rfind(|line| line.failing)?.ends_failure = true;
        Some(Self { has_slice: lines.iter().any(|line| line.in_slice), blocks: fold(lines) })
    }
}

fn covers(place: &Location, line: u32) -> bool {
    (place.line..=place.last_line().max(place.line)).contains(&line)
}

/// The bytes of line `number` that `place` takes: all but the indent, where it has no columns.
fn marked(place: &Location, number: u32, text: &str) -> Range<usize> {
    let column = |column: u32| advance(text, 0, column.saturating_sub(1) as usize);
    let start = match place.column {
        Some(start) if number == place.line => column(start),
        _ => text.len() - text.trim_start().len(),
    };
    let end = match place.end {
        Some((line, end)) if line == number => column(end),
        _ => text.trim_end().len(),
    };
    start..end.max(start)
}

/// Splits a line at the mark, and cuts a long one so that the mark's start stays.
fn parts<'a>(
    text: &'a str,
    mark: Range<usize>,
    colours: &[(Colour, Range<usize>)],
) -> [Vec<(Colour, &'a str)>; 3] {
    let hidden = match text[..mark.start].chars().count() {
        before if before < MAX_COLUMNS - 40 => 0,
        before => before - 40,
    };
    let start = advance(text, 0, hidden);
    let end = advance(text, start, MAX_COLUMNS);
    let mark_end = mark.end.min(end);
    let mut parts = [start..mark.start, mark.start..mark_end, mark_end..end].map(|part| {
        let clipped = colours.iter().filter_map(|(colour, span)| {
            let span = span.start.max(part.start)..span.end.min(part.end);
            (!span.is_empty()).then(|| (*colour, &text[span]))
        });
        clipped.collect::<Vec<_>>()
    });
    parts[0].splice(..0, (start > 0).then_some((Colour::Comment, "…")));
    parts[2].extend((end < text.len()).then_some((Colour::Comment, "…")));
    parts
}

/// The offset `characters` after `from`, or the end.
fn advance(text: &str, from: usize, characters: usize) -> usize {
    text[from..].char_indices().nth(characters).map_or(text.len(), |(at, _)| from + at)
}

fn fold(lines: Vec<Line<'_>>) -> Vec<Block<'_>> {
    let is_far = |index: usize| {
        let near = &lines[index.saturating_sub(CONTEXT)..lines.len().min(index + CONTEXT + 1)];
        index > 0 && !near.iter().any(|line| line.failing || line.in_slice)
    };
    let far: Vec<_> = (0..lines.len()).map(is_far).collect();
    let mut lines = lines.into_iter();
    let blocks = far.chunk_by(|a, b| a == b).map(|run| Block {
        folded: run[0] && run.len() >= MIN_FOLDED,
        lines: lines.by_ref().take(run.len()).collect(),
    });
    blocks.collect()
}
