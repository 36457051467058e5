//! Finds hidden values where else they turn up: raw or escaped, whole or cut.

use super::extent::{after_quote, byte, is_boundary, is_word, skip, string};
use super::harmless::looks_random;
use super::{CUT, Span};

/// Hiding a shorter value everywhere would give it away: `[redacted]://db`.
const SHORTEST: usize = 12;
/// Of a value that was cut, this much is enough to know it by.
const SHORTEST_CUT: usize = 6;
/// This much of a value's start is hidden before a cut.
const SHORTEST_STUB: usize = 3;
/// This much of a value's start is hidden whatever follows. It also bounds the work per byte.
const UNMISTAKABLE: usize = 24;

/// The values that were hidden in one finding.
#[derive(Default)]
pub struct Hidden {
    long: Vec<Known>,
    /// Values of any length, which are masked where a literal in the source is just that.
    whole: Vec<Vec<u8>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Known {
    bytes: Vec<u8>,
    cut: bool,
    has_spaces: bool,
}

impl Hidden {
    /// Remembers the strings in `value`, or all of it if it has none.
    pub fn learn(&mut self, value: &str) {
        let mut at = skip(value, 0, |byte| byte != b'"');
        if at == value.len()
            || !matches!(
                byte(value, at.saturating_sub(1)),
                b'"' | b'\\' | b'b' | b'(' | b'[' | b'{' | b' '
            )
        {
            return self.learn_string(value.trim_matches(['\'', '`']));
        }
        let mut from = 0;
        while let Some((content, after)) =
            string(value, from + value[from..at].trim_end_matches('\\').len())
        {
            if byte(value, after) != b':' {
                self.learn_string(&value[content]);
            }
            (from, at) = (after, skip(value, after, |byte| byte != b'"'));
        }
    }

    /// Remembers `content`, and those parts of it that are secrets by themselves.
    pub fn learn_string(&mut self, content: &str) {
        self.add(content);
        let mut is_announced = false;
        for piece in
            content.split_inclusive([' ', '=', ';', ':', '@', '&', ',', '"', '\n', '(', ')'])
        {
            let part = piece
                .trim_end_matches([' ', '=', ';', ':', '@', '&', ',', '"', '\n', '(', ')', '\\']);
            if part.len() < content.len()
                && part.len() >= SHORTEST
                && (is_announced || looks_random(part))
            {
                self.add(part);
            }
            is_announced = piece.ends_with('=') || matches!(piece, "Bearer " | "Basic ");
        }
        // The lines of a key turn up one by one.
        if content.contains("\\n") {
            content.split("\\n").filter(|line| looks_random(line)).for_each(|line| self.add(line));
        }
    }

    fn add(&mut self, content: &str) {
        let (start, cut) =
            content.split_once(CUT).map_or((content, false), |(start, _)| (start, true));
        let bytes = unescape(start, |_| ());
        if bytes.len() >= SHORTEST_CUT && (cut || start.len() >= SHORTEST) {
            let has_spaces = start.contains([' ', '\n']) || start.contains("\\n");
            self.long.push(Known { bytes: bytes.clone(), cut, has_spaces });
        }
        self.whole.push(bytes);
    }

    /// Ends the learning.
    pub fn index(mut self) -> Echoes {
        self.long.sort_unstable();
        self.long.dedup();
        self.whole.sort_unstable();
        let (mut roots, mut starts) = (Vec::<usize>::new(), [0; 64]);
        for (index, known) in self.long.iter().enumerate() {
            let root =
                roots.last().filter(|&&root| known.bytes.starts_with(&self.long[root].bytes));
            roots.push(root.copied().unwrap_or(index));
            let (word, bit) = start_bit(&known.bytes);
            starts[word] |= bit;
        }
        Echoes { hidden: self, roots, starts }
    }
}

/// Hidden values, sorted for search.
pub struct Echoes {
    hidden: Hidden,
    /// For each value, the shortest one that it starts with.
    roots: Vec<usize>,
    /// A filter on the first bytes of the values.
    starts: [u64; 64],
}

impl Echoes {
    /// Whether `literal` is one of the hidden values, however short.
    pub fn is_whole(&self, literal: &str) -> bool {
        !self.hidden.whole.is_empty()
            && self.hidden.whole.binary_search(&unescape(literal, |_| ())).is_ok()
    }

