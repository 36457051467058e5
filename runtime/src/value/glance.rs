//! The little that a live call keeps of its arguments: scalars and lengths, and no pointer.

use std::cell::Cell;

use super::decode;
use super::encode::tag;
use super::forms::Form;

/// Of the first so many arguments,
const POSITIONS: usize = 8;
/// so many are kept.
const WORDS: usize = 5;
/// Where nothing unwinds, this is all that a report will have of a string.
const PREFIX_BYTES: usize = if cfg!(panic = "abort") { 32 } else { 0 };

/// Stands for the length of a list, since a position has four bits.
pub const ELEMENTS: u8 = 14;

#[derive(Clone)]
#[repr(C)]
pub struct Glance {
    words: [Cell<u64>; WORDS],
    prefixes: [Cell<[u8; PREFIX_BYTES]>; WORDS],
}

/// For each position, 0 or its tag plus 1. It is a constant for a function, stored by the slot.
pub type Kinds = u32;

pub const fn kinds(forms: &[Form]) -> Kinds {
    let (mut kinds, mut position, mut used) = (0, 0, 0);
    while position < forms.len() && position < POSITIONS && used < WORDS {
        let kind = forms[position].kind();
        kinds |= (kind as Kinds) << (4 * position);
        (position, used) = (position + 1, used + (kind != 0) as usize);
    }
    kinds
}

impl Glance {
    pub(crate) const fn new() -> Self {
        Self {
            words: [const { Cell::new(0) }; WORDS],
            prefixes: [const { Cell::new([0; PREFIX_BYTES]) }; WORDS],
        }
    }

    /// Keeps `word` after `used` others if there is room, and gives the new count.
    #[inline(always)]
    pub(crate) fn keep(&self, used: usize, word: u64) -> usize {
        if used < WORDS {
            self.words[used].set(word);
        }
        used + 1
    }

    /// The same for the known bytes of a string, and its length.
    #[inline(always)]
    pub(crate) fn keep_string(&self, used: usize, (_known, length): (&[u8], u64)) -> usize {
        #[cfg(panic = "abort")]
        if let Some(place) = self.prefixes.get(used) {
            let mut prefix = [0; PREFIX_BYTES];
            super::encode::copy_short(&mut prefix, &_known[.._known.len().min(PREFIX_BYTES)]);
            place.set(prefix);
        }
        self.keep(used, length)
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
