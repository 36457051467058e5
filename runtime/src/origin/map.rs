//! The map from generated positions to origins, and its look-ups.

use std::ops::Range;

use super::columns::Columns;
use super::source::Source;
use crate::location::Location;

/// Leads from positions in one generated file to their origins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OriginMap {
    /// For each generated line, the index after its last piece.
    pub(super) line_ends: Vec<u32>,
    /// Where each piece starts. Kept apart from `pieces`, so that a search reads little memory.
    pub(super) starts: Vec<u32>,
    pub(super) pieces: Vec<Piece>,
    pub(super) sources: Vec<Source>,
    pub(super) names: Vec<String>,
    /// Of the generated text. Maps from other tools have none.
    pub(super) hash: Option<u64>,
    pub(super) columns: Columns,
    pub(super) embeds_sources: bool,
}

/// Where a piece of generated code came from. Lines and columns start at 1, and columns count
/// code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// In a map that is registered at link time, a relative path starts at the package's folder.
    pub file: &'a str,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
    /// The name that reports give the function, rule or template around it.
    pub function: Option<&'a str>,
    /// The text of the whole line.
    pub source_line: Option<&'a str>,
}

/// A stretch of one generated line, which ends where the next starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub source: u32,
    pub line: u32,
    pub column: u32,
    pub name: u32,
    /// The text is a copy, so each of its columns has an origin of its own.
    pub verbatim: bool,
}

/// The index of no source and no name.
pub(super) const NONE: u32 = u32::MAX;
/// A line of no more pieces is searched whole.
const SHORT_LINE: usize = 64;

impl Piece {
    pub const UNMAPPED: Self =
        Self { source: NONE, line: 0, column: 0, name: NONE, verbatim: false };

    /// The rest of the piece after its first `columns`.
    pub fn skip(self, columns: u32) -> Self {
        let skipped = if self.verbatim { columns } else { 0 };
        Self { column: self.column.saturating_add(skipped), ..self }
    }

    /// How its text goes on after a line end.
    pub fn next_line(self) -> Self {
        match self.verbatim {
            true => Self { line: self.line.saturating_add(1), column: 1, ..self },
            false => self,
        }
    }
}

