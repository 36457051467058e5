//! Code that every edition accepts, without std, and that the strictest lints leave alone.

#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused_qualifications, unused_results, single_use_lifetimes)]
#![deny(clippy::pedantic, clippy::nursery, clippy::unwrap_used, clippy::panic)]
#![allow(clippy::missing_errors_doc, clippy::missing_const_for_fn, clippy::must_use_candidate)]

use core::num::ParseIntError;

/// A sum so far.
#[derive(Debug, Default)]
pub struct Total(u32);

#[ATTRIBUTE]
impl Total {
    /// Adds a number.
    pub fn add(&mut self, text: &str) -> Result<&mut Self, ParseIntError> {
        if text.is_empty() {
            return Ok(self);
        }
        self.0 += parse(text)?;
        Ok(self)
    }

    /// The sum.
    #[inline]
    pub const fn get(&self) -> u32 {
        self.0
    }

    /// Each number up to the sum.
    pub fn steps(self) -> impl Iterator<Item = u32> {
        0..self.0
    }
}

#[ATTRIBUTE]
fn parse(text: &str) -> Result<u32, ParseIntError> {
    text.trim().parse()
}

/// The first word that is longer than `shortest`.
#[ATTRIBUTE]
pub fn longer<'a>(words: &[&'a str], shortest: usize, _unused: u8) -> Option<&'a str> {
    let last = words.last()?;
    for word in words {
        match word.len() {
            0 => {}
            length if length > shortest => return Some(word),
            _ => assert!(word.len() <= shortest, "{} is long", word),
        }
    }
    Some(last)
}

/// Something with a weight.
#[ATTRIBUTE]
pub trait Weigh {
    /// In grams.
    fn grams(&self) -> u32;

    /// Writes the weight.
    fn show(&self, out: &mut dyn core::fmt::Write, unit: char) -> core::fmt::Result {
        write!(out, "{}", self.grams())?;
        out.write_char(unit)
    }
}

/// Calls `visit` twice.
#[ATTRIBUTE]
pub fn twice<T: Clone, F: FnMut(T)>(value: T, mut visit: F) {
    visit(value.clone());
    visit(value);
}

/// A place in a ranking.
#[derive(Debug, PartialEq, Eq)]
pub struct Rank(u8);

#[ATTRIBUTE]
impl Ord for Rank {
    fn cmp(&self, other: &Self) -> core::cmp::Ordering {
        other.0.cmp(&self.0)
    }
}

#[ATTRIBUTE]
impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// The first few ranks.
#[ATTRIBUTE]
pub fn podium() -> impl Iterator<Item = Rank> {
    const PLACES: u8 = 3;
    (0..PLACES).map(Rank)
}

macro_rules! refuse {
    () => {
        return Err(core::fmt::Error)
    };
}

/// Accepts only the best.
#[ATTRIBUTE]
#[expect(clippy::needless_pass_by_value)]
pub fn admit(rank: Rank, _round: u8) -> core::fmt::Result {
    if rank.0 > 0 {
        refuse!();
    }
    Ok(())
}
