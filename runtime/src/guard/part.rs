//! Keeps the value of one part of a condition, while the rest is evaluated.
//!
//! How a part is kept depends on its type, which rustc may know only after the whole condition. So
//! the condition names the way as a type variable, and a branch after it that never runs settles
//! that variable on a ladder like the one for arguments.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::panic::RefUnwindSafe;

use crate::value::brief::{self, Brief, Briefly, UnlessSecret};
use crate::value::encode::{Encoder, VALUE_BYTES};
use crate::value::held::{AtEntry, Builtin, Copied, Held, Lent, Opaque};
use crate::value::ladder::{Rung, descend};
use crate::value::plain::Plain;
use crate::value::policy::FORMATS_AT_ENTRY;
use crate::value::{Capture, Missing, Value, decode};

/// The type `T` of a part, and the way `K` in which it is kept.
pub struct Part<T, K>(PhantomData<Invariant<(T, K)>>);

type Invariant<T> = fn(T) -> T;

/// It does not name `T`, so it prolongs only the borrows that it holds.
pub struct Kept<H> {
    pub(super) held: H,
    type_name: fn() -> &'static str,
}

pub trait Keep<T> {
    type Held;

    #[track_caller]
    fn keep(value: &T) -> Self::Held;
}

#[inline(always)]
pub fn part<T, K: Keep<T>>() -> (Part<T, K>, Option<Kept<K::Held>>) {
    (Part::NEW, None)
}

impl<T, K> Part<T, K> {
    pub(super) const NEW: Self = Self(PhantomData);
}

impl<T, K: Keep<T>> Part<T, K> {
    /// rustc passes the expected type on to `value`, so it is coerced and reborrowed as before.
    #[inline(always)]
    #[track_caller]
    pub fn pass(&self, slot: &mut Option<Kept<K::Held>>, value: T) -> T {
        *slot = Some(Kept { held: K::keep(&value), type_name: type_name::<T> });
        value
    }

    #[inline(always)]
    #[track_caller]
    pub fn peek(&self, slot: &mut Option<Kept<K::Held>>, value: &T) {
        *slot = Some(Kept { held: K::keep(value), type_name: type_name::<T> });
    }

    #[inline(always)]
    pub fn ladder(&self) -> Rung<20, T, ()> {
        Rung::NEW
    }
}

impl<'a, T: ?Sized, K: Keep<&'a T>> Part<&'a T, K> {
    #[inline(always)]
    #[track_caller]
    pub fn lend(&self, slot: &mut Option<Kept<K::Held>>, value: &'a T) -> &'a T {
        *slot = Some(Kept { held: K::keep(&value), type_name: type_name::<T> });
        value
    }
}

/// Gives `value`, which is evaluated after a `peek`.
#[inline(always)]
pub fn after<T>((): (), value: T) -> T {
    value
}

/// Makes rustc ask for a `bool` at the user's own tokens.
#[inline(always)]
pub const fn holds(condition: bool) -> bool {
    condition
}

/// Gives the pattern of a postcondition its reference, without a lint about it.
#[inline(always)]
pub const fn returned<T>(value: &T) -> &T {
    value
}

/// Declares a way to keep values of a type.
macro_rules! way {
    ($way:ident [$($generics:tt)*] |$value:ident: $type:ty| -> $held:ty $body:block) => {
        pub struct $way;

        impl<$($generics)*> Keep<$type> for $way {
            type Held = $held;

            #[inline(always)]
            fn keep($value: &$type) -> $held $body
        }
    };
}

/// Declares which methods of a rung choose which way.
macro_rules! rung {
    ($number:literal [$($generics:tt)*] $type:ty: $($($method:ident)+ => $way:ident),+) => {
        impl<$($generics)*> Rung<$number, $type, ()> {
            $($(
                #[inline(always)]
                pub fn $method(&self, _: &Part<$type, $way>) {}
            )+)+
        }
    };
}

// The macro picks the method by what is safe to hold until the clause ends:
// - `compared`: a borrow of an operand, which the user's code has just looked at;
// - `value`: a value with the borrows in it;
// - `peeked`: the same of a variable, which the clause may be about to change;
// - `copied`: a copy of what a borrow points to;
// - `detached`: nothing that borrows.
// Rungs 32 to 37 are for a `Result`.
descend!(20 21 22 23 24 25 26 32 33 34 35 36 37 27 28 29 30 31);

// A scalar stays in its register, which it could not if its address were kept.
way!(ByValue [T: Scalar] |value: &T| -> T { **value });
rung!(20 [T: Scalar] &T: compared value peeked copied detached => ByValue);

pub trait Scalar: Held + Copy {}

macro_rules! scalars {
    ($($type:ty)+) => { $(impl Scalar for $type {})+ };
}

