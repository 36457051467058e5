//! Why a map could not be made or used.

use std::fmt;

/// Why a map could not be made or used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    Io(String),
    /// The map is not a Source Map v3 that this release can read.
    Corrupt(String),
    /// The generated file changed after its map was written.
    Stale,
    /// Text that should be Rust does not parse.
    Syntax(String),
    /// The printed code is not the tree that it was said to come from.
    Shape(String),
}

impl Error {
    pub(super) fn corrupt(reason: impl fmt::Display) -> Self {
        Self::Corrupt(reason.to_string())
    }

    pub(super) fn io(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::Io(format!("{}: {error}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(message) | Self::Syntax(message) => f.write_str(message),
            Self::Corrupt(reason) => write!(f, "the origin map is corrupt: {reason}"),
            Self::Stale => {
                f.write_str("the origin map is older than its file: generate both again")
            }
            Self::Shape(place) => write!(f, "the printed code differs from the tree {place}"),
        }
    }
}

impl std::error::Error for Error {}
