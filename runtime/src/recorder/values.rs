//! The arguments of a recorded call: scalars, lengths, and perhaps the starts of two strings.

use std::fmt::{self, Display};

use crate::frame::slots::Slot;
use crate::value::encode::tag;
use crate::value::glance::{ELEMENTS, Kinds};
use crate::value::layout::Strings;

const WORDS: usize = 7;

// These numbers are part of the flight format.
const _: () = assert!(matches!(
    [
        tag::UNSIGNED,
        tag::SIGNED,
        tag::F32,
        tag::F64,
        tag::BOOL,
        tag::CHAR,
        tag::STRING,
        tag::BYTES,
        ELEMENTS
    ],
    [0, 1, 4, 5, 6, 7, 10, 12, 14]
));

#[derive(Clone, Copy, Default)]
pub struct Values {
    pub kinds: Kinds,
    /// A bit for each position that holds a secret.
    pub hidden: u8,
    /// One for each position that has a kind. The first two strings share the rest.
    pub words: [u64; WORDS],
}

/// What is kept of one argument. It shows as `Debug` would, and a string as its length.
#[derive(Clone, Copy)]
pub struct Kept {
    pub position: usize,
    pub kind: u8,
    pub is_hidden: bool,
    /// The index of its word.
    index: usize,
    pub word: u64,
}

/// The lowest bit of each position that is not 0.
#[inline(always)]
fn occupied(kinds: Kinds) -> Kinds {
    let halves = kinds | kinds >> 2;
    (halves | halves >> 1) & 0x1111_1111
}

/// How many positions are not 0. The baseline of x86-64 has no instruction that counts bits.
#[inline(always)]
fn count(kinds: Kinds) -> usize {
    (occupied(kinds).wrapping_mul(0x1111_1111) >> 28) as usize
}

/// Eight bytes of a text, with zeros past its end. Copying them to a buffer would stall the load.
#[inline(always)]
fn word_of(text: &[u8], part: usize) -> u64 {
    let rest = text.get(8 * part..).unwrap_or_default();
    match (rest.first_chunk(), text.last_chunk()) {
        (Some(whole), _) => u64::from_le_bytes(*whole),
        _ if rest.is_empty() => 0,
        (None, Some(last)) => u64::from_le_bytes(*last) >> (64 - 8 * rest.len()),
        (None, None) => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

impl Values {
    /// The slot's other words are left from earlier calls, and could be secret.
    #[inline(always)]
    pub fn of(slot: &Slot) -> Self {
        let (kinds, all) = (slot.kinds.get(), slot.glance.words());
        let used = count(kinds);
        let word = |index: usize| if index < used { all[index].get() } else { 0 };
        Self { kinds, hidden: 0, words: [word(0), word(1), word(2), word(3), word(4), 0, 0] }
    }

    #[inline(always)]
    pub fn string_count(&self) -> usize {
        8 - count(self.kinds ^ (0x1111_1111 * (Kinds::from(tag::STRING) + 1)))
    }

    /// The words in which the first or second string starts, as far as scalars leave them free.
    /// They count from the end, so that the code for each has a fixed place.
    #[inline(always)]
    fn room(&self, string: usize) -> impl Iterator<Item = usize> + use<> {
        let room: &[usize] = match (self.string_count(), string) {
            (1, 0) => &[6, 5, 4, 3],
            (2.., 0) => &[6, 4, 2],
            (2.., 1) => &[5, 3],
            _ => &[],
        };
        let used = count(self.kinds);
        room.iter().copied().take_while(move |index| *index >= used)
    }

    /// Fills each [`Self::room`].
    #[inline(always)]
    pub fn add_text(&mut self, [first, second]: Strings<'_>) {
        let (used, is_alone) = (count(self.kinds), self.string_count() == 1);
        let mut put = |index: usize, text: &[u8], part: usize| {
            if index >= used {
                self.words[index] = word_of(text, part);
            }
        };
        put(6, first, 0);
        if is_alone {
            put(5, first, 1);
            put(4, first, 2);
            put(3, first, 3);
        } else {
            put(4, first, 1);
            put(2, first, 2);
            put(5, second, 0);
            put(3, second, 1);
        }
    }

    /// The start of a string, in the manner of `Debug`.
    pub fn quoted(&self, kept: Kept) -> String {
        let earlier = self.iter().take(kept.index).filter(|it| it.kind == tag::STRING).count();
        let bytes = self.room(earlier).flat_map(|index| self.words[index].to_le_bytes());
        let known: Vec<_> = bytes.take(kept.word.try_into().unwrap_or(usize::MAX)).collect();
        crate::value::decode::quoted(&known, kept.word)
    }

    #[cfg(all(unix, feature = "output"))]
    pub fn remove_text(&mut self) {
        self.words[count(self.kinds).min(WORDS)..].fill(0);
    }

    pub fn hide(&mut self, kept: Kept) {
        self.hidden |= 1 << kept.position;
        self.words[kept.index] = 0;
    }

    pub fn iter(self) -> impl Iterator<Item = Kept> {
        let kinds = (0..8).filter_map(move |position: usize| {
            Some((position, ((self.kinds >> (4 * position) & 0xf) as u8).checked_sub(1)?))
        });
        kinds.zip(self.words).enumerate().map(move |(index, ((position, kind), word))| Kept {
            position,
            kind,
            is_hidden: self.hidden >> position & 1 == 1,
            index,
            word,
        })
    }

    pub fn at(self, position: usize) -> Option<Kept> {
        self.iter().find(|kept| kept.position == position)
    }
}

impl Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = self.word;
        match self.kind {
            _ if self.is_hidden => f.write_str("[redacted]"),
            tag::UNSIGNED => word.fmt(f),
            tag::SIGNED => (word as i64).fmt(f),
            tag::F32 => write!(f, "{:?}", f32::from_bits(word as u32)),
            tag::F64 => write!(f, "{:?}", f64::from_bits(word)),
            tag::BOOL => (word != 0).fmt(f),
            tag::CHAR => write!(f, "{:?}", char::from_u32(word as u32).unwrap_or_default()),
            tag::STRING if word == 0 => f.write_str("\"\""),
            tag::STRING => write!(f, "\"…\" ({word} bytes)"),
            tag::BYTES => write!(f, "[{word} bytes]"),
            ELEMENTS => write!(f, "[… {word} elements]"),
            _ => f.write_str("…"),
        }
    }
}
