//! Held values that begin with a word, so that code which knows no types can read them.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::slice::from_raw_parts;

use super::Missing;
use super::encode::{self, Encoder, tag};
use super::glance::{ELEMENTS, Glance};
use super::held::{Held, Snapshot};
use super::plain::Plain;

/// What a held type is in memory. Only this file makes one that promises a word.
#[derive(Clone, Copy)]
pub struct Form {
    /// 0, or 1 more than the tag of the word that it begins with.
    kind: u8,
    rest: Rest,
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Rest {
    /// The word says it all.
    Nothing,
    Text,
    TextStart,
    Missing(Missing),
    /// Only its own `write` can read it, and that only runs the user's formatter.
    Formatted,
    /// Only its own `write` can read it.
    Unknown,
}

/// A held value, as far as its form tells.
pub enum View<'a> {
    Word(u8, u64),
    /// The start of a string, and its length.
    String((&'a [u8], u64)),
    Missing(Missing),
    Formatted,
    Unknown,
}

impl Form {
    pub const UNKNOWN: Self = Self { kind: 0, rest: Rest::Unknown };
    pub const FORMATTED: Self = Self { kind: 0, rest: Rest::Formatted };

    pub const fn missing(why: Missing) -> Self {
        Self { kind: 0, rest: Rest::Missing(why) }
    }

    const fn new(tag: u8, rest: Rest) -> Self {
        Self { kind: tag + 1, rest }
    }

    pub const fn kind(self) -> u8 {
        self.kind
    }

    pub const fn needs_its_type(self) -> bool {
        matches!(self.rest, Rest::Formatted | Rest::Unknown)
    }

    /// # Safety
    /// `held` points to a value of a type with this form, which lives for `'a`.
    #[inline(always)]
    pub unsafe fn view<'a>(self, held: *const u8) -> View<'a> {
        // SAFETY: each arm casts to the type that declares such a form, or to its first field.
        unsafe {
            match self.rest {
                Rest::Nothing => View::Word(self.kind - 1, *held.cast()),
                Rest::Text => View::String((*held.cast::<Text<'a>>()).parts()),
                Rest::TextStart => View::String((*held.cast::<TextStart>()).parts()),
                Rest::Missing(why) => View::Missing(why),
                Rest::Formatted => View::Formatted,
                Rest::Unknown => View::Unknown,
            }
        }
    }

    /// Does what `Held::glance` would.
    ///
    /// # Safety
    /// As for `view`.
    #[inline(always)]
    pub unsafe fn glance(self, held: *const u8, into: &Glance, used: usize) -> usize {
        // SAFETY: a form with a kind belongs to a type that begins with its word.
        unsafe {
            if cfg!(panic = "abort")
                && let View::String(parts) = self.view(held)
            {
                return into.keep_string(used, parts);
            }
            if self.kind == 0 { used } else { into.keep(used, *(held as *const u64)) }
        }
    }
}

/// A scalar, with its tag.
#[repr(transparent)]
pub struct Word<const TAG: u8>(pub u64);

/// All that is shown of bytes.
pub type Length = Word<{ tag::BYTES }>;

impl<const TAG: u8> Held for Word<TAG> {
    const FORM: Form = Form::new(TAG, Rest::Nothing);

    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(TAG, self.0.to_le_bytes());
    }

    #[inline(always)]
    fn glance(&self, into: &Glance, used: usize) -> usize {
        into.keep(used, self.0)
    }
}

/// A shared slice, with its length first.
#[repr(C)]
pub struct Slice<'a, T> {
    length: u64,
    start: NonNull<T>,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a `&[T]`.
unsafe impl<T: Sync> Send for Slice<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Slice<'_, T> {}

impl<'a, T> Slice<'a, T> {
    #[inline(always)]
    pub fn of(slice: &'a [T]) -> Self {
        Self { length: slice.len() as u64, start: NonNull::from(slice).cast(), borrow: PhantomData }
    }

    #[inline(always)]
    fn get(&self) -> &'a [T] {
        // SAFETY: these are the parts of the slice that `of` was given.
        unsafe { from_raw_parts(self.start.as_ptr(), self.length as usize) }
    }
}

impl<T: Plain> Held for Slice<'_, T> {
    const FORM: Form = if T::IS_BYTE { Length::FORM } else { Form::new(ELEMENTS, Rest::Unknown) };

    fn write(&self, out: &mut Encoder<'_>) {
        self.get().encode(out);
    }

    #[inline(always)]
    fn glance(&self, into: &Glance, used: usize) -> usize {
        into.keep(used, self.length)
    }
}

/// Holds the start of a list that the body may change or use up, and none of its borrows.
pub trait ListStart<T: ?Sized>: Held {
    fn of(list: &[T]) -> Self
    where
        T: Sized;
}

impl ListStart<u8> for Length {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.len() as u64)
    }
}

