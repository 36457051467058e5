//! The std types that our own code can store, without running any of the user's.

#![expect(clippy::unnecessary_cast, reason = "one expression serves every width")]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::num::{NonZero, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::encode::{Encoder, tag};
use super::forms::{Length, ListStart, Scalars, Slice, Text, TextStart, Word};
use super::held::{Builtin, Held, Snapshot};

/// To find the elements of a table that is mostly empty would take too long.
const SPARSEST: usize = 64;

pub trait Plain {
    /// Slices of it show as a length.
    const IS_BYTE: bool = false;
    /// What holds it when the body can use it up or write to it.
    type Copy: Held;
    /// What holds it behind a shared borrow, which outlives the call and cannot change.
    type Lent<'l>: Held
    where
        Self: 'l;
    /// What holds a list of it when the body can use that up or write to it.
    type List: ListStart<Self>;

    fn encode(&self, out: &mut Encoder<'_>);

    fn copy(&self) -> Self::Copy;

    fn lend(&self) -> Self::Lent<'_>;
}

/// The items of `Plain` that say what holds a value: a copy, and then a borrow.
macro_rules! holds {
    (|$value:ident| $copy:expr => $copied:ty) => {
        holds!(|$value| $copy => $copied, <'l> $value => &'l Self);
    };
    (|$value:ident| $copy:expr => $copied:ty, <$life:lifetime> $lend:expr => $lent:ty) => {
        type Copy = $copied;
        type Lent<$life> = $lent where Self: $life;

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn copy(&self) -> Self::Copy {
            let $value = self;
            $copy
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn lend(&self) -> Self::Lent<'_> {
            let $value = self;
            $lend
        }
    };
}

/// Types that are cheap to copy whole.
macro_rules! scalar {
    ($type:ty => |$value:ident, $out:ident| $encode:expr) => {
        scalar!($type => |$value, $out| $encode, type List = Snapshot; holds!(|it| *it => Self););
    };
    ($type:ty => |$value:ident, $out:ident| $encode:expr, $($item:tt)+) => {
        impl Plain for $type {
            $($item)+

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn encode(&self, $out: &mut Encoder<'_>) {
                let $value = *self;
                $encode
            }
        }
        by_copy!([] $type);
        held_as_it_is!([] $type);
    };
}

macro_rules! word {
    ($tag:ident: $($type:ty)+ => |$value:ident| $word:expr) => {
        $(word!($tag: $type => |$value| $word, Scalars<Self>, false);)+
    };
    ($tag:ident: $type:ty => |$value:ident| $word:expr, $list:ty, $is_byte:literal) => {
        scalar! {
            $type => |value, out| value.copy().write(out),
            const IS_BYTE: bool = $is_byte;
            type List = $list;
            holds! {
                |it| { let $value = *it; Word($word) } => Word<{ tag::$tag }>,
                <'l> it.copy() => Self::Copy
            }
        }
    };
}

macro_rules! by_copy {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> Builtin for $type {
            type Held = <Self as Plain>::Copy;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn hold(&self) -> Self::Held {
                self.copy()
            }
        }
    };
}

macro_rules! held_as_it_is {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> Held for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(&self, out: &mut Encoder<'_>) {
                self.encode(out);
            }
        }
    };
}

word!(UNSIGNED: u8 => |value| value.into(), Length, true);
word!(UNSIGNED: u16 u32 u64 usize => |value| value as u64);
word!(SIGNED: i8 i16 i32 i64 isize => |value| value as u64);
word!(UNSIGNED: NonZero<u8> NonZero<u16> NonZero<u32> NonZero<u64> NonZero<usize> => |value| value.get() as u64);
word!(SIGNED: NonZero<i8> NonZero<i16> NonZero<i32> NonZero<i64> NonZero<isize> => |value| value.get() as u64);
word!(UNSIGNED: Wrapping<u8> Wrapping<u16> Wrapping<u32> Wrapping<u64> => |value| value.0 as u64);
word!(F32: f32 => |value| value.to_bits().into());
word!(F64: f64 => |value| value.to_bits());
word!(BOOL: bool => |value| value.into());
word!(CHAR: char => |value| value.into());
scalar!(u128 => |value, out| out.put(tag::WIDE_UNSIGNED, value.to_le_bytes()));
scalar!(i128 => |value, out| out.put(tag::WIDE_SIGNED, value.to_le_bytes()));
scalar!(Duration => |value, out| out.put(tag::DURATION, value.as_nanos().to_le_bytes()));
scalar!(() => |_unit, out| out.collection(tag::TUPLE, 0, [].into_iter(), |(), _| ()));

