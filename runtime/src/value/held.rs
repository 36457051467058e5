//! What a call keeps of each argument, from its start to its end.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, size_of};
use std::panic::Location;

use super::encode::{Encoder, VALUE_BYTES};
use super::forms::Form;
use super::glance::Glance;
use super::plain::Plain;
use super::policy::{Capture, FORMATS_AT_ENTRY};
use super::system_box::{SystemBox, Zeroable};
use super::{Missing, budget, user};

pub trait Held {
    const FORM: Form = Form::UNKNOWN;

    fn write(&self, out: &mut Encoder<'_>);

    /// Keeps its word, if its form has one, after `used` others. Gives the new count.
    #[inline(always)]
    fn glance(&self, _into: &Glance, used: usize) -> usize {
        used
    }
}

/// A type that is held without the user's code.
pub trait Builtin {
    type Held: Held;

    fn hold(&self) -> Self::Held;
}

/// The start of a collection that the body may change or use up, encoded.
pub struct Snapshot(u8, [u8; 94]);

impl Snapshot {
    #[inline]
    pub fn of<T: Plain + ?Sized>(value: &T) -> Self {
        let mut bytes = [0; 94];
        let mut out = Encoder::new(&mut bytes);
        value.encode(&mut out);
        Self(out.length() as u8, bytes)
    }
}

impl Held for Snapshot {
    fn write(&self, out: &mut Encoder<'_>) {
        out.copy(&self.1[..usize::from(self.0)]);
    }
}

/// A shared borrow, formatted only on failure.
pub struct Lent<'a, T: ?Sized, const SHOWN: bool>(pub &'a T);

impl<T: Debug + ?Sized, const SHOWN: bool> Held for Lent<'_, T, SHOWN> {
    const FORM: Form = if SHOWN { Form::UNKNOWN } else { Form::FORMATTED };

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
    const FORM: Form = if Self::FITS { Form::FORMATTED } else { AtEntry::<true>::FORM };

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
    const FORM: Form = if FORMATS_AT_ENTRY { Form::UNKNOWN } else { Form::missing(Self::REASON) };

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
    const FORM: Form = Form::missing(Missing::NoDebug);

    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.missing(Missing::NoDebug);
    }
}