scalars!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize std::time::Duration);

impl<T: Scalar> Scalar for Option<T> {}

way!(AsArgument [T: Builtin] |value: T| -> T::Held { value.hold() });
rung!(21 [T: Builtin + Copy] T: compared value peeked => AsArgument);
rung!(22 [T: Builtin] T: value => AsArgument);

way!(Same [T: Copy + Held] |value: T| -> T { *value });
rung!(22 [T: Scalar] T: detached => Same);

// To copy the start of a string or a collection costs more than a guard may in a release build.
way!(Start [T: Plain] |value: T| -> Perhaps<T::Copy> { Perhaps(FORMATS_AT_ENTRY.then(|| value.copy())) });
rung!(23 [T: Plain] T: copied detached => Start);

pub struct Perhaps<H>(Option<H>);

impl<H: Held> Held for Perhaps<H> {
    fn write(&self, out: &mut Encoder<'_>) {
        match &self.0 {
            Some(held) => held.write(out),
            None => out.missing(Missing::Owned),
        }
    }
}

way!(BriefCopy [T: Brief + Copy] |value: T| -> UnlessSecret<Copied<Briefly<T>>> { brief::copied(value) });
way!(BriefTarget [T: Brief + Copy] |value: &T| -> UnlessSecret<Copied<Briefly<T>>> { brief::copied(*value) });
way!(BriefNow [T: Brief] |value: T| -> UnlessSecret<AtEntry<false>> { brief::at_entry(value) });
way!(BriefOwned [T: Brief] |value: T| -> UnlessSecret<AtEntry<true>> { brief::at_entry(value) });
rung!(24 [T: Brief + Copy] T: compared value peeked => BriefCopy);
rung!(25 [T: Brief + Copy] &T: copied => BriefTarget);
rung!(26 [T: Brief] T: value => BriefOwned, peeked copied detached => BriefNow);

pub struct Borrow;

impl<'a, T: Debug + ?Sized> Keep<&'a T> for Borrow {
    type Held = Lent<'a, T, false>;

    #[inline(always)]
    fn keep(value: &&'a T) -> Self::Held {
        Lent(*value)
    }
}

way!(Whole [T: Copy + Debug] |value: T| -> Copied<T> { Copied::of(value) });
way!(Target [T: Copy + Debug] |value: &T| -> Copied<T> { Copied::of(*value) });
way!(Owned [T: Debug] |value: T| -> AtEntry<true> { AtEntry::of(value) });
way!(Unkept [T] |_value: T| -> AtEntry<true> { AtEntry::NOTHING });
way!(Typed [T] |_value: T| -> Opaque { Opaque });
rung!(27 [T: Debug + ?Sized] &T: compared => Borrow);
rung!(27 [T: Debug + ?Sized] &mut T: value => Unkept);
rung!(27 [T: Copy + Debug + RefUnwindSafe] &T: copied => Target);
rung!(28 [T: Copy + Debug + RefUnwindSafe] T: value peeked => Whole);
rung!(29 [T: Debug + RefUnwindSafe] T: value => Owned);
rung!(30 [T: Debug] T: value peeked copied detached => Unkept);
rung!(31 [T] T: compared value peeked copied detached => Typed);

/// A part, as the explanation sees it.
pub trait Operand {
    /// `None` if the part was not evaluated.
    fn value(&self, is_skipped: bool) -> Option<Value>;
}

impl<H: Held> Operand for Option<Kept<H>> {
    fn value(&self, is_skipped: bool) -> Option<Value> {
        self.as_ref()
            .map(|kept| format(&|out| kept.held.write(out), (kept.type_name)(), is_skipped))
    }
}

/// Stands for a part that must not even be probed.
pub const SKIPPED: Option<Kept<Opaque>> = Some(Kept { held: Opaque, type_name: || "_" });

fn format(write: &dyn Fn(&mut Encoder<'_>), type_name: &str, is_skipped: bool) -> Value {
    let type_name: String = crate::site::names::unqualified(type_name).collect();
    if is_skipped {
        return Value::Missing { type_name, why: Missing::Skipped };
    }
    let mut bytes = [0; VALUE_BYTES];
    let is_refused = Capture::current() == Some(Capture::Builtin);
    let mut out =
        Encoder::with(&mut bytes, if is_refused { Err(Missing::BuiltinOnly) } else { Ok(None) });
    write(&mut out);
    let length = out.length();
    match decode::value(&bytes[..length], &type_name) {
        // The remedy for an argument, `show(…)`, is none for a part.
        Value::Missing { type_name, why: Missing::Owned | Missing::NeedsShow } => {
            Value::Missing { type_name, why: Missing::NotKept }
        }
        value => value,
    }
}
