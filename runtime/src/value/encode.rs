//! Stores values as bytes, so that text is made only for the few that reach a report.
//!
//! The format never leaves the process. A value that runs out of room simply ends early.

use std::any::type_name;
use std::fmt;
use std::mem::size_of_val;

use super::{Missing, user};

/// The most that one value takes.
pub const VALUE_BYTES: usize = 1_024;
/// Of a collection, so many elements are kept.
pub const ELEMENTS: usize = 16;
/// Of a string inside another value, so many bytes are kept.
const NESTED_TEXT_BYTES: usize = 128;

const STRING_HEAD: usize = 11;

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
    formatting: Formatting<'a>,
}

/// What was formatted lately, if that is known, or why the user's formatters must not run.
pub type Formatting<'a> = Result<Option<&'a mut Memo>, Missing>;

// No method that runs on each failure lets `self` escape, so that its fields stay in registers.
impl<'a> Encoder<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self::with(bytes, Ok(None))
    }

    #[inline]
    pub(crate) fn with(bytes: &'a mut [u8], formatting: Formatting<'a>) -> Self {
        Self { limit: bytes.len(), bytes, length: 0, nesting: 0, formatting }
    }

    /// Whether a value that `show` names is formatted.
    #[inline]
    pub(crate) fn shows_on_request(&self) -> bool {
        !matches!(self.formatting, Err(Missing::BuiltinOnly))
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.length
    }

    #[inline]
    pub(crate) fn written(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Writes one of several values, after its length. `kept` bytes stay free for the others.
    #[inline(always)]
    pub(crate) fn framed(&mut self, kept: usize, write: impl FnOnce(&mut Self)) {
        let (start, end) = (self.length, self.bytes.len());
        if start.saturating_add(2) > end {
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
        self.claim(kept).into_iter().for_each(|room| copy_short(room, &encoded[..kept]));
    }

    #[inline]
    pub(crate) fn missing(&mut self, why: Missing) {
        self.put(tag::MISSING, [why as u8]);
    }

    /// A string of `length` bytes that starts with `known`.
    #[inline]
    pub(crate) fn string(&mut self, known: &[u8], length: usize) {
        let cap = if self.nesting == 0 { VALUE_BYTES } else { NESTED_TEXT_BYTES };
        let kept = known.len().min(cap).min((self.limit - self.length).saturating_sub(STRING_HEAD));
        if let Some(room) = self.claim(STRING_HEAD + kept) {
            string_into(room, &known[..kept], length as u64);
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

    /// Runs a formatter of the user's, whatever `formatting` says.
    #[inline]
    pub(crate) fn text(&mut self, first_piece_only: bool, text: fmt::Arguments<'_>) {
        let room = self.bytes.get_mut(self.length..self.limit).unwrap_or_default();
        self.length += text_into(room, first_piece_only, text);
    }

    #[inline]
    pub(crate) fn debug(&mut self, value: &dyn fmt::Debug) {
        self.remembered(value, None);
    }

    /// Formats what `value` borrows, unless a callee of this call already has.
    #[inline]
    pub(crate) fn borrowed<T: fmt::Debug + ?Sized>(&mut self, value: &T) {
        let (address, size) = (std::ptr::from_ref(value).addr(), size_of_val(value));
        self.remembered(&value, Some(Identity { address, size, type_name: type_name::<T>() }));
    }

    #[inline(always)]
    fn remembered(&mut self, value: &dyn fmt::Debug, identity: Option<Identity>) {
        match &mut self.formatting {
            &mut Err(why) => self.missing(why),
            Ok(memo) => {
                let room = self.bytes.get_mut(self.length..self.limit).unwrap_or_default();
                self.length += debug_into(room, value, memo.as_deref_mut(), identity.as_ref());
            }
        }
    }
}

/// Room for a small value with its frame, which needs no encoder. Each method gives its length.
pub struct Small<'a>(pub &'a mut [u8; Small::BYTES]);

impl Small<'_> {
    pub const BYTES: usize = 48;
    pub const STRING_BYTES: usize = 32;

    #[inline(always)]
    pub fn put<const N: usize>(self, tag: u8, data: [u8; N]) -> usize {
        self.0[2] = tag;
        self.0[3..3 + N].copy_from_slice(&data);
        self.frame(1 + N)
    }

    #[inline(always)]
    pub fn string(self, known: &[u8], length: u64) -> usize {
        string_into(&mut self.0[2..], known, length);
        self.frame(STRING_HEAD + known.len())
    }

    #[inline(always)]
    fn frame(self, length: usize) -> usize {
        self.0[..2].copy_from_slice(&(length as u16).to_le_bytes());
        2 + length
    }
}

#[inline(always)]
fn string_into(room: &mut [u8], known: &[u8], length: u64) {
    room[0] = tag::STRING;
    room[1..9].copy_from_slice(&length.to_le_bytes());
    room[9..STRING_HEAD].copy_from_slice(&(known.len() as u16).to_le_bytes());
    copy_short(&mut room[STRING_HEAD..], known);
}

/// Gives the length written.
#[inline(never)]
fn text_into(room: &mut [u8], first_piece_only: bool, text: fmt::Arguments<'_>) -> usize {
    let Some((head, rest)) = room.split_first_chunk_mut::<4>() else { return 0 };
    let Some(formatted) = user::format(rest, first_piece_only, text) else {
        head[..2].copy_from_slice(&[tag::MISSING, Missing::FormatterFailed as u8]);
        return 2;
    };
    let [low, high] = (formatted.length as u16).to_le_bytes();
    *head = [tag::TEXT, u8::from(formatted.is_cut), low, high];
    head.len() + formatted.length
}

#[inline(never)]
fn debug_into(
    room: &mut [u8],
    value: &dyn fmt::Debug,
    memo: Option<&mut Memo>,
    identity: Option<&Identity>,
) -> usize {
    let format = |room: &mut [u8]| text_into(room, false, format_args!("{value:?}"));
    let Some((memo, &identity)) = memo.zip(identity) else { return format(room) };
    let is_same =
        |entry: &&Remembered| entry.position >= memo.since && entry.identity == Some(identity);
    if let Some(entry) = memo.entries.iter().find(is_same) {
        let length = entry.length.min(room.len());
        copy_short(room, &entry.bytes[..length]);
        return length;
    }
    let length = format(room);
    // Two trait objects at one address may be of different types.
    if !identity.type_name.starts_with("dyn ") {
        memo.next = (memo.next + 1) % memo.entries.len();
        let entry = &mut memo.entries[memo.next];
        (entry.identity, entry.position, entry.length) = (Some(identity), memo.now, length);
        entry.bytes[..length].copy_from_slice(&room[..length]);
    }
    length
}

#[derive(Clone, Copy)]
struct Identity {
    address: usize,
    size: usize,
    type_name: &'static str,
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        (self.address, self.size) == (other.address, other.size)
            && (std::ptr::eq(self.type_name, other.type_name) || self.type_name == other.type_name)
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
    identity: Option<Identity>,
    position: u64,
    length: usize,
    bytes: [u8; VALUE_BYTES],
}

/// Copies between slices of one length, without the call that costs more than a short string does.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8]) {
    // Through integers, since the compiler merges copies of bytes back into that call.
    macro_rules! ends {
        ($word:ty, $to:expr, $from:expr) => {{
            let (to, from): (&mut [u8], &[u8]) = ($to, $from);
            let word = |bytes: Option<&_>| bytes.map_or(0, |it| <$word>::from_ne_bytes(*it));
            let (first, last) = (word(from.first_chunk()), word(from.last_chunk()));
            to.first_chunk_mut().into_iter().for_each(|it| *it = first.to_ne_bytes());
            to.last_chunk_mut().into_iter().for_each(|it| *it = last.to_ne_bytes());
        }};
    }
    let to = &mut to[..from.len()];
    match from.len() {
        8..=16 => ends!(u64, to, from),
        4..=7 => ends!(u32, to, from),
        2..=3 => ends!(u16, to, from),
        1 => to[0] = from[0],
        17..=32 => ends!(u128, to, from),
        _ => to.copy_from_slice(from),
    }
}
