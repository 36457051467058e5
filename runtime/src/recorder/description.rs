//! What a reader needs to know of a function, as text, so that it does not need the binary.
//!
//! Each field ends with a zero byte: the short name, the path, the file, the seal, the points, and
//! for each argument its name, its type and whether calls hold it. A line feed ends the whole.

use std::fmt::{self, Display};

use super::entry::{Entry, flag};
use crate::frame::Frame;
use crate::location::{Location, Seal};
use crate::site::Function;
use crate::value::encode::tag;
use crate::value::{Argument, Missing, Value};

pub struct Description {
    name: String,
    path: String,
    file: String,
    seal: Option<Seal>,
    points: Vec<[u32; 4]>,
    /// Each name and type, and whether it is held.
    arguments: Vec<(String, String, bool)>,
}

/// It does not allocate.
fn text(function: &Function) -> impl Display {
    fmt::from_fn(|f| {
        let outline = function.outline();
        write!(f, "{}\0{}\0{}\0", outline.naming.short(), outline.naming.path(), outline.file)?;
        if let Some(Seal { start, end, hash }) = outline.seal {
            write!(f, "{} {} {} {} {hash}", start.0, start.1, end.0, end.1)?;
        }
        f.write_str("\0")?;
        outline.points().flatten().try_for_each(|number| write!(f, "{number} "))?;
        f.write_str("\0")?;
        for it in outline.arguments() {
            write!(f, "{}\0{}\0{}\0", it.name, it.type_name, u8::from(it.is_held))?;
        }
        f.write_str("\n")
    })
}

/// Cuts the description of `function` into cells. It does not allocate.
#[cfg(feature = "output")]
pub fn cells(function: &Function, emit: impl FnMut(&super::cell::Cell)) {
    use super::cell::{Cell, Piece, kind};
    struct Cutter<F>(Piece, F);

    impl<F: FnMut(&Cell)> fmt::Write for Cutter<F> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let Self(piece, emit) = self;
            let mut rest = piece.append(text.as_bytes());
            while !rest.is_empty() {
                emit(&piece.encode(kind::FUNCTION));
                *piece = Piece::new(piece.owner, piece.index.checked_add(1).ok_or(fmt::Error)?);
                rest = piece.append(rest);
            }
            Ok(())
        }
    }

    let mut cutter = Cutter(Piece::new(super::entry::key(function), 0), emit);
    if fmt::write(&mut cutter, format_args!("{}", text(function))).is_ok() {
        cutter.1(&cutter.0.encode(kind::FUNCTION));
    }
}

impl Description {
    pub fn of(function: &Function) -> Option<Self> {
        Self::parse(&text(function).to_string())
    }

    /// `None` unless it is whole.
    pub fn parse(text: &str) -> Option<Self> {
        let fields: Vec<_> = text.strip_suffix("\0\n")?.split('\0').collect();
        let ([name, path, file, seal, points], arguments) = fields.split_first_chunk()?;
        let numbers = |text: &str| -> Option<Vec<u32>> {
            text.split_whitespace().map(|number| number.parse().ok()).collect()
        };
        let seal = match numbers(seal)?[..] {
            [a, b, c, d, hash] => Some(Seal { start: (a, b), end: (c, d), hash }),
            _ => None,
        };
        let arguments = arguments.as_chunks().0.iter();
        let arguments = arguments.map(|&[name, of, held]| (name.into(), of.into(), held == "1"));
        let [name, path, file] = [name, path, file].map(|text| (*text).to_owned());
        let points = numbers(points)?.as_chunks().0.to_vec();
        Some(Self { name, path, file, seal, points, arguments: arguments.collect() })
    }

    pub fn locate(&self, at: u16) -> Location {
        let point = self.points.get(usize::from(at)).or(self.points.first());
        let [line, column, last, end_column] = point.copied().unwrap_or([1, 0, 0, 0]);
        let whole_line = Location { seal: self.seal, ..Location::new(&self.file, line) };
        if column == 0 { whole_line } else { whole_line.at_column(column).until(last, end_column) }
    }

    /// The call of `entry`, at its statement `at`.
    pub fn frame(&self, entry: &Entry, at: u16) -> Frame {
        let mut positions = 0..;
        let arguments = self.arguments.iter().map(|(name, type_name, is_held)| {
            let position = is_held.then(|| positions.next()).flatten();
            let value = match position.and_then(|position| entry.values.at(position)) {
                None => Value::Missing { type_name: type_name.clone(), why: Missing::NotRecorded },
                Some(kept) if kept.is_hidden => Value::Redacted,
                Some(kept) if kept.kind == tag::STRING && entry.has(flag::TEXT) => {
                    Value::Shown(entry.values.quoted(kept))
                }
                Some(kept) => Value::Shown(kept.to_string()),
            };
            Argument { name: name.clone(), value }
        });
        let (function, path, location) = (self.name.clone(), self.path.clone(), self.locate(at));
        Frame { function, path, location, arguments: arguments.collect(), ..Frame::default() }
    }

    pub fn type_names(&self) -> Vec<String> {
        self.arguments.iter().map(|(_, type_name, _)| type_name.clone()).collect()
    }
}
