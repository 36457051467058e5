//! The little that a live call keeps of its arguments: scalars and lengths, and no pointer.

use std::cell::Cell;

use super::decode;
use super::encode::{copy_short, tag};
use super::held::Held;

/// Of the first so many arguments,
const POSITIONS: u32 = 8;
/// so many are kept.
const WORDS: usize = 5;
/// Where nothing unwinds, this is all that a report will have of a string.
const PREFIX_BYTES: usize = if cfg!(panic = "abort") { 32 } else { 0 };

/// What can be had of a value with one load.
#[derive(Clone, Copy)]
pub enum Glimpse<'a> {
    Nothing,
    /// A tag of the encoding, and its word.
    Word(u8, u64),
    /// The start of a string, and its length.
    String(&'a [u8], usize),
    Elements(usize),
}

/// Stands for `Elements`, since a position has four bits.
pub const ELEMENTS: u8 = 14;

/// The known bytes of a call's first two strings.
pub type Strings<'a> = [&'a [u8]; 2];

#[derive(Clone)]
#[repr(C)]
pub struct Glance {
    words: [Cell<u64>; WORDS],
    prefixes: [Cell<[u8; PREFIX_BYTES]>; WORDS],
}

/// For each position, 0 or its tag plus 1. It is a constant for a function, stored by the slot.
pub type Kinds = u32;

pub struct GlanceWriter<'a> {
    glance: &'a Glance,
    position: u32,
    used: usize,
    pub(crate) kinds: Kinds,
}

impl Glance {
    pub(crate) const fn new() -> Self {
        Self {
            words: [const { Cell::new(0) }; WORDS],
            prefixes: [const { Cell::new([0; PREFIX_BYTES]) }; WORDS],
        }
    }

    #[inline(always)]
    pub(crate) fn writer(&self) -> GlanceWriter<'_> {
        GlanceWriter { glance: self, position: 0, used: 0, kinds: 0 }
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[Cell<u64>; WORDS] {
        &self.words
    }

    /// The text of each argument in turn, where there is any. It never ends.
    pub(crate) fn texts(&self, mut kinds: Kinds) -> impl Iterator<Item = Option<String>> {
        let mut stored = self.words.iter().zip(&self.prefixes);
        std::iter::repeat_with(move || {
            let kind = (kinds & 0xf) as u8;
            kinds >>= 4;
            let (kind, (word, prefix)) = (kind.checked_sub(1)?, stored.next()?);
            let (word, prefix) = (word.get(), prefix.get());
            match kind {
                ELEMENTS => Some(format!("[… {word} elements]")),
                tag::STRING => {
                    Some(decode::quoted(&prefix[..prefix.len().min(word as usize)], word))
                }
                _ => decode::text(&[&[kind][..], &word.to_le_bytes()].concat()).ok(),
            }
        })
    }
}

impl GlanceWriter<'_> {
    /// With the argument types known, all but the store is done at compile time.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push(&mut self, held: &impl Held) {
        let position = self.position;
        self.position += 1;
        if position >= POSITIONS || self.used == WORDS {
            return;
        }
        let (kind, word) = match held.glance() {
            Glimpse::Nothing => return,
            Glimpse::Word(kind, word) => (kind, word),
            Glimpse::Elements(length) => (ELEMENTS, length as u64),
            Glimpse::String(known, length) => {
                if cfg!(panic = "abort") {
                    let mut prefix = [0; PREFIX_BYTES];
                    copy_short(&mut prefix, &known[..known.len().min(prefix_bytes())]);
                    self.glance.prefixes[self.used].set(prefix);
                }
                (tag::STRING, length as u64)
            }
        };
        self.glance.words[self.used].set(word);
        self.kinds |= u32::from(kind + 1) << (4 * position);
        self.used += 1;
    }
}

#[inline(always)]
fn prefix_bytes() -> usize {
    PREFIX_BYTES
}
