//! Stores values as bytes, so that text is made only for the few that reach a report.
//!
//! The format never leaves the process. A value that runs out of room simply ends early.

use std::fmt;
use std::mem::size_of_val;

use super::{Missing, user};

/// The most that one value takes.
pub const VALUE_BYTES: usize = 1_024;
/// Of a collection, so many elements are kept.
pub const ELEMENTS: usize = 16;
/// Of a string inside another value, so many bytes are kept.
const NESTED_TEXT_BYTES: usize = 128;

/// The byte that starts a value.
pub mod tag {
    pub const UNSIGNED: u8 = 0;
    pub const SIGNED: u8 = 1;
    pub const WIDE_UNSIGNED: u8 = 2;
    pub const WIDE_SIGNED: u8 = 3;
    pub const F32: u8 = 4;
    pub const F64: u8 = 5;
    pub const BOOL: u8 = 6;
    pub const CHAR: u8 = 7;
    /// Nanoseconds, as a wide number.
    pub const DURATION: u8 = 8;
    pub const ADDRESS: u8 = 9;
    /// The whole length in 8 bytes, the kept length in 2, and the kept bytes.
    pub const STRING: u8 = 10;
    /// What a formatter wrote: whether it was cut, the length in 2 bytes, and the bytes.
    pub const TEXT: u8 = 11;
    /// The length alone.
    pub const BYTES: u8 = 12;
    pub const MISSING: u8 = 13;
    pub const NONE: u8 = 14;
    // Each of these is followed by its whole length, and by its elements up to an `END`.
    pub const LIST: u8 = 15;
    pub const SET: u8 = 16;
    pub const MAP: u8 = 17;
    pub const TUPLE: u8 = 18;
    pub const END: u8 = 19;
    // Each of these is followed by one value, and the ranges by two.
    pub const SOME: u8 = 20;
    pub const OK: u8 = 21;
    pub const ERR: u8 = 22;
    pub const RANGE: u8 = 23;
    pub const RANGE_INCLUSIVE: u8 = 24;
    /// Stands alone, for a type that marks itself secret.
    pub const SECRET: u8 = 25;
}

pub struct Encoder<'a> {
    bytes: &'a mut [u8],
    length: usize,
    /// Where the current value must end.
    limit: usize,
    nesting: u32,
    /// Why the user's formatters must not run, if so.
    pub(crate) refusal: Option<Missing>,
    pub(crate) memo: Option<&'a mut Memo>,
}

