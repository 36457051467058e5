//! Joins the maps of two generators, of which one read the other's output.

use super::builder::Builder;
use super::map::{Origin, OriginMap, Piece};

impl OriginMap {
    /// Follows this map's origins in the file `intermediate` on through `earlier`, that file's map.
    ///
    /// Where `earlier` has no origin, or no function name, this map's stays.
    #[must_use]
    #[inline]
    pub fn compose(&self, intermediate: &str, earlier: &Self) -> Self {
        let mut builder = Builder::default();
        for source in self.sources.iter().chain(&earlier.sources) {
            builder.add_source(source.clone());
        }
        for line in 1..=self.line_ends.len() as u32 {
            let pieces = self.line(line);
            for index in pieces.clone() {
                let (start, piece) = (self.starts[index], self.pieces[index]);
                let Some(origin) = self.origin(piece) else {
                    builder.push(line, start, Piece::UNMAPPED);
                    continue;
                };
                if origin.file != intermediate {
                    let piece = builder.piece(origin, piece.verbatim);
                    builder.push(line, start, piece);
                    continue;
                }
                let end = self.starts[index + 1..pieces.end].first().unwrap_or(&u32::MAX);
                for offset in earlier.changes_under(piece, end - start) {
                    let rest = piece.skip(offset);
                    let (origin, verbatim) = earlier
                        .piece_at(rest.line, rest.column)
                        .and_then(|first| Some((earlier.origin(first)?, first.verbatim)))
                        .map_or((origin.at_column(rest.column), true), |(first, verbatim)| {
                            let function = first.function.or(origin.function);
                            (Origin { function, ..first }, verbatim)
                        });
                    let piece = builder.piece(origin, verbatim && piece.verbatim);
                    builder.push(line, start + offset, piece);
                }
            }
        }
        Self {
            hash: self.hash,
            columns: self.columns.clone(),
            embeds_sources: self.embeds_sources,
            ..builder.into_map()
        }
    }

    /// The offsets within a later map's `piece` at which one of this map's pieces takes over.
    fn changes_under(&self, piece: Piece, length: u32) -> impl Iterator<Item = u32> {
        let starts = if piece.verbatim { &self.starts[self.line(piece.line)] } else { &[] };
        let later = &starts[starts.partition_point(|start| *start <= piece.column)..];
        let offsets = later.iter().map(move |start| start - piece.column);
        [0].into_iter().chain(offsets.take_while(move |offset| *offset < length))
    }
}
