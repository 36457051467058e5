//! Reads snippets from a checkout, and only from code that is unchanged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Location, Seal, Snippet};
use crate::table::content_hash;

/// Larger files get no snippets.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// The source files below some folders, each read at most once.
#[derive(Debug, Default)]
pub struct Sources {
    roots: Vec<PathBuf>,
    confined: bool,
    /// For each path, the lines of every file that it may name.
    files: HashMap<String, Vec<Vec<String>>>,
    seals: HashMap<(String, Seal), Option<usize>>,
}

impl Sources {
    /// Files inside `roots` and nowhere else, whatever path a location gives.
    pub fn within(roots: impl IntoIterator<Item = PathBuf>) -> Self {
        let roots = roots.into_iter().filter_map(|root| root.canonicalize().ok()).collect();
        Self { roots, confined: true, ..Self::default() }
    }

    /// The checkout that this program was probably built from. Seals tell a wrong guess.
    pub fn nearby() -> Self {
        let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let mut roots = Vec::new();
        for start in [manifest, env::current_dir().ok(), env::current_exe().ok()] {
            let Some(start) = start else { continue };
            for root in start.ancestors().map(Path::to_owned) {
                if !roots.contains(&root) {
                    roots.push(root);
                }
            }
        }
        Self { roots, ..Self::default() }
    }

    /// The lines of `location`, if it has a seal and the file still matches it.
    pub fn snippet(&mut self, location: &Location) -> Option<Snippet> {
        self.sealed_lines(&location.file, location.seal?, location.line, location.last_line())
    }

    /// Gives `location` its snippet, unless it has one.
    pub fn complete(&mut self, location: &mut Location) {
        if location.snippet.is_none() {
            location.snippet = self.snippet(location);
        }
    }

    /// Lines `first` to `last` of `file`, if it still matches `seal`.
    pub(crate) fn sealed_lines(
        &mut self,
        file: &str,
        seal: Seal,
        first: u32,
        last: u32,
    ) -> Option<Snippet> {
        let key = (file.to_owned(), seal);
        if !self.seals.contains_key(&key) {
            let matching = self.candidates(file).iter().position(|lines| holds(lines, seal));
            self.seals.insert(key.clone(), matching);
        }
        cut(&self.files[file][self.seals[&key]?], first, last)
    }

    /// Lines `first` to `last` of `file` as it is now. The caller vouches that it is unchanged.
    pub fn lines(&mut self, file: &str, first: u32, last: u32) -> Option<Snippet> {
        cut(self.candidates(file).first()?, first, last)
    }

    fn candidates(&mut self, file: &str) -> &[Vec<String>] {
        if !self.files.contains_key(file) {
            let (mut texts, mut previous) = (Vec::new(), PathBuf::new());
            for root in &self.roots {
                let Ok(path) = root.join(file).canonicalize() else { continue };
                let is_allowed = !self.confined || self.roots.iter().any(|it| path.starts_with(it));
                if is_allowed
                    && path != previous
                    && let Some(lines) = read(&path)
                {
                    texts.push(lines);
                }
                previous = path;
            }
            self.files.insert(file.to_owned(), texts);
        }
        &self.files[file]
    }
}

/// Reads a file as rustc does: without a byte-order mark, and with either kind of line end.
fn read(path: &Path) -> Option<Vec<String>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    let text = fs::read_to_string(path).ok()?;
    Some(text.trim_start_matches('\u{feff}').lines().map(str::to_owned).collect())
}

fn span(lines: &[String], first: u32, last: u32) -> Option<&[String]> {
    lines.get(first.checked_sub(1)? as usize..last as usize).filter(|lines| !lines.is_empty())
}

fn cut(lines: &[String], first: u32, last: u32) -> Option<Snippet> {
    let last = Snippet::last_kept(first, last);
    Some(Snippet { line: first, text: span(lines, first, last)?.join("\n") })
}

fn holds(lines: &[String], seal: Seal) -> bool {
    let offset = |line: &str, column: u32| {
        let starts = line.char_indices().map(|(at, _)| at).chain([line.len()]);
        { starts }.nth(column.checked_sub(1)? as usize)
    };
    let hash = || {
        let lines = span(lines, seal.start.0, seal.end.0)?;
        let (text, last) = (lines.join("\n"), lines.last()?);
        let end = text.len() - last.len() + offset(last, seal.end.1)?;
        Some(content_hash(text.get(offset(&lines[0], seal.start.1)?..end)?) as u32)
    };
    hash() == Some(seal.hash)
}
