//! Places what happens in the code of a doc test at that doc test.
//!
//! Rustdoc compiles an example from a temporary file or, before edition 2024, under the name of the
//! documented file but with lines that count from the example's start. Neither place is real.

use std::path::Path;

use diagnose::{Diagnostic, Location, Note, Sources};

/// Rustdoc puts at most so many lines before an example.
const PREAMBLE: u32 = 5;

/// `diagnostic` has the paths that the compiler saw, and first the test that its values are from.
pub fn relocate(diagnostic: &mut Diagnostic, sources: &mut Sources) {
    let test = diagnostic.tests.first().and_then(|name| DocTest::named(name, sources));
    let is_own =
        |at: &Location| is_bundle(&at.file) || test.as_ref().is_some_and(|it| it.holds(at));
    if is_own(&diagnostic.location) {
        let Diagnostic { location, anchor, notes, source, graph, .. } = diagnostic;
        if location.seal.is_none() {
            let within = match anchor.split_once('#') {
                Some((_, content)) if is_bundle(&location.file) => content.to_owned(),
                _ => location.line.to_string(),
            };
            *anchor = format!("{}#{within}", test.as_ref().map_or("doc test", |it| &it.item));
        }
        (*source, *graph) = (None, None);
        notes.push(Note::new("it happened in a doc test's own code; rustdoc does not say where"));
    }
    // Rustdoc names only the doc tests that fail.
    let start = test.as_ref().map_or(Location::new("Cargo.toml", 1), |it| it.start.clone());
    diagnostic.for_each_location(|location| {
        if is_own(location) {
            location.clone_from(&start);
        }
    });
}

struct DocTest {
    /// Its name without the line.
    item: String,
    start: Location,
    lines: u32,
}

impl DocTest {
    /// Reads `src/lib.rs - parse (line 13)`, or `src/lib.rs - (line 1)` for a crate's own docs.
    fn named(name: &str, sources: &mut Sources) -> Option<Self> {
        let (item, line) = name.strip_suffix(')')?.rsplit_once(" (line ")?;
        let (file, line) = (item.rsplit_once(" -")?.0, line.parse::<u32>().ok()?);
        let text = (line.saturating_add(1)..u32::MAX).map_while(|at| sources.lines(file, at, at));
        let lines = text.take_while(|line| !line.text.contains("```")).count() as u32;
        Some(Self { item: item.to_owned(), start: Location::new(file, line), lines })
    }

    /// Annotated code of the library has its snippet.
    fn holds(&self, at: &Location) -> bool {
        at.file == self.start.file && at.snippet.is_none() && at.line <= self.lines + PREAMBLE
    }
}

fn is_bundle(file: &str) -> bool {
    let name = Path::new(file).file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with("doctest_bundle_"))
}