impl<T: Plain + ?Sized> ListStart<T> for Snapshot {
    #[inline]
    fn of(list: &[T]) -> Self
    where
        T: Sized,
    {
        Snapshot::of(list)
    }
}

/// The first of a list of scalars, as they are.
#[repr(C)]
pub struct Scalars<T> {
    length: u64,
    first: MaybeUninit<[u64; 12]>,
    of: PhantomData<T>,
}

impl<T> Scalars<T> {
    const CAPACITY: usize = {
        assert!(align_of::<T>() <= align_of::<u64>());
        if size_of::<T>() == size_of::<u64>() { 12 } else { encode::ELEMENTS }
    };
}

impl<T: Plain + Copy> ListStart<T> for Scalars<T> {
    #[inline(always)]
    fn of(list: &[T]) -> Self {
        Self { length: list.len() as u64, first: start_of(list, Self::CAPACITY), of: PhantomData }
    }
}

impl<T: Plain + Copy> Held for Scalars<T> {
    const FORM: Form = Form::new(ELEMENTS, Rest::Unknown);

    fn write(&self, out: &mut Encoder<'_>) {
        let length = self.length as usize;
        // SAFETY: `of` copied so many, and `CAPACITY` checks their alignment.
        let known =
            unsafe { from_raw_parts(self.first.as_ptr().cast(), length.min(Self::CAPACITY)) };
        out.collection(tag::LIST, length, known.iter(), T::encode);
    }

    #[inline(always)]
    fn glance(&self, into: &Glance, used: usize) -> usize {
        into.keep(used, self.length)
    }
}

/// One plain copy into fresh memory, which the compiler aims straight at the frame, and leaves out
/// of a call that cannot fail.
#[inline(always)]
fn start_of<T: Copy, Room>(list: &[T], capacity: usize) -> MaybeUninit<Room> {
    assert!(capacity * size_of::<T>() <= size_of::<Room>());
    let (mut room, kept) = (MaybeUninit::<Room>::uninit(), list.len().min(capacity));
    // SAFETY: so many elements are there, and they fit.
    unsafe {
        list.as_ptr()
            .cast::<u8>()
            .copy_to_nonoverlapping(room.as_mut_ptr().cast(), kept * size_of::<T>());
    }
    room
}

#[repr(transparent)]
pub struct Text<'a>(Slice<'a, u8>);

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn of(text: &'a [u8]) -> Self {
        Self(Slice::of(text))
    }

    #[inline(always)]
    fn parts(&self) -> (&[u8], u64) {
        (self.0.get(), self.0.length)
    }
}

/// The start of a string that the body may change or use up.
#[repr(C)]
pub struct TextStart {
    length: u64,
    first: MaybeUninit<[u8; Self::CAPACITY]>,
}

impl TextStart {
    const CAPACITY: usize = 64;

    #[inline]
    pub fn of(text: &[u8]) -> Self {
        Self { length: text.len() as u64, first: start_of(text, Self::CAPACITY) }
    }

    #[inline(always)]
    fn parts(&self) -> (&[u8], u64) {
        let kept = Self::CAPACITY.min(self.length as usize);
        // SAFETY: `of` copied so many.
        (unsafe { from_raw_parts(self.first.as_ptr().cast(), kept) }, self.length)
    }
}

macro_rules! strings {
    ($($type:ty => $rest:ident),+) => {$(
        impl Held for $type {
            const FORM: Form = Form::new(tag::STRING, Rest::$rest);

            fn write(&self, out: &mut Encoder<'_>) {
                let (known, length) = self.parts();
                out.string(known, length as usize);
            }

            #[inline(always)]
            fn glance(&self, into: &Glance, used: usize) -> usize {
                into.keep_string(used, self.parts())
            }
        }
    )+};
}

strings!(Text<'_> => Text, TextStart => TextStart);
