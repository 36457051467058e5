//! What a call keeps of each argument, from its start to its end.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, size_of};
use std::panic::Location;

use super::arguments::ARGUMENT_BYTES;
use super::encode::{Encoder, Formatting, VALUE_BYTES, tag};
use super::glance::{Glimpse, Strings};
use super::plain::Plain;
use super::policy::{Capture, FORMATS_AT_ENTRY};
use super::system_box::{SystemBox, Zeroable};
use super::{Missing, budget, user};

/// Large values leave each later one this much.
const RESERVED_BYTES: usize = 48;

pub trait Held {
    fn write(&self, out: &mut Encoder<'_>);

    /// Writes it after `length` bytes and before `later` more arguments, and gives the new length.
    #[inline(never)]
    fn append(
        &self,
        room: &mut [u8; ARGUMENT_BYTES],
        length: usize,
        later: usize,
        formatting: &mut Formatting<'_>,
    ) -> usize {
        let formatting = formatting.as_mut().map(Option::as_deref_mut).map_err(|why| *why);
        let mut out = Encoder::with(room, formatting).after(length);
        out.framed(later * RESERVED_BYTES, |out| self.write(out));
        out.length()
    }

    #[inline]
    fn glance(&self) -> Glimpse<'_> {
        Glimpse::Nothing
    }

    /// As a method, it is compiled once for each type, and not again for each signature.
    #[inline]
    fn keep_string<'a>(&'a self, strings: &mut Strings<'a>, count: &mut usize) {
        if let (Glimpse::String(known, _), Some(place)) = (self.glance(), strings.get_mut(*count)) {
            *place = known;
            *count += 1;
        }
    }
}

/// A type that is held without the user's code.
pub trait Builtin {
    type Held: Held;

    fn hold(&self) -> Self::Held;
}

/// The start of a string that the body may change or use up.
pub struct Prefix {
    length: usize,
    pieces: [[u8; 16]; 4],
}

impl Prefix {
    /// Each piece goes from registers to a fixed place. A copy of varying length took twice the
    /// time: the frame's move had to wait for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(text: &[u8]) -> Self {
        let (whole, rest) = text.as_chunks();
        let rest = word_of(rest);
        let piece = |index: usize| {
            (if index < whole.len() { u128::from_le_bytes(whole[index]) } else { rest })
                .to_le_bytes()
        };
        Self { length: text.len(), pieces: [piece(0), piece(1), piece(2), piece(3)] }
    }

    #[inline(always)]
    fn known(&self) -> &[u8] {
        let bytes = self.pieces.as_flattened();
        &bytes[..self.length.min(bytes.len())]
    }
}

/// Under 16 bytes, as a little-endian number.
#[inline(never)]
fn word_of(bytes: &[u8]) -> u128 {
    let length = bytes.len() % 16;
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let rest = u64::from_le_bytes(*last).unbounded_shr(8 * (16 - length) as u32);
        u128::from(u64::from_le_bytes(*first)) | u128::from(rest) << 64
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [first, last] = [first, last].map(|it| u64::from(u32::from_le_bytes(*it)));
        (first | last << (8 * (length - 4))).into()
    } else {
        bytes.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte)).into()
    }
}

impl Held for Prefix {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.string(self.known(), self.length);
    }

    #[inline(always)]
    fn glance(&self) -> Glimpse<'_> {
        Glimpse::String(self.known(), self.length)
    }
}

/// The start of a collection that the body may change or use up.
pub enum Snapshot {
    /// Of bytes, only their number.
    Bytes(usize),
    Encoded(u8, [u8; 94]),
}

impl Snapshot {
    #[inline]
    pub fn of<T: Plain + ?Sized>(value: &T) -> Self {
        let mut bytes = [0; 94];
        let mut out = Encoder::new(&mut bytes);
        value.encode(&mut out);
        Self::Encoded(out.length() as u8, bytes)
    }
}

impl Held for Snapshot {
    fn write(&self, out: &mut Encoder<'_>) {
        match self {
            Self::Bytes(length) => out.put(tag::BYTES, (*length as u64).to_le_bytes()),
            Self::Encoded(length, bytes) => out.copy(&bytes[..usize::from(*length)]),
        }
    }
}

/// A shared borrow, formatted only on failure.
pub struct Lent<'a, T: ?Sized, const SHOWN: bool>(pub &'a T);

impl<T: Debug + ?Sized, const SHOWN: bool> Held for Lent<'_, T, SHOWN> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        if SHOWN && out.shows_on_request() {
            return out.text(false, format_args!("{:?}", self.0));
        }
        out.borrowed(self.0);
    }
}

