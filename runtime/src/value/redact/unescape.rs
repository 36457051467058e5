//! Gives the same bytes for a text however often it was escaped or percent-encoded.

use std::borrow::Cow;

use super::extent::{byte, skip};

/// A text without its backslashes, and with each control character as the letter of its escape.
pub struct Unescaped<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Positions in `bytes` and in the text, from which on the two run side by side.
    marks: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_plain = |byte: u8| byte >= b' ' && byte != b'\\' && byte != b'%';
        if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
            return Self { bytes: text.as_bytes().into(), marks: Vec::new() };
        }
        let (mut bytes, mut marks, mut at) = (Vec::with_capacity(text.len()), Vec::new(), 0);
        while at < text.len() {
            let end = skip(text, at, is_plain);
            bytes.extend_from_slice(&text.as_bytes()[at..end]);
            at = decode(text, end, &mut bytes).min(text.len());
            marks.push((bytes.len(), at));
        }
        Self { bytes: bytes.into(), marks }
    }

    /// The position in the text that `at` came from.
    pub fn origin(&self, at: usize) -> usize {
        let passed = &self.marks[..self.marks.partition_point(|mark| mark.0 <= at)];
        passed.last().map_or(at, |(from, origin)| origin + (at - from))
    }
}

/// Appends what the escape at `start` stands for, and returns its end.
fn decode(text: &str, start: usize, bytes: &mut Vec<u8>) -> usize {
    let at = skip(text, start, |byte| byte == b'\\');
    let hex = |from: usize, to: usize| u32::from_str_radix(text.get(from..to)?, 16).ok();
    let mut push = |byte| match byte {
        b'\\' => {}
        b'\n' => bytes.push(b'n'),
        b'\r' => bytes.push(b'r'),
        b'\t' => bytes.push(b't'),
        0 => bytes.push(b'0'),
        _ => bytes.push(byte),
    };
    let Some(&next) = text.as_bytes().get(at) else { return at };
    if next == b'u' {
        let (code, end) = if byte(text, at + 1) == b'{' {
            let close = skip(text, at + 2, |byte| byte.is_ascii_hexdigit());
            (hex(at + 2, close), close + usize::from(byte(text, close) == b'}'))
        } else {
            (hex(at + 1, at + 5), at + 5)
        };
        if let Some(character) = code.and_then(char::from_u32) {
            character.encode_utf8(&mut [0; 4]).bytes().for_each(push);
            return end;
        }
    } else if matches!(next, b'%' | b'x')
        && let Some(code) = hex(at + 1, at + 3)
    {
        push(code as u8);
        return at + 3;
    }
    push(next);
    at + 1
}
