//! Makes the program's text safe to show, and of bounded size.

use std::borrow::Cow;

/// Longer lines are cut.
const MAX_LINE_BYTES: usize = 2_000;
/// A message is cut after this many lines.
const MAX_LINES: usize = 24;

/// Spells out control characters, line ends and bidirectional marks as Rust escapes, so that
/// `text` can neither command a terminal nor pose as another part of a report.
pub fn escape(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_unsafe(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// One escaped line of bounded length.
pub(crate) fn line(text: &str) -> Cow<'_, str> {
    match cut(text, MAX_LINE_BYTES) {
        Cow::Borrowed(whole) => escape(whole),
        Cow::Owned(start) => escape(&start).into_owned().into(),
    }
}

/// A bounded number of escaped lines.
pub(crate) fn paragraph(text: &str) -> String {
    let mut kept = String::new();
    for (number, whole) in text.lines().enumerate() {
        kept += if number > 0 { "\n" } else { "" };
        if number == MAX_LINES {
            return kept + "…";
        }
        kept += &line(whole);
    }
    kept
}

/// `text` with one space in place of each run of white space.
pub(crate) fn unwrapped(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) && !text.contains("  ") {
        return text.trim_ascii().into();
    }
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.push_str(word);
        line.push(' ');
    }
    line.pop();
    line.into()
}

/// At most `limit` bytes of `text`, and then `…` if there was more.
#[inline]
pub(crate) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit)]).into()
}

pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// Has no early exit, so that it compiles to vector instructions.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte))
}
