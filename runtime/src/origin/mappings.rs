//! The `mappings` string of a source map: differences between pieces, as base-64 numbers.

use super::Error;
use super::columns::Unit::{CodePoint, Utf16};
use super::map::{NONE, OriginMap, Piece};

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// The bit of a digit which says that another follows.
const MORE: u8 = 32;
const VALUES: [u8; 256] = {
    let (mut values, mut value) = ([u8::MAX; 256], 0);
    while value < DIGITS.len() {
        values[DIGITS[value] as usize] = value as u8;
        value += 1;
    }
    values
};

#[inline]
pub fn encode(map: &OriginMap) -> String {
    let (mut out, mut previous) = (String::new(), [0; 5]);
    for line in 1..=map.line_ends.len() as u32 {
        out.extend((line > 1).then_some(';'));
        previous[0] = 0;
        for (nth, index) in map.line(line).enumerate() {
            out.extend((nth > 0).then_some(','));
            let piece = map.pieces[index];
            let start = map.columns.convert(line, map.starts[index], CodePoint, Utf16);
            let mut fields = [start.saturating_sub(1), piece.source, 0, 0, piece.name];
            let mut count = 1;
            if let Some(source) = map.sources.get(piece.source as usize) {
                let column = source.columns.convert(piece.line, piece.column, CodePoint, Utf16);
                (fields[2], fields[3]) = (piece.line - 1, column.saturating_sub(1));
                count = if piece.name == NONE { 4 } else { 5 };
            }
            for (field, previous) in fields[..count].iter().zip(&mut previous) {
                write_number(&mut out, i64::from(*field) - i64::from(*previous));
                *previous = *field;
            }
        }
    }
    out
}

fn write_number(out: &mut String, number: i64) {
    let mut rest = number.unsigned_abs() << 1 | u64::from(number < 0);
    while rest >= u64::from(MORE) {
        out.push(DIGITS[usize::from((rest as u8 % MORE) | MORE)].into());
        rest >>= 5;
    }
    out.push(DIGITS[rest as usize].into());
}

/// Adds the pieces to a map that already has its sources, names and columns.
#[inline]
pub fn decode(mappings: &str, map: &mut OriginMap) -> Result<(), Error> {
    let (mut rest, mut fields) = (mappings.as_bytes(), [0; 5]);
    let expected = rest.iter().filter(|byte| matches!(byte, b',' | b';')).count() + 1;
    map.starts.reserve(expected);
    map.pieces.reserve(expected);
    loop {
        let line = map.line_ends.len() as u32 + 1;
        read_piece(&mut rest, &mut fields, line, map).map_err(|reason| {
            Error::corrupt(format_args!("{reason}, for generated line {line}"))
        })?;
        let separator = rest.split_off_first();
        if separator != Some(&b',') {
            end_line(map);
            fields[0] = 0;
        }
        if separator.is_none() {
            return Ok(());
        }
    }
}

#[inline]
fn read_piece(
    rest: &mut &[u8],
    fields: &mut [u32; 5],
    line: u32,
    map: &mut OriginMap,
) -> Result<(), &'static str> {
    let mut count = 0;
    while !matches!(rest.first(), None | Some(b',' | b';')) {
        let field = fields.get_mut(count).ok_or("a segment has more than 5 fields")?;
        let value = u32::try_from(i64::from(*field) + read_number(rest)?).ok();
        *field = value.filter(|value| *value != NONE).ok_or("a position is out of range")?;
        count += 1;
    }
    let piece = match count {
        0 => return Ok(()),
        1 => Piece::UNMAPPED,
        2 | 3 => return Err("a segment is cut short"),
        5 if fields[4] as usize >= map.names.len() => return Err("a name is not listed"),
        _ => {
            let source = map.sources.get(fields[1] as usize).ok_or("a source is not listed")?;
            let line = fields[2] + 1;
            let column = source.columns.convert(line, fields[3] + 1, Utf16, CodePoint);
            let name = if count == 5 { fields[4] } else { NONE };
            Piece { source: fields[1], line, column, name, verbatim: false }
        }
    };
    map.starts.push(map.columns.convert(line, fields[0] + 1, Utf16, CodePoint));
    map.pieces.push(piece);
    Ok(())
}

#[inline]
fn read_number(rest: &mut &[u8]) -> Result<i64, &'static str> {
    let mut bits = 0;
    for shift in (0..35).step_by(5) {
        let digit = VALUES[usize::from(*rest.split_off_first().ok_or("a number is cut short")?)];
        if digit == u8::MAX {
            return Err("a number is not in base 64");
        }
        bits |= i64::from(digit % MORE) << shift;
        if digit < MORE {
            return Ok(if bits & 1 == 1 { -(bits >> 1) } else { bits >> 1 });
        }
    }
    Err("a number is too large")
}

/// The format lets a line's segments come in any order.
#[inline]
fn end_line(map: &mut OriginMap) {
    let first = map.line_ends.last().map_or(0, |end| *end as usize);
    if !map.starts[first..].is_sorted() {
        let mut line: Vec<_> = map.starts.drain(first..).zip(map.pieces.drain(first..)).collect();
        crate::order::sort_by_key(&mut line, |(start, _)| *start);
        map.starts.extend(line.iter().map(|(start, _)| start));
        map.pieces.extend(line.iter().map(|(_, piece)| piece));
    }
    map.line_ends.push(map.pieces.len() as u32);
}
