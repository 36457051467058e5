//! Guards that every edition accepts, without std, and that the strictest lints leave alone.

#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused_qualifications, unused_results, single_use_lifetimes)]
#![deny(clippy::pedantic, clippy::nursery, clippy::unwrap_used, clippy::panic)]
#![allow(clippy::missing_errors_doc, clippy::missing_const_for_fn, clippy::must_use_candidate)]

use core::num::ParseIntError;

use RUNTIME::{check, ensures, guard, invariant, requires};

/// It fits the display.
#[guard]
pub const fn fits(n: u32) -> bool {
    n > 0 && n < 1_000
}

/// It could be a number.
#[guard]
pub fn numeric(text: &str) -> bool {
    if text.len() > 9 {
        return false;
    }
    let digits = text.trim();
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// A sum so far.
#[derive(Debug)]
pub struct Total(u32);

#[invariant(self.0 == 0 || fits(self.0))]
impl Total {
    /// Starts at `n`.
    pub const fn new(n: u32) -> Self {
        Self(n)
    }

    /// Adds a number.
    #[requires(numeric(text), "it was {}", text, warn)]
    #[ensures(|ret| ret.is_err() || self.0 >= old(self.0), debug)]
    pub fn add(&mut self, text: &str) -> Result<u32, ParseIntError> {
        const MOST: u32 = 99;
        let n: u32 = text.parse()?;
        check!(n <= MOST, else = Ok(self.0));
        self.0 += n;
        Ok(self.0)
    }

    /// Starts again.
    pub fn clear(&mut self) {
        self.0 = 0;
    }
}

/// The middle of a list.
#[requires(const { N > 0 })]
#[requires(list[0] <= list[N - 1] && matches!(mode, 0 | 1))]
#[ensures(|ret| list.contains(ret))]
pub fn middle<const N: usize>(list: &[u8; N], mode: u8) -> u8 {
    check!(list.len() > usize::from(mode));
    list[N / 2]
}

/// Half of an even number.
#[requires(n.is_multiple_of(2), else = None)]
#[ensures(|ret| ret.is_some())]
pub const fn half(n: u32) -> Option<u32> {
    Some(n / 2)
}
