//! Finds where a value ends, at any depth of escaping.

use super::Span;

/// What ends a value, outside its own brackets and strings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// A space, or the next pair of a query or a connection string.
    Space,
    /// The next field or element.
    Comma,
    /// The end of the line.
    LineEnd,
}

/// The byte at `at`, or 0 past the end.
pub fn byte(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(0)
}

/// The first position from `at` on whose byte is not `wanted`.
pub fn skip(text: &str, mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() && wanted(bytes[at]) {
        at += 1;
    }
    at
}

/// Whether `byte` can be part of an identifier.
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Skips white space, raw or escaped.
pub fn skip_blank(text: &str, mut at: usize) -> usize {
    loop {
        at = skip(text, at, |byte| byte.is_ascii_whitespace());
        match escaped_blank(text, at) {
            Some(after) => at = after,
            None => return at,
        }
    }
}

/// The position after the `\n`, `\r` or `\t` at `at`.
pub fn escaped_blank(text: &str, at: usize) -> Option<usize> {
    let letter = skip(text, at, |byte| byte == b'\\');
    (letter > at && matches!(byte(text, letter), b'n' | b'r' | b't')).then_some(letter + 1)
}

/// The position after the quotation mark at `at`, which may be escaped.
pub fn after_quote(text: &str, at: usize) -> Option<usize> {
    let mark = skip(text, at, |byte| byte == b'\\');
    matches!(byte(text, mark), b'"' | b'\'' | b'`').then_some(mark + 1)
}

/// The content of the string that opens at `at`, and the position after the string.
pub fn string(text: &str, at: usize) -> Option<(Span, usize)> {
    let start = after_quote(text, at)?;
    let mark = byte(text, start - 1);
    // Each round of escaping doubles the backslashes before a mark and adds one.
    let period = start - at;
    let mut slashes = 0;
    for (index, &next) in text.as_bytes().iter().enumerate().skip(start) {
        if next == mark && slashes % (2 * period) == period - 1 {
            return Some((start..index + 1 - period, index + 1));
        }
        if next == mark && slashes % period != period - 1 {
            // The string around this one ends first.
            return Some((start..index - slashes, index - slashes));
        }
        slashes = if next == b'\\' { slashes + 1 } else { 0 };
    }
    Some((start..text.len(), text.len()))
}

/// The end of the value that starts at `start`. What never closes runs to the end of the text.
pub fn value_end(text: &str, start: usize, until: Until) -> usize {
    let (mut at, mut depth) = (start, 0_usize);
    while at < text.len() {
        let next = byte(text, at);
        match next {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b'"' | b'\'' | b'`' | b'\\' => {
                if let Some((_, after)) =
                    opens_string(text, start, at, depth).then(|| string(text, at)).flatten()
                {
                    at = after;
                    continue;
                }
                let closes = after_quote(text, at).is_some_and(|after| is_boundary(text, after));
                if depth == 0 && (closes || escaped_blank(text, at).is_some()) {
                    break;
                }
                at = skip(text, at, |byte| byte == b'\\').max(at + 1);
                continue;
            }
            _ if depth > 0 => {}
            b'\n' | b'\r' => break,
            b')' | b']' | b'}' if is_boundary(text, at + 1) => break,
            b',' if until != Until::LineEnd && is_boundary(text, at + 1) => break,
            b',' | b'&' | b';' if until == Until::Space && starts_pair(text, at + 1) => break,
            b' ' | b'\t' if until == Until::Space => {
                let is_type = byte(text, start).is_ascii_uppercase();
                if !(is_type && byte(text, at + 1) == b'{') {
                    break;
                }
            }
            _ => {}
        }
        at += 1;
    }
    start + text[start..at].trim_end().len()
}

fn opens_string(text: &str, start: usize, at: usize, depth: usize) -> bool {
    let Some(after) = after_quote(text, at) else { return false };
    if at == start || at == start + 1 && byte(text, start) == b'b' {
        return true;
    }
    let before = byte(text, at - 1);
    if depth == 0 {
        return matches!(before, b' ' | b'=') && !is_boundary(text, after);
    }
    byte(text, after - 1) == b'"' || !is_word(before)
}

/// Whether punctuation just before `at` ends a value, and is not part of a password.
pub fn is_boundary(text: &str, at: usize) -> bool {
    let next = byte(text, at);
    next <= b' ' || b",;:.)]}>\"'`\\".contains(&next)
}

fn starts_pair(text: &str, at: usize) -> bool {
    let name_end = skip(text, at, |byte| is_word(byte) || b"-. ".contains(&byte));
    is_boundary(text, at) || name_end > at && byte(text, name_end) == b'='
}