impl<'a> Encoder<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self { limit: bytes.len(), bytes, length: 0, nesting: 0, refusal: None, memo: None }
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.length
    }

    /// Writes one of several values, after its length. `kept` bytes stay free for the others.
    #[inline(always)]
    pub(crate) fn framed(&mut self, kept: usize, write: impl FnOnce(&mut Self)) {
        let (start, end) = (self.length, self.bytes.len());
        if end - start < 2 {
            return;
        }
        self.length += 2;
        self.limit = (self.length + VALUE_BYTES).min(end.saturating_sub(kept)).max(self.length);
        write(self);
        let length = (self.length - start - 2) as u16;
        self.bytes[start..start + 2].copy_from_slice(&length.to_le_bytes());
    }

    /// Room for `length` bytes. Once something did not fit, nothing after it does.
    #[inline(always)]
    fn claim(&mut self, length: usize) -> Option<&mut [u8]> {
        let (start, end) = (self.length, self.length + length);
        if end > self.limit {
            self.limit = start;
            return None;
        }
        self.length = end;
        self.bytes.get_mut(start..end)
    }

    #[inline(always)]
    pub(crate) fn put<const N: usize>(&mut self, tag: u8, data: [u8; N]) {
        if let Some(room) = self.claim(1 + N) {
            room[0] = tag;
            room[1..].copy_from_slice(&data);
        }
    }

    /// Copies a value that was encoded earlier.
    #[inline]
    pub(crate) fn copy(&mut self, encoded: &[u8]) {
        let kept = encoded.len().min(self.limit - self.length);
        self.claim(kept).into_iter().for_each(|room| room.copy_from_slice(&encoded[..kept]));
    }

    #[inline]
    pub(crate) fn missing(&mut self, why: Missing) {
        self.put(tag::MISSING, [why as u8]);
    }

    /// A string of `length` bytes that starts with `known`.
    #[inline]
    pub(crate) fn string(&mut self, known: &[u8], length: usize) {
        const HEAD: usize = 11;
        let cap = if self.nesting == 0 { VALUE_BYTES } else { NESTED_TEXT_BYTES };
        let kept = known.len().min(cap).min((self.limit - self.length).saturating_sub(HEAD));
        if let Some(room) = self.claim(HEAD + kept) {
            room[0] = tag::STRING;
            room[1..9].copy_from_slice(&(length as u64).to_le_bytes());
            room[9..HEAD].copy_from_slice(&(kept as u16).to_le_bytes());
            copy_short(&mut room[HEAD..], &known[..kept]);
        }
    }

    #[inline(always)]
    pub(crate) fn collection<T>(
        &mut self,
        tag: u8,
        length: usize,
        elements: impl Iterator<Item = T>,
        mut write: impl FnMut(T, &mut Self),
    ) {
        self.put(tag, (length as u64).to_le_bytes());
        self.nesting += 1;
        for element in elements.take(ELEMENTS) {
            if self.length == self.limit {
                break;
            }
            write(element, self);
        }
        self.nesting -= 1;
        self.put(tag::END, []);
    }

    /// Runs a formatter of the user's, whatever `refusal` says.
    pub(crate) fn text(&mut self, first_piece_only: bool, text: fmt::Arguments<'_>) {
        const HEAD: usize = 4;
        let Some(room) = self.bytes.get_mut(self.length + HEAD..self.limit) else { return };
        let Some(formatted) = user::format(room, first_piece_only, text) else {
            return self.missing(Missing::FormatterFailed);
        };
        let [low, high] = (formatted.length as u16).to_le_bytes();
        self.put(tag::TEXT, [u8::from(formatted.is_cut), low, high]);
        self.length += formatted.length;
    }

    #[inline]
    pub(crate) fn debug(&mut self, value: &dyn fmt::Debug) {
        match self.refusal {
            Some(why) => self.missing(why),
            None => self.text(false, format_args!("{value:?}")),
        }
    }

    /// Formats what `value` borrows, unless a callee of this call already has.
    #[inline]
    pub(crate) fn borrowed<T: fmt::Debug + ?Sized>(&mut self, value: &T) {
        match self.refusal {
            Some(why) => self.missing(why),
            None => {
                let address = std::ptr::from_ref(value).addr();
                self.remembered(&value, (address, size_of_val(value)), std::any::type_name::<T>());
            }
        }
    }

    fn remembered(
        &mut self,
        value: &dyn fmt::Debug,
        place: (usize, usize),
        type_name: &'static str,
    ) {
        let Some(memo) = self.memo.take() else { return self.debug(value) };
        let is_same = |entry: &&Remembered| {
            entry.place == place
                && entry.position >= memo.since
                && entry.type_name == Some(type_name)
        };
        if let Some(entry) = memo.entries.iter().find(is_same) {
            self.copy(&entry.bytes[..entry.length]);
        } else {
            let start = self.length;
            self.debug(value);
            // Two trait objects at one address may be of different types.
            if !type_name.starts_with("dyn ") {
                memo.next = (memo.next + 1) % memo.entries.len();
                let (entry, encoded) =
                    (&mut memo.entries[memo.next], &self.bytes[start..self.length]);
                (entry.place, entry.type_name) = (place, Some(type_name));
                (entry.position, entry.length) = (memo.now, encoded.len());
                entry.bytes[..encoded.len()].copy_from_slice(encoded);
            }
        }
        self.memo = Some(memo);
    }
}

/// Borrowed values that were formatted lately. A borrow outlives the call that received it, so
/// what a callee saw at an address is what the call itself would see.
pub struct Memo {
    /// Entries older than this position were made before the current call began.
    pub since: u64,
    pub now: u64,
    next: usize,
    entries: [Remembered; 4],
}

struct Remembered {
    place: (usize, usize),
    type_name: Option<&'static str>,
    position: u64,
    length: usize,
    bytes: [u8; VALUE_BYTES],
}

/// Copies between slices of one length, without the call that costs more than a short string does.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..].copy_from_slice(&from[last..]);
    }
    let to = &mut to[..from.len()];
    match from.len() {
        8..=16 => ends::<8>(to, from),
        4..=7 => ends::<4>(to, from),
        17..=32 => ends::<16>(to, from),
        33..=64 => ends::<32>(to, from),
        2..=3 => ends::<2>(to, from),
        1 => to[0] = from[0],
        _ => to.copy_from_slice(from),
    }
}
