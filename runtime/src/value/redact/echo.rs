//! Finds hidden values where else they turn up: raw or escaped, whole or cut.

use std::cell::OnceCell;

use super::extent::{after_quote, byte, is_boundary, is_word, skip, string};
use super::harmless::looks_random;
use super::trigrams::Trigrams;
use super::unescape::Unescaped;
use super::{CUT, Span};
use crate::order;

/// Hiding a shorter value everywhere would give it away: `[redacted]://db`.
const SHORTEST: usize = 12;
/// Of a value that was cut, this much is enough to know it by.
const SHORTEST_CUT: usize = 6;
/// This much of a value's start is hidden whatever follows. It also bounds the work per byte.
const UNMISTAKABLE: usize = 24;

/// The values that were hidden in one finding.
#[derive(Default)]
pub struct Hidden {
    long: Vec<Known>,
    /// The others, each followed by a line end, which unescaped text cannot hold.
    short: Vec<u8>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Known {
    bytes: Vec<u8>,
    /// Set if only the start is known: whether the value has spaces, and so may go on past one.
    cut: Option<bool>,
}

impl Hidden {
    /// Remembers the strings in `value`, or all of it if it has none.
    pub fn learn(&mut self, value: &str) {
        let mut at = skip(value, 0, |byte| byte != b'"');
        if at == value.len() || !b"\"\\b([{ ".contains(&byte(value, at.saturating_sub(1))) {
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

    /// Remembers `content`, and those parts of it that are secrets by themselves: the token
    /// after `Bearer`, the value of a cookie, the lines of a key.
    pub fn learn_string(&mut self, content: &str) {
        self.add(content);
        let in_part = |byte| {
            !matches!(byte, b' ' | b'\n' | b'=' | b';' | b':' | b'@' | b'&' | b',' | b'"' | b'\\')
        };
        let mut at = 0;
        while at + SHORTEST <= content.len() {
            let end = skip(content, at, in_part);
            let (lead, part) = (&content[..at], &content[at..end]);
            if (SHORTEST..content.len()).contains(&part.len())
                && (looks_random(part)
                    || ["=", "Bearer ", "Basic "].iter().any(|it| lead.ends_with(it)))
            {
                self.add(part);
            }
            at = end + if content[end..].starts_with("\\n") { 2 } else { 1 };
        }
    }

    fn add(&mut self, content: &str) {
        let cut = if content.is_ascii() { None } else { content.find(CUT) };
        let start = &content[..cut.unwrap_or(content.len())];
        let bytes = Unescaped::new(start).bytes;
        if bytes.len() >= SHORTEST_CUT && (cut.is_some() || start.len() >= SHORTEST) {
            let cut = cut.map(|_| start.contains([' ', '\n']) || start.contains("\\n"));
            self.long.push(Known { bytes: bytes.into_owned(), cut });
        } else if !bytes.is_empty() {
            self.short.extend_from_slice(&bytes);
            self.short.push(b'\n');
        }
    }

    /// Ends the learning.
    pub fn index(&mut self) -> Echoes<'_> {
        order::sort_by(&mut self.long, Known::cmp);
        self.long.dedup();
        let (long, mut roots) = (&*self.long, Vec::<&Known>::new());
        let mut starts = None;
        for known in long {
            let root = roots.last().filter(|root| known.bytes.starts_with(&root.bytes));
            roots.push(root.copied().unwrap_or(known));
            starts.get_or_insert_with(|| Box::new(Trigrams::EMPTY)).add(&known.bytes);
        }
        Echoes { long, roots, starts, short: &self.short, sorted_short: OnceCell::new() }
    }
}

/// Hidden values, sorted for search.
pub struct Echoes<'a> {
    long: &'a [Known],
    /// For each long value, the shortest one that it starts with.
    roots: Vec<&'a Known>,
    starts: Option<Box<Trigrams>>,
    short: &'a [u8],
    sorted_short: OnceCell<Vec<&'a [u8]>>,
}

impl Echoes<'_> {
    /// Whether `literal` is just one of the values that are too short to hide everywhere.
    pub fn is_short_value(&self, literal: &str) -> bool {
        let sorted = self.sorted_short.get_or_init(|| {
            let mut values: Vec<_> = self.short.split(|&byte| byte == b'\n').collect();
            values.retain(|value| !value.is_empty());
            order::sort_by(&mut values, Ord::cmp);
            values
        });
        sorted.binary_search(&&*Unescaped::new(literal).bytes).is_ok()
    }

    /// Adds the places where `text` repeats a hidden value.
    pub fn find(&self, text: &str, found: &mut Vec<Span>) {
        let Some(starts) = &self.starts else { return };
        let plain = Unescaped::new(text);
        let (mut from, mut covered) = (0, 0);
        while let Some(at) = starts.find(&plain.bytes, from) {
            from = at + 1;
            let Some((length, cut)) = self.at_start(&plain.bytes[at..]) else { continue };
            from = at + length;
            let mut end = text.ceil_char_boundary(plain.origin(from));
            if text[end..].starts_with(CUT) {
                end += CUT.len();
            } else if let Some(has_spaces) = cut {
                end = rest_of_value(text, end.max(covered), has_spaces);
                covered = end;
            }
            found.push(text.floor_char_boundary(plain.origin(at))..end);
        }
    }

    /// The length of the echo that `text` starts with, and the cut of its value if it got there.
    fn at_start(&self, text: &[u8]) -> Option<(usize, Option<bool>)> {
        let shared = |index: usize| {
            self.long[index].bytes.iter().zip(text).take_while(|(a, b)| a == b).count()
        };
        let next = self.long.partition_point(|known| *known.bytes <= *text);
        let neighbours = next.saturating_sub(1)..self.long.len().min(next + 1);
        let (length, index) = neighbours.map(|index| (shared(index), index)).max()?;
        let (root, rest) = (self.roots[index], &text[length..]);
        let ends_word = || is_word(text[length - 1]) && !rest.first().copied().is_some_and(is_word);
        let is_echo = length >= root.bytes.len().min(UNMISTAKABLE)
            || length >= 3 && rest.starts_with(CUT.as_bytes())
            || length >= SHORTEST && ends_word();
        let reached = [&self.long[index], root].into_iter().filter(|it| it.bytes.len() <= length);
        is_echo.then(|| (length, reached.filter_map(|known| known.cut).max()))
    }
}

/// Where a value ends of which only the start is known.
fn rest_of_value(text: &str, mut at: usize, has_spaces: bool) -> usize {
    while at < text.len() {
        let closes = after_quote(text, at).is_some_and(|after| is_boundary(text, after));
        if closes || !has_spaces && byte(text, at).is_ascii_whitespace() {
            break;
        }
        at = skip(text, at, |byte| byte == b'\\').max(at + 1);
    }
    at
}
