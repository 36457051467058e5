//! What `?` does, for the types that have it on stable Rust. std's own traits are unstable.

use std::any::type_name;
use std::convert::Infallible;
use std::ops::ControlFlow;
use std::task::Poll;

use crate::failure::note_conversion;

pub enum Flow<R, T> {
    Continue(T),
    Break(Residual<R>),
}

/// A type of our own, so that `convert` resolves even before `R` is inferred.
pub struct Residual<R>(R);

#[diagnostic::on_unimplemented(
    message = "the `?` operator can only be applied to values that implement `Try`",
    label = "the `?` operator cannot be applied to type `{Self}`"
)]
pub trait Try {
    type Output;
    type Residual;

    fn branch(self) -> Flow<Self::Residual, Self::Output>;
}

#[diagnostic::on_unimplemented(
    message = "the `?` operator cannot pass `{R}` on in a function that returns `{Self}`",
    label = "cannot use the `?` operator here"
)]
pub trait FromResidual<R> {
    #[track_caller]
    fn from_residual(residual: R) -> Self;
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn branch<T: Try>(operand: T) -> Flow<T::Residual, T::Output> {
    operand.branch()
}

impl<R> Residual<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn convert<T: FromResidual<R>>(self) -> T {
        T::from_residual(self.0)
    }
}

/// Always `None`, but the compiler checks the branch for `Some` as if it could be taken.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn never<T>() -> Option<T> {
    None
}

/// Makes a closure `FnOnce`, so that it may return a borrow of what it captured.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn once<T>(body: impl FnOnce() -> T) -> T {
    body()
}

macro_rules! tries {
    ($(<$($generic:ident),+> $type:ty => $residual:ty, $output:ty { $($pattern:pat => $flow:ident($value:expr),)+ })+) => {$(
        impl<$($generic),+> Try for $type {
            type Output = $output;
            type Residual = $residual;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn branch(self) -> Flow<$residual, $output> {
                match self {
                    $($pattern => tries!(@$flow $value),)+
                }
            }
        }
    )+};
    (@Continue $value:expr) => { Flow::Continue($value) };
    (@Break $value:expr) => { Flow::Break(Residual($value)) };
}

tries! {
    <T, E> Result<T, E> => Result<Infallible, E>, T {
        Ok(value) => Continue(value),
        Err(error) => Break(Err(error)),
    }
    <T> Option<T> => Option<Infallible>, T {
        Some(value) => Continue(value),
        None => Break(None),
    }
    <B, C> ControlFlow<B, C> => ControlFlow<B, Infallible>, C {
        ControlFlow::Continue(value) => Continue(value),
        ControlFlow::Break(value) => Break(ControlFlow::Break(value)),
    }
    <T, E> Poll<Result<T, E>> => Result<Infallible, E>, Poll<T> {
        Poll::Ready(Ok(value)) => Continue(Poll::Ready(value)),
        Poll::Ready(Err(error)) => Break(Err(error)),
        Poll::Pending => Continue(Poll::Pending),
    }
    <T, E> Poll<Option<Result<T, E>>> => Result<Infallible, E>, Poll<Option<T>> {
        Poll::Ready(Some(Ok(value))) => Continue(Poll::Ready(Some(value))),
        Poll::Ready(Some(Err(error))) => Break(Err(error)),
        Poll::Ready(None) => Continue(Poll::Ready(None)),
        Poll::Pending => Continue(Poll::Pending),
    }
}

/// `From`, with the message that rustc gives when `?` cannot convert an error.
#[diagnostic::on_unimplemented(
    message = "`?` couldn't convert the error to `{Self}`",
    label = "the trait `From<{E}>` is not implemented for `{Self}`",
    note = "the question mark operation (`?`) implicitly performs a conversion on the error value using the `From` trait"
)]
pub trait FromError<E>: From<E> {}

#[diagnostic::do_not_recommend]
impl<E, F: From<E>> FromError<E> for F {}

impl<T, E, F: FromError<E>> FromResidual<Result<Infallible, E>> for Result<T, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        let converted = F::from(error);
        if type_name::<E>() != type_name::<F>() {
            note_conversion(type_name::<E>);
        }
        Err(converted)
    }
}

impl<T, E, F: FromError<E>> FromResidual<Result<Infallible, E>> for Poll<Result<T, F>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        Poll::Ready(Err(F::from(error)))
    }
}

impl<T, E, F: FromError<E>> FromResidual<Result<Infallible, E>> for Poll<Option<Result<T, F>>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        Poll::Ready(Some(Err(F::from(error))))
    }
}

impl<T> FromResidual<Option<Infallible>> for Option<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_residual(_: Option<Infallible>) -> Self {
        None
    }
}

impl<B, C> FromResidual<ControlFlow<B, Infallible>> for ControlFlow<B, C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_residual(ControlFlow::Break(value): ControlFlow<B, Infallible>) -> Self {
        ControlFlow::Break(value)
    }
}