macro_rules! string {
    ($($borrowed:ty, $owned:ty => |$value:ident| $bytes:expr;)+) => {$(
        impl Plain for $borrowed {
            type List = Snapshot;
            holds!(|$value| TextStart::of($bytes) => TextStart, <'l> Text::of($bytes) => Text<'l>);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn encode(&self, out: &mut Encoder<'_>) {
                let $value = self;
                Text::of($bytes).write(out);
            }
        }
        pointer!([] $owned => $borrowed);
        pointer!([] Cow<'_, $borrowed> => $borrowed);
    )+};
}

/// Types that show as what they point to.
macro_rules! pointer {
    ([$($generics:tt)*] $type:ty => $target:ty) => {
        pointer!(@plain [$($generics)*] $type => $target);
        by_copy!([$($generics)*] $type);
    };
    (@plain [$($generics:tt)*] $type:ty => $target:ty) => {
        impl<$($generics)*> Plain for $type {
            type List = Snapshot;
            holds! {
                |it| <$target>::copy(it) => <$target as Plain>::Copy,
                <'l> <$target>::lend(it) => <$target as Plain>::Lent<'l>
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn encode(&self, out: &mut Encoder<'_>) {
                <$target>::encode(self, out);
            }
        }
    };
}

string! {
    str, String => |text| text.as_bytes();
    OsStr, OsString => |text| text.as_encoded_bytes();
    Path, PathBuf => |path| path.as_os_str().as_encoded_bytes();
    CStr, CString => |text| text.to_bytes();
}
pointer!([T: Plain + ?Sized] &mut T => T);
pointer!([T: Plain + ?Sized] Box<T> => T);
pointer!([T: Plain + ?Sized] Rc<T> => T);
pointer!([T: Plain + ?Sized] Arc<T> => T);
pointer!([T: Plain] Vec<T> => [T]);
pointer!([T: Plain, const N: usize] [T; N] => [T]);
pointer!([T: Plain + Clone] Cow<'_, [T]> => [T]);
pointer!(@plain [T: Plain + ?Sized] &T => T);
held_as_it_is!([T: Plain + ?Sized] &T);

impl<'a, T: Plain + ?Sized> Builtin for &'a T {
    type Held = T::Lent<'a>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hold(&self) -> Self::Held {
        T::lend(self)
    }
}

impl<T: Plain> Plain for [T] {
    type List = Snapshot;
    holds!(|it| ListStart::of(it) => T::List, <'l> Slice::of(it) => Slice<'l, T>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn encode(&self, out: &mut Encoder<'_>) {
        match T::IS_BYTE {
            true => Word::<{ tag::BYTES }>(self.len() as u64).write(out),
            false => out.collection(tag::LIST, self.len(), self.iter(), T::encode),
        }
    }
}

/// Types whose start is encoded as the call begins.
macro_rules! compound {
    ($([$($generics:tt)*] $type:ty => |$value:ident, $out:ident| $encode:expr;)+) => {$(
        impl<$($generics)*> Plain for $type {
            type List = Snapshot;
            holds!(|it| Snapshot::of(it) => Snapshot);

            #[inline]
            fn encode(&self, $out: &mut Encoder<'_>) {
                let $value = self;
                $encode
            }
        }
        by_copy!([$($generics)*] $type);
    )+};
}

compound! {
    [T: Plain] VecDeque<T> => |list, out| match T::IS_BYTE {
        true => Word::<{ tag::BYTES }>(list.len() as u64).write(out),
        false => out.collection(tag::LIST, list.len(), list.iter(), T::encode),
    };
    [T: Plain] LinkedList<T> => |list, out| out.collection(tag::LIST, list.len(), list.iter(), T::encode);
    [T: Plain] BinaryHeap<T> => |heap, out| out.collection(tag::LIST, heap.len(), heap.iter(), T::encode);
    [T: Plain] BTreeSet<T> => |set, out| out.collection(tag::SET, set.len(), set.iter(), T::encode);
    [K: Plain, V: Plain] BTreeMap<K, V> => |map, out| out.collection(tag::MAP, map.len(), map.iter(), entry);
    [T: Plain, S] HashSet<T, S> => |set, out| {
        out.collection(tag::SET, set.len(), set.iter().take(findable(set.len(), set.capacity())), T::encode)
    };
    [K: Plain, V: Plain, S] HashMap<K, V, S> => |map, out| {
        out.collection(tag::MAP, map.len(), map.iter().take(findable(map.len(), map.capacity())), entry)
    };
    [T: Plain] Range<T> => |range, out| tagged(tag::RANGE, [&range.start, &range.end], out);
    [T: Plain] RangeInclusive<T> => |range, out| tagged(tag::RANGE_INCLUSIVE, [range.start(), range.end()], out);
    [T: Plain, E: Plain] Result<T, E> => |result, out| match result {
        Ok(value) => tagged(tag::OK, [value], out),
        Err(error) => tagged(tag::ERR, [error], out),
    };
}

fn findable(length: usize, capacity: usize) -> usize {
    if capacity / SPARSEST <= length.max(SPARSEST) { length } else { 0 }
}

#[inline]
fn entry<K: Plain, V: Plain>((key, value): (&K, &V), out: &mut Encoder<'_>) {
    key.encode(out);
    value.encode(out);
}

#[inline]
fn tagged<T: Plain, const N: usize>(tag: u8, values: [&T; N], out: &mut Encoder<'_>) {
    out.put(tag, []);
    values.iter().for_each(|value| value.encode(out));
}

impl<T: Plain> Plain for Option<T> {
    type List = Snapshot;
    holds!(|it| it.as_ref().map(T::copy) => Option<T::Copy>);

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) {
        self.as_ref().write(out);
    }
}

impl<T: Builtin> Builtin for Option<T> {
    type Held = Option<T::Held>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hold(&self) -> Self::Held {
        self.as_ref().map(T::hold)
    }
}

impl<T: Held> Held for Option<T> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(if self.is_some() { tag::SOME } else { tag::NONE }, []);
        self.iter().for_each(|value| value.write(out));
    }
}

