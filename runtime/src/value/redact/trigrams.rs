//! Skips quickly to the few places where a word of interest may begin.

/// The first three bytes of some words. Only five bits of a byte count, so case does not.
#[derive(Clone)]
pub struct Trigrams([u32; 1024]);

impl Trigrams {
    pub const EMPTY: Self = Self([0; 1024]);

    /// Adds a word of at least two bytes.
    pub const fn add(&mut self, word: &[u8]) {
        self.0[row(word[0], word[1])] |= if word.len() > 2 { 1 << (word[2] & 31) } else { !0 };
    }

    pub const fn add_all(&mut self, mut words: &[&str]) {
        while let [word, rest @ ..] = words {
            self.add(word.as_bytes());
            words = rest;
        }
    }

    /// The first position from `from` on at which one of the words may begin.
    pub fn find(&self, text: &[u8], mut from: usize) -> Option<usize> {
        let hit = |three: &[u8]| self.0[row(three[0], three[1])] >> (three[2] & 31) & 1 == 1;
        // One bounds check for eight positions.
        while let Some(block) = text.get(from..from + 10) {
            for at in 0..8 {
                if hit(&block[at..]) {
                    return Some(from + at);
                }
            }
            from += 8;
        }
        text.get(from..)?.windows(3).position(hit).map(|at| from + at)
    }
}

const fn row(first: u8, second: u8) -> usize {
    (first as usize & 31) << 5 | second as usize & 31
}