/// A copy that is formatted only on failure. One that is too large counts as owned.
pub struct Copied<T> {
    bytes: MaybeUninit<[u64; 4]>,
    too_large: AtEntry<true>,
    of: PhantomData<T>,
}

impl<T: Copy + Debug> Copied<T> {
    const FITS: bool = size_of::<T>() <= size_of::<[u64; 4]>();

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn of(value: &T) -> Self {
        let mut bytes = MaybeUninit::<[u64; 4]>::uninit();
        if !Self::FITS {
            return Self { bytes, too_large: AtEntry::of(value), of: PhantomData };
        }
        // SAFETY: a `T` fits, and the write needs no alignment.
        unsafe { bytes.as_mut_ptr().cast::<T>().write_unaligned(*value) };
        Self { bytes, too_large: AtEntry::NOTHING, of: PhantomData }
    }
}

impl<T: Copy + Debug> Held for Copied<T> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        if !Self::FITS {
            return self.too_large.write(out);
        }
        // SAFETY: `of` wrote a `T` there, and it is `Copy`.
        out.debug(&unsafe { self.bytes.as_ptr().cast::<T>().read_unaligned() });
    }
}

/// A value that was formatted as the call began, or the reason why not.
pub struct Eager(Result<SystemBox<Text>, Missing>);

struct Text {
    length: usize,
    bytes: [u8; VALUE_BYTES],
}

// SAFETY: it holds only integers.
unsafe impl Zeroable for Text {}

impl Eager {
    /// `unless_all` is the reason to give if only `DIAGNOSE_CAPTURE=all` may format it.
    /// Without a `place` it is never shed.
    #[inline(never)]
    pub fn of(
        value: &dyn Debug,
        unless_all: Option<Missing>,
        place: Option<&'static Location<'static>>,
    ) -> Self {
        let place = place.map(|place| std::ptr::from_ref(place).addr());
        let is_shed = || place.is_some_and(|place| budget::ask(place) != budget::Verdict::Allowed);
        let refusal = match Capture::current() {
            None => Some(unless_all.unwrap_or(Missing::Owned)),
            Some(_) if user::is_busy() => Some(Missing::Shed),
            Some(Capture::Builtin) => Some(Missing::BuiltinOnly),
            Some(Capture::Default) => unless_all.or_else(|| is_shed().then_some(Missing::Shed)),
            Some(Capture::All) => None,
        };
        Self(refusal.map_or(Ok(()), Err).and_then(|()| {
            let mut text = SystemBox::<Text>::zeroed().ok_or(Missing::NoRoom)?;
            let mut out = Encoder::new(&mut text.bytes);
            match place {
                Some(place) => budget::charging(place, || out.debug(value)),
                None => out.debug(value),
            }
            text.length = out.length();
            Ok(text)
        }))
    }
}

impl Held for Eager {
    fn write(&self, out: &mut Encoder<'_>) {
        match &self.0 {
            Ok(text) => out.copy(&text.bytes[..text.length]),
            Err(why) => out.missing(*why),
        }
    }
}

/// A value that only debug builds and the tool's can format: by default if it is `OWNED`, and
/// otherwise under `DIAGNOSE_CAPTURE=all`. In other builds it has no size and no code.
pub struct AtEntry<const OWNED: bool>([Eager; FORMATS_AT_ENTRY as usize]);

impl<const OWNED: bool> AtEntry<OWNED> {
    const REASON: Missing = if OWNED { Missing::Owned } else { Missing::NeedsShow };
    pub const NOTHING: Self = Self([const { Eager(Err(Self::REASON)) }; FORMATS_AT_ENTRY as usize]);

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn of<T: Debug>(value: &T) -> Self {
        let mut held = Self::NOTHING;
        if FORMATS_AT_ENTRY {
            held.format(value, Location::caller());
        }
        held
    }

    fn format(&mut self, value: &dyn Debug, place: &'static Location<'static>) {
        if let [eager] = &mut self.0 as &mut [Eager] {
            *eager = Eager::of(value, if OWNED { None } else { Some(Self::REASON) }, Some(place));
        }
    }
}

impl<const OWNED: bool> Held for AtEntry<OWNED> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        match self.0.first() {
            Some(eager) => eager.write(out),
            None => out.missing(Self::REASON),
        }
    }
}

/// A value that cannot be formatted.
pub struct Opaque;

impl Held for Opaque {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.missing(Missing::NoDebug);
    }
}