macro_rules! tuples {
    ($($length:literal: ($($type:ident $index:tt)+))+) => {$(
        impl<$($type: Plain),+> Plain for ($($type,)+) {
            type List = Snapshot;
            holds!(|it| ($(it.$index.copy(),)+) => ($($type::Copy,)+));

            #[inline]
            fn encode(&self, out: &mut Encoder<'_>) {
                ($(&self.$index,)+).write(out);
            }
        }

        impl<$($type: Builtin),+> Builtin for ($($type,)+) {
            type Held = ($($type::Held,)+);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn hold(&self) -> Self::Held {
                ($(self.$index.hold(),)+)
            }
        }

        impl<$($type: Held),+> Held for ($($type,)+) {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                out.collection(tag::TUPLE, $length, [()].into_iter(), |(), out| {
                    $(self.$index.write(out);)+
                });
            }
        }
    )+};
}

tuples!(1: (A 0) 2: (A 0 B 1) 3: (A 0 B 1 C 2) 4: (A 0 B 1 C 2 D 3));

/// A raw pointer shows as its address, and is never followed.
macro_rules! addresses {
    ($($type:ty),+) => {$(
        impl<T: ?Sized> Builtin for $type {
            type Held = Address;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn hold(&self) -> Address {
                Address(self.addr())
            }
        }
    )+};
}

addresses!(*const T, *mut T);

pub struct Address(usize);

impl Held for Address {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(tag::ADDRESS, (self.0 as u64).to_le_bytes());
    }
}