    /// Adds the places where `text` repeats a hidden value.
    pub fn find(&self, text: &str, found: &mut Vec<Span>) {
        if self.hidden.long.is_empty() {
            return;
        }
        let plain = unescape(text, |_| ());
        // Few texts hold an echo, so the way back to their positions is built on demand.
        let mut origins = Vec::new();
        let mut at = 0;
        while at + SHORTEST_STUB <= plain.len() {
            let (word, bit) = start_bit(&plain[at..]);
            let echo =
                if self.starts[word] & bit == 0 { None } else { self.at_start(&plain[at..]) };
            let Some((length, open)) = echo else {
                at += 1;
                continue;
            };
            if origins.is_empty() {
                unescape(text, |origin| origins.push(origin));
                origins.push(text.len());
            }
            let start = text.floor_char_boundary(origins[at]);
            let mut end = text.ceil_char_boundary(origins[at + length]);
            if text[end..].starts_with(CUT) {
                end += CUT.len();
            } else if let Some(known) = open {
                end = rest_of(known, text, end);
            }
            found.push(start..end);
            at = origins.partition_point(|&origin| origin < end).max(at + length);
        }
    }

    /// The length of the echo that `text` starts with, and its value if more of that may follow.
    fn at_start(&self, text: &[u8]) -> Option<(usize, Option<&Known>)> {
        let long = &self.hidden.long;
        let shared =
            |index: usize| long[index].bytes.iter().zip(text).take_while(|(a, b)| a == b).count();
        let next = long.partition_point(|known| *known.bytes <= *text);
        let neighbours = next.saturating_sub(1)..long.len().min(next + 1);
        let (length, index) = neighbours.map(|index| (shared(index), index)).max()?;
        let root = &long[self.roots[index]];
        let open =
            [&long[index], root].into_iter().find(|known| known.cut && known.bytes.len() <= length);
        let rest = &text[length..];
        let ends_word =
            !rest.first().copied().is_some_and(is_word) && is_word(text[length.max(1) - 1]);
        let is_echo = length >= root.bytes.len().min(UNMISTAKABLE)
            || length >= SHORTEST_STUB && rest.starts_with(CUT.as_bytes())
            || length >= SHORTEST && ends_word;
        is_echo.then_some((length, open))
    }
}

fn start_bit(bytes: &[u8]) -> (usize, u64) {
    let hash =
        u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]).wrapping_mul(0x9e37_79b1) >> 20;
    (hash as usize / 64, 1 << (hash % 64))
}

/// Where a value ends of which only the start is known.
fn rest_of(known: &Known, text: &str, mut at: usize) -> usize {
    while at < text.len() {
        let closes = after_quote(text, at).is_some_and(|after| is_boundary(text, after));
        if closes || !known.has_spaces && byte(text, at).is_ascii_whitespace() {
            break;
        }
        at = skip(text, at, |byte| byte == b'\\').max(at + 1);
    }
    at
}

/// Gives the same bytes for a text however often it was escaped, and tells where each came from.
///
/// Backslashes are dropped, and a control character becomes the letter of its escape.
fn unescape(text: &str, mut origin: impl FnMut(usize)) -> Vec<u8> {
    let (mut plain, mut at) = (Vec::with_capacity(text.len()), 0);
    while at < text.len() {
        let from = at;
        at = skip(text, at, |byte| byte == b'\\');
        let mut push = |byte| {
            origin(from);
            plain.push(match byte {
                b'\n' => b'n',
                b'\r' => b'r',
                b'\t' => b't',
                0 => b'0',
                _ => byte,
            });
        };
        let hex = |start: usize, end: usize| u32::from_str_radix(text.get(start..end)?, 16).ok();
        let next = byte(text, at);
        if next == b'u' && at > from {
            let (code, end) = if byte(text, at + 1) == b'{' {
                let close = skip(text, at + 2, |byte| byte.is_ascii_hexdigit());
                (hex(at + 2, close), close + usize::from(byte(text, close) == b'}'))
            } else {
                (hex(at + 1, at + 5), at + 5)
            };
            if let Some(character) = code.and_then(char::from_u32) {
                character.encode_utf8(&mut [0; 4]).bytes().for_each(push);
                at = end;
                continue;
            }
        } else if (next == b'%' || next == b'x' && at > from)
            && let Some(code) = hex(at + 1, at + 3)
        {
            if code != u32::from(b'\\') {
                push(code as u8);
            }
            at += 3;
            continue;
        }
        if at < text.len() {
            push(next);
        }
        at += 1;
    }
    plain
}
