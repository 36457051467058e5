//! The lines of source at the head of a report.

use annotate_snippets::{Annotation, AnnotationKind, Snippet};

use super::text;
use crate::diagnostic::Diagnostic;

/// A longer excerpt, as of minified or generated code, explains nothing.
const MAX_BYTES: usize = 16 << 10;

/// The source of the finding with its stretch underlined, or the whole line if it has no column.
pub(super) fn marked(
    diagnostic: &Diagnostic,
    label: Option<String>,
) -> Option<Snippet<'static, Annotation<'static>>> {
    let location = &diagnostic.location;
    let snippet = location.snippet.as_ref().or(diagnostic.source.as_ref())?;
    let skipped = location.line.checked_sub(snippet.line)? as usize;
    let wanted = location.last_line().saturating_sub(location.line) as usize + 1;
    let (mut lines, mut bytes) = (Vec::new(), 0);
    for line in snippet.text.lines().skip(skipped).take(wanted) {
        bytes += line.len() + 1;
        if bytes > MAX_BYTES {
            return None;
        }
        lines.push(line.chars().map(harmless).collect::<String>());
    }
    let (first, last, source) = (lines.first()?, lines.last()?, lines.join("\n"));

    let indent = first.len() - first.trim_start().len();
    let start = location.column.map_or(indent, |column| offset(first, column));
    let end = match (location.end, location.column) {
        (Some((_, column)), _) if lines.len() == wanted => offset(last, column),
        (None, Some(column)) => offset(last, column.saturating_add(1)),
        _ => last.trim_end().len(),
    };
    let span = start..start.max(source.len() - last.len() + end);
    let mark = AnnotationKind::Primary.span(span).label(label);
    Some(Snippet::source(source).line_start(location.line as usize).annotation(mark))
}

/// One character replaces one, so that columns stay right.
fn harmless(character: char) -> char {
    if character != '\t' && text::is_unsafe(character) { '\u{fffd}' } else { character }
}

fn offset(line: &str, column: u32) -> usize {
    line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(at, _)| at)
}
