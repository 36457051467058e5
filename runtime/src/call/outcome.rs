//! Looks at a return value, and if it is an `Err`, finds the best way to show it.

use std::any::type_name;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;

use super::passage::{self, Claim, Ending, Failure};
use crate::failure::errors;
use crate::site::Function;
use crate::value::error::{Chain, ErrorView};
use crate::value::ladder::{DebugGate, Open, Rung, descend};
use crate::value::layout::Arguments;

descend!(10 11 12 13 14 15 16);

pub trait ErrorGate {}
pub trait DisplayGate {}

/// The gate of an error type whose `Error` impl may ask for more than the function knows.
pub struct NoErrorTrait;

impl ErrorGate for Open {}
impl DisplayGate for Open {}
impl DisplayGate for NoErrorTrait {}
impl DebugGate for NoErrorTrait {}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn outcome<Gate, T>(_: &T) -> Rung<10, T, Gate> {
    Rung::NEW
}

pub fn error_in<E>(_: &E) -> Rung<10, Result<(), E>, Open> {
    Rung::NEW
}

/// One way to show an `E`.
pub trait Style<E> {
    fn view<T>(error: &E, with: impl FnOnce(&ErrorView<'_>) -> T) -> T;
}

/// Declares a rung for the errors that meet `bounds`.
macro_rules! rung {
    ($number:literal $style:ident [$($bounds:tt)*] [$($gates:tt)*] |$error:ident| { $($field:ident: $value:expr),* }) => {
        pub struct $style;

        impl<E> Style<E> for $style where $($bounds)* {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn view<T>($error: &E, with: impl FnOnce(&ErrorView<'_>) -> T) -> T {
                with(&ErrorView { $($field: Some($value),)* ..ErrorView::opaque::<E>() })
            }
        }

        impl<T, E, Gate: $($gates)*> Rung<$number, Result<T, E>, Gate> where $($bounds)* {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn way_out(&self) -> Fallible<$style> {
                Fallible(PhantomData)
            }

            #[track_caller]
            pub fn report(&self, error: &E) {
                let place = Location::caller();
                <$style as Style<E>>::view(error, |error| errors::report(error, place));
            }
        }
    };
}

rung!(10 WithSources [E: Error] [ErrorGate] |error| { display: error, debug: error, chain: &Own(error) });
rung!(11 Boxed [E: Deref<Target: Erased> + Display + Debug] [DisplayGate + DebugGate] |error| { display: error, debug: error, chain: &Behind(error) });
rung!(12 Both [E: Display + Debug] [DisplayGate + DebugGate] |error| { display: error, debug: error });
rung!(13 OnlyDisplay [E: Display] [DisplayGate] |error| { display: error });
rung!(14 OnlyDebug [E: Debug] [DebugGate] |error| { debug: error });
rung!(15 Neither [] [Sized] |_error| {});

impl<T, Gate> Rung<16, T, Gate> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn way_out(&self) -> Infallible {
        Infallible
    }
}

// The expansion asks `is_err`, and moves its result only into `fail`. Had a success to pass through
// our code too, it could not be built in the caller's memory, and its copy would stall the processor.
pub struct Fallible<S>(PhantomData<S>);
pub struct Infallible;

impl<S> Fallible<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::redundant_pattern_matching, reason = "a call is compiled for each type")]
    pub fn is_err<T, E>(&self, result: &Result<T, E>) -> bool {
        matches!(result, Err(_))
    }

    /// In a tuple, the result is a new place, and the old one can become the return value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fail<T, E>(self, (result,): (Result<T, E>,), frame: impl Ending) -> Result<T, E>
    where
        S: Style<E>,
    {
        let Err(error) = result else { unreachable!() };
        frame.fail(|call, arguments| {
            failed::<S, E>(call.function, call.claim, call.at, arguments, &error)
        });
        Err(error)
    }
}

impl Infallible {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_err<T>(&self, _: &T) -> bool {
        false
    }

    pub fn fail<T, F>(self, (value,): (T,), _: F) -> T {
        value
    }
}

#[cold]
#[inline(never)]
extern "C" fn failed<S: Style<E>, E>(
    function: &'static Function,
    claim: Claim,
    at: u32,
    arguments: Arguments<'_>,
    error: &E,
) {
    passage::failed(function, claim, at, arguments, &(&Styled::<S, E>(error, PhantomData) as _));
}

struct Styled<'a, S, E>(&'a E, PhantomData<S>);

impl<S: Style<E>, E> Failure for Styled<'_, S, E> {
    fn type_name(&self) -> fn() -> &'static str {
        type_name::<E>
    }

    fn view(&self, with: &mut dyn FnMut(&ErrorView<'_>)) {
        S::view(self.0, with);
    }
}

struct Own<'a, E>(&'a E);

impl<E: Error> Chain for Own<'_, E> {
    fn first_cause(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source()
    }
}

/// A pointer to an error of any type: `Box<dyn Error>`, `anyhow::Error` and their like.
struct Behind<'a, E>(&'a E);

impl<E: Deref<Target: Erased>> Chain for Behind<'_, E> {
    fn first_cause(&self) -> Option<&(dyn Error + 'static)> {
        self.0.deref().source()
    }
}

pub trait Erased: Error {}

impl Erased for dyn Error + '_ {}
impl Erased for dyn Error + Send + '_ {}
impl Erased for dyn Error + Send + Sync + '_ {}
