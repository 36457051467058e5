//! Findings as text, in the style of rustc.

pub(crate) mod details;
mod excerpt;
pub(crate) mod fold;
pub(crate) mod text;

use std::io::{self, Write};

use annotate_snippets::{self as snippets, Group, Origin, Renderer};
use anstream::{AutoStream, ColorChoice};

use crate::diagnostic::{Diagnostic, Level};
use crate::stderr::with_stderr;
use details::Line;
pub use text::escape;

/// Places stand in one column, to the right of all lines that are at most this long.
const MAX_ALIGNED: usize = 88;

/// The report of a finding, without colour and without a last line end.
///
/// ```
/// use diagnose::{Diagnostic, Location, Rule, terminal};
///
/// let finding = Diagnostic::new(Rule::PANIC, "out of range", Location::new("src/lib.rs", 7));
/// assert_eq!(terminal::render(&finding), "error[panic]: out of range\n--> src/lib.rs:7");
/// ```
pub fn render(diagnostic: &Diagnostic) -> String {
    draw(diagnostic, &Renderer::plain())
}

/// Writes the report to standard error in one piece, in colour on a terminal. Failures to write
/// are ignored.
pub fn print(diagnostic: &Diagnostic) {
    let (renderer, choice) = match AutoStream::choice(&io::stderr()) {
        // Plain text passes through: a stream that strips colours would split the write.
        ColorChoice::Never => (Renderer::plain(), ColorChoice::AlwaysAnsi),
        choice => (Renderer::styled(), choice),
    };
    let report = draw(diagnostic, &renderer) + "\n\n";
    let _ = with_stderr(|out| AutoStream::new(out, choice).write_all(report.as_bytes()));
}

fn draw(diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = match diagnostic.level {
        Level::Error => snippets::Level::ERROR,
        Level::Warning => snippets::Level::WARNING,
        Level::Note => snippets::Level::NOTE,
        Level::None => snippets::Level::INFO,
    };
    let message = text::paragraph(&diagnostic.message);
    let title = level.primary_title(&message);
    let mut group = Group::with_title(title.id(text::line(&diagnostic.rule.id)));

    let (location, label) = (&diagnostic.location, details::depends_on(diagnostic));
    if !location.file.is_empty() {
        let origin = Origin::path(text::line(&location.file)).line(location.line as usize);
        group = group.element(match location.column {
            Some(column) => origin.char_column(column as usize),
            None => origin,
        });
    }
    let mut lines = details::lines(diagnostic);
    let excerpt = excerpt::marked(diagnostic, label.clone()).filter(|_| !location.file.is_empty());
    // An excerpt with a path would make up a column where none is known. One without gets an
    // empty heading, two lines below the origin, which is taken out again.
    let heading = excerpt.as_ref().map(|_| message.split('\n').count() + 2);
    match excerpt {
        Some(excerpt) => group = group.element(excerpt),
        None => label.into_iter().for_each(|text| lines.insert(0, Line { text, place: None })),
    }
    let unnamed = snippets::Level::NOTE.no_name();
    let group = group.elements(align(lines).map(|line| unnamed.clone().message(line)));
    let report = renderer.render(&[group]);
    let mut kept: Vec<_> = report.split('\n').collect();
    if let Some(heading) = heading.filter(|heading| *heading < kept.len()) {
        kept.remove(heading);
    }
    kept.join("\n")
}

fn align(lines: Vec<Line<'_>>) -> impl Iterator<Item = String> {
    let placed = lines.iter().filter(|line| line.place.is_some());
    let widths = placed.map(|line| line.text.chars().count());
    let width = widths.filter(|width| *width <= MAX_ALIGNED).max().unwrap_or(0);
    lines.into_iter().map(move |Line { text, place }| match place {
        Some(place) => format!("{text:width$}    {}", details::place(place)),
        None => text,
    })
}
