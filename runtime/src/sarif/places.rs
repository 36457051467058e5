//! Paths as URIs, and locations as regions.

use std::collections::HashMap;
use std::fmt::Write;

use super::json::Json;
use crate::location::{Location, Snippet};

/// What each `uriBaseId` stands for. The checkout's own path would differ between machines.
pub(super) const BASES: &str = concat!(
    r#""originalUriBaseIds":{"#,
    r#""%SRCROOT%":{"description":{"text":"The root of the repository."}},"#,
    r#""EXTERNAL":{"description":{"text":"The sources of Rust and of dependencies."}},"#,
    r#""FILESYSTEM":{"uri":"file:///"}},"#,
);

/// Longer source text is left out.
const MAX_SNIPPET_BYTES: usize = 2_000;
const TYPICAL_FILES: usize = 16;

/// Writes locations. Each path is converted once.
pub(super) struct Places<'a> {
    base: &'a str,
    known: HashMap<&'a str, usize>,
    files: Vec<File<'a>>,
    latest: usize,
}

struct File<'a> {
    path: &'a str,
    in_repository: bool,
    /// A `physicalLocation` as far as its region's first key.
    opening: String,
}

impl<'a> Places<'a> {
    pub fn new(base: &'a str) -> Self {
        Self {
            base,
            known: HashMap::with_capacity(TYPICAL_FILES),
            files: Vec::with_capacity(TYPICAL_FILES),
            latest: 0,
        }
    }

    #[inline]
    pub fn is_in_repository(&mut self, location: &'a Location) -> bool {
        !location.file.is_empty() && self.file(&location.file).in_repository
    }

    /// Writes the member `physicalLocation`.
    #[inline]
    pub fn physical(&mut self, out: &mut Json, location: &'a Location) {
        self.open(out, location);
        out.close("}},");
    }

    /// Writes the member `physicalLocation` with its source: `function` if that is short enough.
    #[inline]
    pub fn with_source(&mut self, out: &mut Json, at: &'a Location, function: Option<&Snippet>) {
        self.open(out, at);
        let fits = |snippet: &&Snippet| (1..=MAX_SNIPPET_BYTES).contains(&snippet.text.len());
        let with_end = |snippet| (snippet, last_line(snippet));
        let around = |(snippet, last): &(&Snippet, u32)| {
            (1..=at.line).contains(&snippet.line) && at.last_line().max(at.line) <= *last
        };
        let is_part_of_lines = at.column > Some(1) || end(at).is_some();
        let snippets = [function, at.snippet.as_ref()].into_iter().flatten();
        match snippets.filter(fits).map(with_end).find(around) {
            // A context must be larger than its region.
            Some((snippet, last))
                if is_part_of_lines || (snippet.line, last) != (at.line, at.last_line()) =>
            {
                out.close(r#"},"contextRegion":{"#).number(r#""startLine":"#, snippet.line);
                out.number(r#""endLine":"#, last).string(r#""snippet":{"text":"#, &snippet.text);
                out.close("}}},");
            }
            Some((snippet, _)) => {
                _ = out.string(r#""snippet":{"text":"#, &snippet.text).close("}}},")
            }
            None => _ = out.close("}},"),
        }
    }

    #[inline]
    fn open(&mut self, out: &mut Json, location: &'a Location) {
        out.number(&self.file(&location.file).opening, location.line.max(1));
        if let Some(column) = location.column.filter(|column| *column > 0) {
            out.number(r#""startColumn":"#, column);
        }
        if let Some(end) = end(location) {
            out.number(r#""endLine":"#, end.0).number(r#""endColumn":"#, end.1.max(1));
        }
    }

    #[inline]
    fn file(&mut self, path: &'a str) -> &File<'a> {
        if self.files.get(self.latest).is_none_or(|file| file.path != path) {
            self.latest = *self.known.entry(path).or_insert_with(|| {
                let (uri, base) = uri(self.base, path);
                let start = r#""physicalLocation":{"artifactLocation":{"uri":""#;
                let end = r#""},"region":{"startLine":"#;
                let opening = [start, &uri, r#"","uriBaseId":""#, base, end].concat();
                self.files.push(File { path, in_repository: base == "%SRCROOT%", opening });
                self.files.len() - 1
            });
        }
        &self.files[self.latest]
    }
}

/// Consumers refuse a region that ends before it starts.
fn end(at: &Location) -> Option<(u32, u32)> {
    at.end.filter(|end| *end >= (at.line.max(1), at.column.unwrap_or(1)))
}

fn last_line(snippet: &Snippet) -> u32 {
    snippet.line.saturating_add(snippet.text.bytes().filter(|byte| *byte == b'\n').count() as u32)
}

/// A relative URI without `.` or `..`, and the id of its base.
#[inline]
fn uri(base: &str, path: &str) -> (String, &'static str) {
    // Consumers refuse a result without a file, so the manifest stands in.
    let path = if path.is_empty() { "Cargo.toml" } else { path };
    let absolute = path.starts_with(['/', '\\']) || matches!(path.get(1..3), Some(":\\" | ":/"));
    let (start, mut id) = if absolute { ("", "FILESYSTEM") } else { (base, "%SRCROOT%") };
    let mut segments = Vec::new();
    for segment in start.split(['/', '\\']).chain(path.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." if segments.pop().is_none() && !absolute => id = "EXTERNAL",
            ".." => {}
            _ => segments.push(segment),
        }
    }
    // Where cargo and rustup keep sources differs between machines, and names the user.
    let external = (0..segments.len()).find_map(|at| match segments[at..] {
        ["registry", "src", _, _, _, ..] => Some(at + 3),
        ["git", "checkouts", _, _, ..] | ["rustc", _, "library", ..] => Some(at + 2),
        ["rustlib", "src", "rust", "library", ..] => Some(at + 3),
        _ => None,
    });
    if let Some(at) = external.filter(|_| absolute) {
        segments.drain(..at);
        id = "EXTERNAL";
    }
    let path = if segments.is_empty() { "_".into() } else { segments.join("/") };
    (percent_encode(&path, "/"), id)
}

/// Encodes all but the characters that are unreserved in a URI, and those in `kept`.
#[inline]
pub(super) fn percent_encode(text: &str, kept: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric()
            || b"-._~".contains(&byte)
            || kept.bytes().any(|it| it == byte)
        {
            out.push(char::from(byte));
        } else {
            let _ = write!(out, "%{byte:02X}");
        }
    }
    out
}