impl OriginMap {
    /// The origin of the generated character at `line` and `column`.
    #[inline]
    pub fn lookup(&self, line: u32, column: u32) -> Option<Origin<'_>> {
        self.origin(self.piece_at(line, column)?)
    }

    /// The origin of the leftmost piece of the generated `line` that has one.
    pub fn lookup_line(&self, line: u32) -> Option<Origin<'_>> {
        self.origin(self.first_piece(line, 0..u32::MAX)?)
    }

    /// The origin of a location in the generated file, with that location as its `generated`.
    ///
    /// A stretch leads to the leftmost origin in its first line, and a location without a column
    /// follows [`lookup_line`](Self::lookup_line).
    pub fn locate(&self, generated: &Location) -> Option<Location> {
        self.locate_named(generated).map(|(location, _)| location)
    }

    /// Stores the files that were given whole in the map as well, so that reports show their lines
    /// without a checkout. The feature `embed-source` does this for every map.
    pub fn embed_sources(&mut self) {
        self.embeds_sources = true;
    }

    pub(super) fn locate_named(&self, generated: &Location) -> Option<(Location, Option<&str>)> {
        let columns = match (generated.column, generated.end) {
            (None, _) => 0..u32::MAX,
            (Some(start), None) => start..start,
            (Some(start), Some((line, end))) if line == generated.line => start..end,
            (Some(start), Some(_)) => start..u32::MAX,
        };
        let first = self.first_piece(generated.line, columns)?;
        let origin = self.origin(first)?;
        let source = &self.sources[first.source as usize];
        let last = generated.end.and_then(|(line, end)| self.piece_at(line, end.checked_sub(1)?));
        let last = last.filter(|last| {
            let follows = (last.line, last.column) >= (first.line, first.column);
            let lines_are_known = source.seal.is_some() || last.line == first.line;
            last.verbatim && last.source == first.source && follows && lines_are_known
        });
        let location = Location {
            file: origin.file.to_owned(),
            line: origin.line,
            column: generated.column.map(|_| origin.column),
            end: last.map(|last| (last.line, last.column.saturating_add(1))),
            snippet: source.snippet(first.line, last.unwrap_or(first).line),
            seal: source.seal,
            generated: Some(Box::new(generated.clone())),
        };
        Some((location, origin.function))
    }

    /// The indices of the pieces of a generated line.
    #[inline]
    pub(super) fn line(&self, line: u32) -> Range<usize> {
        let end_of = |line: u32| self.line_ends.get(line.wrapping_sub(1) as usize).copied();
        let Some(end) = end_of(line) else { return 0..0 };
        end_of(line - 1).unwrap_or(0) as usize..end as usize
    }

    #[inline]
    pub(super) fn piece_at(&self, line: u32, column: u32) -> Option<Piece> {
        let line = self.line(line);
        let index = line.start + count_up_to(&self.starts[line], column).checked_sub(1)?;
        Some(self.pieces[index].skip(column - self.starts[index]))
    }

    /// The leftmost piece with an origin, at the start of `columns` or within them.
    fn first_piece(&self, line: u32, columns: Range<u32>) -> Option<Piece> {
        let pieces = self.line(line);
        let passed = count_up_to(&self.starts[pieces.clone()], columns.start);
        let later = pieces.skip(passed).take_while(|index| self.starts[*index] < columns.end);
        let at_start = self.piece_at(line, columns.start).into_iter();
        at_start.chain(later.map(|index| self.pieces[index])).find(|piece| piece.source != NONE)
    }

    #[inline]
    pub(super) fn origin(&self, piece: Piece) -> Option<Origin<'_>> {
        let source = self.sources.get(piece.source as usize)?;
        Some(Origin {
            file: &source.path,
            line: piece.line,
            column: piece.column,
            function: self.names.get(piece.name as usize).map(String::as_str),
            source_line: source.line(piece.line),
        })
    }
}

/// How many of the sorted `starts` are at most `column`.
#[inline]
fn count_up_to(starts: &[u32], column: u32) -> usize {
    let stretch = if starts.len() > SHORT_LINE { narrow(starts, column) } else { 0..starts.len() };
    stretch.start + starts[stretch].partition_point(|start| *start <= column)
}

/// Widens a stretch around where even pieces would put `column`, which spares most cache misses.
fn narrow(starts: &[u32], column: u32) -> Range<usize> {
    let last = u64::from(starts[starts.len() - 1]);
    let guess = (u64::from(column).min(last) * starts.len() as u64 / (last + 1)) as usize;
    let mut reach = SHORT_LINE / 2;
    loop {
        let (low, high) = (guess.saturating_sub(reach), starts.len().min(guess + reach));
        if (low == 0 || starts[low] <= column) && starts.get(high).is_none_or(|it| *it > column) {
            return low..high;
        }
        reach = reach.saturating_mul(16).min(starts.len());
    }
}

impl<'a> Origin<'a> {
    /// The start of a line.
    pub fn new(file: &'a str, line: u32) -> Self {
        Self { file, line, column: 1, function: None, source_line: None }
    }

    /// Sets the column.
    #[must_use]
    pub fn at_column(self, column: u32) -> Self {
        Self { column, ..self }
    }

    /// Sets the name that reports give the code, in place of the generated function's.
    #[must_use]
    pub fn in_function(self, name: &'a str) -> Self {
        Self { function: Some(name), ..self }
    }

    /// Sets the text of the line. It is stored in the map, and so in the program.
    #[must_use]
    pub fn with_source_line(self, text: &'a str) -> Self {
        Self { source_line: Some(text), ..self }
    }
}
