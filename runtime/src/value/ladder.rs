//! Chooses how to hold an argument, at compile time and without a bound on its type.
//!
//! Method lookup walks down the rungs by `Deref`, and stops at the first whose bounds hold. The
//! methods are inherent, so nothing needs importing and no trait of the user's can take the call.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::panic::RefUnwindSafe;

use super::brief::{self, Borrowed, Brief, Briefly, UnlessSecret};
use super::held::{AtEntry, Builtin, Copied, Eager, Lent, Opaque};

pub struct Rung<const N: u8, T: ?Sized, Gate>(PhantomData<fn(&T, Gate)>);

impl<const N: u8, T: ?Sized, Gate> Rung<N, T, Gate> {
    pub(crate) const NEW: Self = Self(PhantomData);
}

/// Links each rung to the next.
macro_rules! descend {
    ($from:literal $to:literal $($rest:literal)*) => {
        impl<T: ?Sized, Gate> std::ops::Deref for Rung<$from, T, Gate> {
            type Target = Rung<$to, T, Gate>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn deref(&self) -> &Self::Target {
                &Rung::NEW
            }
        }
        descend!($to $($rest)*);
    };
    ($last:literal) => {};
}
pub(crate) use descend;

// Rungs 6 to 8 are for types with a short form of their own.
descend!(0 6 7 8 1 2 3 4 5);

// A gate says that a trait is implemented whatever the lifetimes, which a bound here cannot.
pub trait DebugGate {}
pub trait CopyGate {}

/// The gate of a type that has no lifetime to doubt.
pub struct Open;

impl DebugGate for Open {}
impl CopyGate for Open {}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn argument<Gate, T>(_: &T) -> Rung<0, T, Gate> {
    Rung::NEW
}

/// Gives several entry points one body.
macro_rules! methods {
    ($($name:ident)+ = |$value:ident: $type:ty| -> $held:ty $body:block) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        pub fn $name(&self, $value: &$type) -> $held $body
    )+};
}

// The first rung has one impl, so that a misspelt type does not also make the method ambiguous.
impl<T: Builtin, Gate> Rung<0, T, Gate> {
    methods!(hold hold_receiver hold_carefully show = |value: T| -> T::Held { value.hold() });
}

/// Formatting it again would run the user's `Display` a second time.
impl<Gate> Rung<6, fmt::Arguments<'_>, Gate> {
    methods!(hold = |_value: fmt::Arguments<'_>| -> AtEntry<false> { AtEntry::NOTHING });
}

impl<'a, T: Brief + ?Sized, Gate> Rung<6, &'a T, Gate> {
    methods!(hold hold_receiver = |value: &'a T| -> UnlessSecret<Borrowed<'a, T, false>> { brief::lent(*value) });
    methods!(show = |value: &'a T| -> UnlessSecret<Borrowed<'a, T, true>> { brief::lent(*value) });
}

impl<T: Brief + ?Sized, Gate> Rung<6, &mut T, Gate> {
    methods!(hold hold_receiver = |value: &mut T| -> UnlessSecret<AtEntry<false>> { brief::at_entry(value) });
}

impl<T: Brief + Copy, Gate: CopyGate> Rung<7, T, Gate> {
    methods!(hold hold_receiver = |value: T| -> UnlessSecret<Copied<Briefly<T>>> { brief::copied(value) });
}

impl<T: Brief, Gate> Rung<8, T, Gate> {
    methods!(hold hold_receiver = |value: T| -> UnlessSecret<AtEntry<true>> { brief::at_entry(value) });
    methods!(
        hold_carefully = |value: T| -> UnlessSecret<AtEntry<false>> { brief::at_entry(value) }
    );
    methods!(show = |value: T| -> UnlessSecret<Eager> { brief::shown(value) });
}

impl<'a, T: Debug + RefUnwindSafe + ?Sized, Gate: DebugGate> Rung<1, &'a T, Gate> {
    methods!(hold = |value: &'a T| -> Lent<'a, T, false> { Lent(*value) });
}

impl<T: Debug + ?Sized, Gate: DebugGate> Rung<1, &mut T, Gate> {
    methods!(hold = |value: &mut T| -> AtEntry<false> { AtEntry::of(value) });
}

impl<T: Copy + Debug + RefUnwindSafe, Gate: DebugGate + CopyGate> Rung<2, T, Gate> {
    methods!(hold = |value: T| -> Copied<T> { Copied::of(value) });
}

impl<'a, T: Debug + ?Sized, Gate> Rung<2, &'a T, Gate> {
    methods!(show = |value: &'a T| -> Lent<'a, T, true> { Lent(*value) });
}

impl<T: Debug + RefUnwindSafe, Gate: DebugGate> Rung<3, T, Gate> {
    methods!(hold = |value: T| -> AtEntry<true> { AtEntry::of(value) });
}

impl<T: Debug, Gate: DebugGate> Rung<4, T, Gate> {
    methods!(hold hold_receiver hold_carefully = |value: T| -> AtEntry<false> { AtEntry::of(value) });
}

impl<T, Gate> Rung<5, T, Gate> {
    methods!(hold hold_receiver hold_carefully = |_value: T| -> Opaque { Opaque });

    /// The bound is on the method, so that `show` of a type without `Debug` is an error.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn show(&self, value: &T) -> Eager
    where
        T: Debug,
    {
        Eager::of(value, None, None)
    }
}
