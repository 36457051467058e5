//! Reads the tuple that a call holds through a constant, so that a signature needs no code.

use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::{self, slice_from_raw_parts};

use super::encode::{Encoder, Formatting, Small, tag};
use super::forms::{Form, View};
use super::glance::{self, Glance, Kinds};
use super::held::Held;

/// The most that the arguments of one call take.
pub const ARGUMENT_BYTES: usize = 4_096;

/// The known bytes of a call's first two strings.
pub type Strings<'a> = [&'a [u8]; 2];

/// A tuple of held values.
pub trait Tuple {
    const KINDS: Kinds;
    /// The start of its `Layout`.
    const LAYOUT: *const Layout<0>;

    /// What `Arguments::glance` does, with the types known.
    fn glance(&self, into: &Glance);
}

#[repr(C)]
pub struct Layout<const N: usize> {
    kinds: Kinds,
    count: u32,
    fields: [Field; N],
}

struct Field {
    offset: u32,
    form: Form,
    /// How many fields follow.
    later: u8,
    write: Option<unsafe fn(*const u8, &mut Encoder<'_>)>,
}

impl Field {
    const fn of<H: Held>(offset: usize, later: usize) -> Self {
        /// # Safety
        /// `held` points to an `H`.
        unsafe fn write<H: Held>(held: *const u8, out: &mut Encoder<'_>) {
            // SAFETY: the caller says so.
            unsafe { &*held.cast::<H>() }.write(out);
        }
        let write = const { if H::FORM.needs_its_type() { Some(write::<H> as _) } else { None } };
        Self { offset: offset as u32, form: H::FORM, later: later as u8, write }
    }

    /// Gives the length written.
    ///
    /// # Safety
    /// `held` points to a value of its type.
    #[inline(never)]
    unsafe fn write_large(
        &self,
        held: *const u8,
        room: &mut [u8],
        formatting: &mut Formatting<'_>,
    ) -> usize {
        let formatting = formatting.as_mut().map(Option::as_deref_mut).map_err(|why| *why);
        let mut out = Encoder::with(room, formatting);
        // SAFETY: the caller says so.
        out.framed(usize::from(self.later) * Small::BYTES, |out| unsafe {
            match (self.write, self.form.view(held)) {
                (Some(write), _) => write(held, out),
                (None, View::String((known, length))) => out.string(known, length as usize),
                (None, _) => {}
            }
        });
        out.length()
    }
}

macro_rules! tuples {
    ([$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)*]);
        tuples!([$($done)* $name $index] $($rest)*);
    };
    ([$($name:ident $index:tt)*]) => {
        impl<$($name: Held),*> Tuple for ($($name,)*) {
            const KINDS: Kinds = glance::kinds(&[$($name::FORM),*]);
            const LAYOUT: *const Layout<0> = ptr::from_ref(&const {
                let count = <[usize]>::len(&[$($index),*]);
                Layout {
                    kinds: Self::KINDS,
                    count: count as u32,
                    fields: [$(Field::of::<$name>(offset_of!(Self, $index), count - 1 - $index)),*],
                }
            })
            .cast();

            #[inline(always)]
            fn glance(&self, _into: &Glance) {
                let _used = 0;
                $(let _used = self.$index.glance(_into, _used);)*
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15 Q 16 R 17 S 18 T 19 U 20 V 21 W 22 X 23 Y 24 Z 25 A1 26 B1 27 C1 28 D1 29 E1 30 F1 31);

/// All the arguments that one call holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Arguments<'a> {
    tuple: *const u8,
    layout: *const Layout<0>,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub fn of<T: Tuple>(tuple: &'a T) -> Self {
        // Casts, and not calls, of which a debug build would have a copy for each signature.
        Self { tuple: tuple as *const T as *const u8, layout: T::LAYOUT, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn into_parts(self) -> (*const u8, *const Layout<0>) {
        (self.tuple, self.layout)
    }

    /// # Safety
    /// They are the parts of arguments that live for `'a`.
    #[inline(always)]
    pub unsafe fn from_parts(tuple: *const u8, layout: *const Layout<0>) -> Self {
        Self { tuple, layout, borrow: PhantomData }
    }

    /// Gives the length written.
    #[inline(always)]
    pub fn write(self, room: &mut [u8; ARGUMENT_BYTES], mut formatting: Formatting<'_>) -> usize {
        let (why_not, mut length) = (formatting.as_ref().err().copied(), 0);
        for field in self.fields() {
            let held = self.held(field);
            // This always fits, since a large value leaves as much for each later one.
            let Some(small) = room.get_mut(length..).and_then(<[u8]>::first_chunk_mut).map(Small)
            else {
                break;
            };
            // SAFETY: the field describes what is there.
            length += match (unsafe { field.form.view(held) }, why_not) {
                (View::Word(tag, word), _) => small.put(tag, word.to_le_bytes()),
                (View::Missing(why), _) | (View::Formatted, Some(why)) => {
                    small.put(tag::MISSING, [why as u8])
                }
                (View::String((known, whole)), _) if known.len() <= Small::STRING_BYTES => {
                    small.string(known, whole)
                }
                // SAFETY: as above.
                _ => unsafe { field.write_large(held, &mut room[length..], &mut formatting) },
            };
        }
        length
    }

    /// It runs on every call of a debug build, where iterators would double the time.
    #[inline(always)]
    pub fn glance(self, into: &Glance) -> Kinds {
        let (mut fields, mut used) = (self.fields(), 0);
        while let [field, rest @ ..] = fields {
            // SAFETY: the field describes what is there.
            used = unsafe { field.form.glance(self.held(field), into, used) };
            fields = rest;
        }
        self.head().kinds
    }

    pub fn strings(self) -> Strings<'a> {
        // SAFETY: the fields describe the tuple, which is borrowed for `'a`.
        let views = self.fields().iter().map(|field| unsafe { field.form.view(self.held(field)) });
        let mut strings = views.filter_map(|view| match view {
            View::String((known, _)) => Some(known),
            _ => None,
        });
        [(); _].map(|()| strings.next().unwrap_or_default())
    }

    #[inline(always)]
    fn head(self) -> &'static Layout<0> {
        // SAFETY: every layout begins as an empty one does.
        unsafe { &*self.layout }
    }

    #[inline(always)]
    fn fields(self) -> &'static [Field] {
        // SAFETY: the pointer was made from the whole layout, whose fields follow its head.
        unsafe {
            &*slice_from_raw_parts(self.layout.wrapping_add(1).cast(), self.head().count as usize)
        }
    }

    #[inline(always)]
    fn held(self, field: &Field) -> *const u8 {
        self.tuple.wrapping_add(field.offset as usize)
    }
}
