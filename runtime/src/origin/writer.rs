//! Writes generated text together with its origins.

use std::path::Path;
use std::{fmt, fs};

use super::Error;
use super::builder::Builder;
use super::map::{Origin, OriginMap, Piece};
use super::source::Source;

/// Collects generated text and where each piece came from. `write!` adds text without an origin.
///
/// ```
/// use diagnose::origin::{Origin, Writer};
///
/// let mut out = Writer::new();
/// out.write("fn fee(weight: u32) -> u32 { ");
/// out.copy_from(Origin::new("fees.rules", 3).at_column(7).in_function("fee"), "900 / weight");
/// out.write(" }\n");
/// let map = out.finish().map;
///
/// let origin = map.lookup(1, 36).unwrap();
/// assert_eq!((origin.file, origin.line, origin.column), ("fees.rules", 3, 13));
/// assert_eq!(map.lookup(1, 1), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Writer {
    text: String,
    builder: Builder,
    /// How many lines, and how many columns of the last, are written.
    written: (u32, u32),
}

/// Generated code with its map.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The code.
    pub text: String,
    /// Its map.
    pub map: OriginMap,
}

impl Writer {
    /// A writer with no text yet.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the whole text of a file that origins lie in.
    ///
    /// The stored map keeps only its hash, and reports read its lines from the checkout.
    #[inline]
    pub fn source(&mut self, file: &str, text: &str) {
        self.builder.add_source(Source::sealed(file, text));
    }

    /// Adds text that has no origin.
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.add(Piece::UNMAPPED, text);
    }

    /// Adds text that all leads to `origin`.
    #[inline]
    pub fn write_from(&mut self, origin: Origin<'_>, text: &str) {
        let piece = self.builder.piece(origin, false);
        self.add(piece, text);
    }

    /// Adds a copy of the text that starts at `origin`. Each character leads to its own place.
    #[inline]
    pub fn copy_from(&mut self, origin: Origin<'_>, text: &str) {
        let piece = self.builder.piece(origin, true);
        self.add(piece, text);
    }

    /// The text and its map.
    #[inline]
    pub fn finish(self) -> Generated {
        Generated { map: self.builder.finish(&self.text), text: self.text }
    }

    #[inline]
    fn add(&mut self, mut piece: Piece, text: &str) {
        // The compiler does not count a byte-order mark.
        let counted = if self.text.is_empty() { text.trim_start_matches('\u{feff}') } else { text };
        self.text.push_str(text);
        for part in counted.split_inclusive('\n') {
            let (lines, columns) = self.written;
            if !part.trim_end_matches(['\r', '\n']).is_empty() {
                self.builder.push(lines + 1, columns + 1, piece);
            }
            self.written = match part.ends_with('\n') {
                true => (lines + 1, 0),
                false => (lines, columns + part.chars().count() as u32),
            };
            piece = piece.next_line();
        }
    }
}

impl fmt::Write for Writer {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write(text);
        Ok(())
    }
}

impl Generated {
    /// Writes the code to `file`, and the map to the same path plus `.map`.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        let (file, map) = (file.as_ref(), file.as_ref().with_added_extension("map"));
        fs::write(file, &self.text).map_err(Error::io(file))?;
        fs::write(&map, self.map.to_json()).map_err(Error::io(&map))
    }
}
