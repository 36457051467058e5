//! Collects pieces, in the order of the generated text, into a map.

use std::collections::{BTreeMap, HashMap};

use super::columns::Columns;
use super::map::{NONE, Origin, OriginMap, Piece};
use super::source::Source;
use crate::table::text_hash;

/// A source map stores text by whole files, so a line further down would cost too much padding.
const MAX_QUOTED_LINE: u32 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub struct Builder {
    map: OriginMap,
    sources: HashMap<String, u32>,
    names: HashMap<String, u32>,
    /// The lines that origins gave, of each source that was not given whole.
    quoted: BTreeMap<u32, BTreeMap<u32, String>>,
}

impl Builder {
    #[inline]
    pub fn add_source(&mut self, source: Source) {
        let index = self.source_index(&source.path);
        self.map.sources[index as usize] = source;
    }

    #[inline]
    pub fn piece(&mut self, origin: Origin<'_>, verbatim: bool) -> Piece {
        let (source, line) = (self.source_index(origin.file), origin.line.max(1));
        if let Some(text) = origin.source_line.and_then(|text| text.lines().next())
            && self.map.sources[source as usize].text().is_none()
            && line <= MAX_QUOTED_LINE
        {
            self.quoted.entry(source).or_default().entry(line).or_insert_with(|| text.to_owned());
        }
        let name = origin.function.map_or(NONE, |name| {
            intern(&mut self.names, name, || self.map.names.push(name.to_owned()))
        });
        Piece { source, line, column: origin.column.max(1), name, verbatim }
    }

    /// Starts a piece, unless it only continues the one before.
    pub fn push(&mut self, line: u32, column: u32, piece: Piece) {
        let map = &mut self.map;
        map.line_ends.resize(line as usize, map.pieces.len() as u32);
        if map.piece_at(line, column).unwrap_or(Piece::UNMAPPED) != piece {
            map.starts.push(column);
            map.pieces.push(piece);
            map.line_ends[line as usize - 1] += 1;
        }
    }

    #[inline]
    pub fn finish(self, generated: &str) -> OriginMap {
        let (hash, columns) = (Some(text_hash(generated)), Columns::of_generated(generated));
        OriginMap { hash, columns, ..self.into_map() }
    }

    #[inline]
    pub fn into_map(mut self) -> OriginMap {
        for (index, lines) in self.quoted {
            let source = &mut self.map.sources[index as usize];
            if source.text().is_some() {
                continue;
            }
            let (mut text, mut reached) = (String::new(), 1);
            for (number, line) in lines {
                text.extend((reached..number).map(|_| '\n'));
                text.push_str(&line);
                reached = number;
            }
            *source = Source::new(&source.path, &text);
        }
        self.map
    }

    #[inline]
    fn source_index(&mut self, path: &str) -> u32 {
        intern(&mut self.sources, path, || self.map.sources.push(Source::new(path, "")))
    }
}

fn intern(known: &mut HashMap<String, u32>, text: &str, add: impl FnOnce()) -> u32 {
    known.get(text).copied().unwrap_or_else(|| {
        let index = known.len() as u32;
        known.insert(text.to_owned(), index);
        add();
        index
    })
}
