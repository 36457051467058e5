//! Writes JSON from ready-made fragments. Nearly all of a log is keys and punctuation, which a
//! serializer would escape one by one; that made it more than twice as slow.

use std::fmt::Write;
use std::iter;
use std::ops::Range;

use crate::terminal::text;

/// A document being written. Every member ends with a comma, which `close` takes back.
#[derive(Default)]
pub(super) struct Json {
    pub text: String,
}

impl Json {
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Appends a fragment that is JSON already.
    #[inline]
    pub fn raw(&mut self, fragment: &str) -> &mut Self {
        self.text.push_str(fragment);
        self
    }

    /// Appends again what was written earlier.
    pub fn repeat(&mut self, earlier: Range<usize>) -> &mut Self {
        self.text.extend_from_within(earlier);
        self
    }

    /// Ends an object or array with `fragment`.
    #[inline]
    pub fn close(&mut self, fragment: &str) -> &mut Self {
        if self.text.ends_with(',') {
            self.text.pop();
        }
        self.raw(fragment)
    }

    /// Writes `key` and a number, within the 32 bits that .NET consumers read.
    #[inline]
    pub fn number(&mut self, key: &str, number: impl TryInto<i32>) -> &mut Self {
        self.raw(key).digits(number.try_into().unwrap_or(i32::MAX).unsigned_abs());
        self.raw(",")
    }

    #[inline]
    pub fn digits(&mut self, number: impl itoa::Integer) {
        // A call of `memcpy` would take longer than these few bytes.
        for digit in itoa::Buffer::new().format(number).bytes() {
            self.text.push(char::from(digit));
        }
    }

    /// Writes `key` and a string.
    #[inline]
    pub fn string(&mut self, key: &str, value: &str) -> &mut Self {
        self.raw(key).raw("\"").data(value).raw("\",")
    }

    /// Writes `key` and an array of strings, unless there are none.
    pub fn strings(&mut self, key: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut values = values.into_iter().peekable();
        if values.peek().is_some() {
            self.raw(key).raw("[");
            values.for_each(|value| _ = self.string("", value.as_ref()));
            self.close("],");
        }
    }

    /// Writes `key` and a message, unless it is empty.
    #[inline]
    pub fn message(&mut self, key: &str, words: &str) -> &mut Self {
        if words.is_empty() {
            return self;
        }
        self.raw(key).raw(r#"{"text":""#).words_within(words, super::message::MAX_BYTES);
        self.raw(r#""},"#)
    }

    /// Continues a string with exactly `value`.
    #[inline]
    pub fn data(&mut self, value: &str) -> &mut Self {
        self.escaped(value, DATA)
    }

    /// Continues a message with `words`, so that they form no placeholder, link or command.
    #[inline]
    pub fn words(&mut self, words: &str) -> &mut Self {
        self.escaped(words, WORDS)
    }

    /// Like `words`, but stops with `…` rather than add more than `room` bytes.
    #[inline]
    pub fn words_within(&mut self, words: &str, room: usize) -> bool {
        let start = self.len();
        if words.len() <= room && self.words(words).len() <= start + room {
            return true;
        }
        self.text.truncate(start);
        for character in words.chars() {
            let before = self.len();
            word_character(&mut self.text, character);
            if self.len() + '…'.len_utf8() > start + room {
                self.text.truncate(before);
                break;
            }
        }
        self.raw("…");
        false
    }

    /// Copies runs of bytes that lack the flag `special`, and escapes the rest.
    #[inline(always)]
    fn escaped(&mut self, value: &str, special: u8) -> &mut Self {
        let mut rest = value;
        while let Some(at) = find(rest.as_bytes(), special) {
            let (run, tail) = rest.split_at(at);
            if !run.is_empty() {
                self.text.push_str(run);
            }
            let mut characters = tail.chars();
            match characters.next() {
                Some(character) if special == WORDS => word_character(&mut self.text, character),
                Some(character) => data_character(&mut self.text, character),
                None => {}
            }
            rest = characters.as_str();
        }
        if rest.is_empty() { self } else { self.raw(rest) }
    }
}

/// The first byte with the flag `special`. Testing four at once saves most branches.
#[inline(always)]
fn find(bytes: &[u8], special: u8) -> Option<usize> {
    let flags = |byte: &u8| FLAGS[usize::from(*byte)];
    let is_plain =
        |four: &[u8; 4]| four.iter().fold(0, |all, byte| all | flags(byte)) & special == 0;
    let mut rest = bytes;
    while let Some((four, after)) = rest.split_first_chunk()
        && is_plain(four)
    {
        rest = after;
    }
    if rest.len() < 4 && bytes.last_chunk().is_some_and(is_plain) {
        return None;
    }
    Some(bytes.len() - rest.len() + rest.iter().position(|byte| flags(byte) & special != 0)?)
}

#[inline(always)]
fn data_character(out: &mut String, character: char) {
    match character {
        '"' | '\\' => pair(out, '\\', character),
        '\n' => pair(out, '\\', 'n'),
        _ if text::is_unsafe(character) => _ = write!(out, r"\u{:04x}", u32::from(character)),
        _ => out.push(character),
    }
}

#[inline(always)]
fn word_character(out: &mut String, character: char) {
    match character {
        '"' | '\\' => pair(out, '\\', character),
        '{' | '}' => pair(out, character, character),
        '(' if out.ends_with(']') => pair(out, ' ', character),
        _ if text::is_unsafe(character) => spell_out(out, character),
        _ => out.push(character),
    }
}

#[cold]
fn spell_out(out: &mut String, character: char) {
    character.escape_default().for_each(|part| word_character(out, part));
}

#[inline(always)]
fn pair(out: &mut String, first: char, second: char) {
    out.push(first);
    out.push(second);
}

const DATA: u8 = 1;
const WORDS: u8 = 2;

/// For each byte, the kinds of string in which it needs a closer look.
static FLAGS: [u8; 256] = {
    let (mut flags, mut byte) = ([0; 256], 0);
    while byte < 256 {
        flags[byte] = match byte as u8 {
            ..b' ' | b'"' | b'\\' | 0x7f.. => DATA | WORDS,
            b'{' | b'}' | b'(' => WORDS,
            _ => 0,
        };
        byte += 1;
    }
    flags
};

/// Spreads a compact document over indented lines.
#[inline]
pub(super) fn indent(compact: &str) -> String {
    let mut out = String::with_capacity(compact.len() * 2);
    let (mut depth, mut in_string, mut escaping, mut previous) = (0, false, false, ' ');
    for character in compact.chars() {
        if in_string {
            (in_string, escaping) = (escaping || character != '"', !escaping && character == '\\');
        } else {
            let (opened, closing) = (matches!(previous, '{' | '['), matches!(character, '}' | ']'));
            depth = depth + usize::from(opened) - usize::from(closing);
            if opened != closing || previous == ',' {
                out.extend(iter::once('\n').chain(iter::repeat_n(' ', depth * 2)));
            } else if previous == ':' {
                out.push(' ');
            }
            (in_string, previous) = (character == '"', character);
        }
        out.push(character);
    }
    out
}
