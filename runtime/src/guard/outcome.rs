//! Keeps a borrowed `Result`, such as the return value of a postcondition.
//!
//! Its two sides are judged apart. An error is always shown, as everywhere else, although
//! `io::Error` and `Box<dyn Error>` fail the test for cells that other values must pass.

use std::any::type_name;
use std::error::Error;
use std::fmt::{self, Debug};
use std::iter::successors;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::RefUnwindSafe;

use super::part::{Keep, Part};
use crate::site::names::unqualified;
use crate::value::Missing;
use crate::value::encode::{Encoder, tag};
use crate::value::error::MAX_CAUSES;
use crate::value::held::Held;
use crate::value::ladder::Rung;
use crate::value::plain::Plain;

/// The forms in which a condition borrows a `Result`.
pub trait Outcome: Copy {
    type Value: ?Sized;
    type Error: ?Sized;

    fn sides(&self) -> Result<&Self::Value, &Self::Error>;
}

macro_rules! outcomes {
    ($($type:ty => |$outcome:ident| $sides:expr;)+) => {$(
        impl<T, E> Outcome for $type {
            type Value = T;
            type Error = E;

            fn sides(&self) -> Result<&T, &E> {
                let $outcome = *self;
                $sides
            }
        }
    )+};
}

outcomes! {
    &Result<T, E> => |result| result.as_ref();
    &&Result<T, E> => |result| result.as_ref();
    Result<&T, &E> => |sides| sides;
}

/// A way to write one side.
pub trait Side<T: ?Sized> {
    fn write(side: &T, out: &mut Encoder<'_>);
}

pub struct AsPlain;
pub struct ByDebug;
pub struct ByType;
/// For boxed errors. The `Debug` text of `anyhow::Error` holds a backtrace.
pub struct ByChain;

impl<T: Plain + ?Sized> Side<T> for AsPlain {
    fn write(side: &T, out: &mut Encoder<'_>) {
        side.encode(out);
    }
}

impl<T: Debug + ?Sized> Side<T> for ByDebug {
    fn write(side: &T, out: &mut Encoder<'_>) {
        out.borrowed(side);
    }
}

impl<T: ?Sized> Side<T> for ByType {
    fn write(_: &T, out: &mut Encoder<'_>) {
        let name: String = unqualified(type_name::<T>()).collect();
        out.text(false, format_args!("<{name}>"));
    }
}

impl<T: Deref<Target: Error> + ?Sized> Side<T> for ByChain {
    fn write(side: &T, out: &mut Encoder<'_>) {
        out.debug(&fmt::from_fn(|f| {
            write!(f, "{}", &**side)?;
            let causes = successors(side.source(), |&cause| cause.source());
            causes.take(MAX_CAUSES).try_for_each(|cause| write!(f, ": {cause}"))
        }));
    }
}

/// Writes the value in the way `V`, and the error in the way `E`.
pub struct Sides<V, E>(PhantomData<(V, E)>);

pub struct Either<O, V, E>(O, Sides<V, E>);

impl<O: Outcome, V: Side<O::Value>, E: Side<O::Error>> Keep<O> for Sides<V, E> {
    type Held = Either<O, V, E>;

    #[inline(always)]
    fn keep(outcome: &O) -> Self::Held {
        Either(*outcome, Self(PhantomData))
    }
}

impl<O: Outcome, V: Side<O::Value>, E: Side<O::Error>> Held for Either<O, V, E> {
    fn write(&self, out: &mut Encoder<'_>) {
        if !out.shows_on_request() {
            return out.missing(Missing::BuiltinOnly);
        }
        let sides = self.0.sides();
        out.put(if sides.is_ok() { tag::OK } else { tag::ERR }, []);
        match sides {
            Ok(value) => V::write(value, out),
            Err(error) => E::write(error, out),
        }
    }
}

macro_rules! rungs {
    ($($number:literal: $value:ident [$($bounds:tt)*], $error:ident;)+) => {$(
        impl<O: Outcome> Rung<$number, O, ()>
        where
            O::Value: $($bounds)*,
            $error: Side<O::Error>,
        {
            #[inline(always)]
            pub fn value(&self, _: &Part<O, Sides<$value, $error>>) {}
        }
    )+};
}

rungs! {
    32: AsPlain [Plain], ByChain;
    33: AsPlain [Plain], ByDebug;
    34: ByDebug [Debug + RefUnwindSafe], ByChain;
    35: ByDebug [Debug + RefUnwindSafe], ByDebug;
    36: ByType [], ByChain;
    37: ByType [], ByDebug;
}
