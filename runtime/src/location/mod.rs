//! Places in source files, and their text.

mod sources;

use std::fmt;

pub use sources::Sources;

/// A stretch of a file. Lines and columns start at 1, and columns count code points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The path as the compiler saw it: relative to the workspace root for its members.
    pub file: String,
    /// The first line.
    pub line: u32,
    /// The first column, where it is known.
    pub column: Option<u32>,
    /// The last line and the column after the last character, where they are known.
    pub end: Option<(u32, u32)>,
    /// The whole lines that the stretch touches, if the source could be read and is unchanged.
    pub snippet: Option<Snippet>,
    /// Tells whether a file still holds the code that was compiled.
    pub seal: Option<Seal>,
    /// Set when an origin map led here: the place in the generated code.
    pub generated: Option<Box<Location>>,
}

/// Whole lines of source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snippet {
    /// The number of the first line.
    pub line: u32,
    /// The lines, joined by `\n`, with no line end after the last.
    pub text: String,
}

/// The position and hash of the function body around a location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seal {
    /// The line and column of the opening brace.
    pub start: (u32, u32),
    /// The line of the closing brace and the column after it.
    pub end: (u32, u32),
    /// A hash of the text between the two.
    pub hash: u32,
}

impl Snippet {
    /// Where a snippet of lines `first` to `last` stops.
    pub(crate) fn last_kept(first: u32, last: u32) -> u32 {
        const MAX_LINES: u32 = 80;
        last.min(first.saturating_add(MAX_LINES - 1))
    }
}

impl Location {
    /// A whole line of any file, such as a row of a data file.
    pub fn new(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, ..Self::default() }
    }

    /// Narrows the location to start at `column`.
    #[must_use]
    pub fn at_column(self, column: u32) -> Self {
        Self { column: Some(column), ..self }
    }

    /// Makes the location end before `column` of `line`.
    #[must_use]
    pub fn until(self, line: u32, column: u32) -> Self {
        Self { end: Some((line, column)), ..self }
    }

    /// The last line of the stretch.
    pub fn last_line(&self) -> u32 {
        self.end.map_or(self.line, |(line, _)| line)
    }
}

/// Keeps the column only where an origin map can convert it: std counts in display width, which
/// no consumer expects.
impl From<&std::panic::Location<'_>> for Location {
    fn from(location: &std::panic::Location<'_>) -> Self {
        let column = crate::origin::panic_column(location);
        Self { column, ..Self::new(location.file(), location.line()) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}
