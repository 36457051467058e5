//! A file that origins lie in.

use super::columns::Columns;
use crate::location::{Seal, Snippet};
use crate::table::content_hash;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub path: String,
    /// Covers the whole file. Without it, an empty line of `text` may be one that is not known.
    pub seal: Option<Seal>,
    pub columns: Columns,
    text: String,
    /// Where each line starts, and where one more would.
    starts: Vec<usize>,
}

impl Source {
    #[inline]
    pub fn new(path: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = [0].into_iter().chain(breaks).chain([text.len() + 1]).collect();
        Self { path: path.to_owned(), seal: None, columns: Columns::of_source(&text), text, starts }
    }

    /// A whole file, whose lines a report can read from the checkout while it is unchanged.
    #[inline]
    pub fn sealed(path: &str, text: &str) -> Self {
        let source = Self::new(path, text);
        let text = source.text.strip_suffix('\n').unwrap_or(&source.text);
        let last = text.rsplit('\n').next().unwrap_or_default();
        let end = (text.split('\n').count() as u32, last.chars().count() as u32 + 1);
        let seal = Seal { start: (1, 1), end, hash: content_hash(text) as u32 };
        Self { seal: Some(seal), ..source }
    }

    pub fn text(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.is_empty())
    }

    #[inline]
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines(number, number).filter(|line| !line.is_empty())
    }

    pub fn snippet(&self, first: u32, last: u32) -> Option<Snippet> {
        let last = Snippet::last_kept(first, last);
        let text = self.lines(first, last).filter(|text| !text.is_empty())?;
        Some(Snippet { line: first, text: text.to_owned() })
    }

    #[inline]
    fn lines(&self, first: u32, last: u32) -> Option<&str> {
        let end = self.starts.get(last as usize)?.checked_sub(1)?;
        self.text.get(*self.starts.get(first.checked_sub(1)? as usize)?..end)
    }
}
