//! The functions and closures that a step can be.

use std::sync::{Mutex, PoisonError};

use super::machine::Values;

pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Makes a step of a function that returns a `Result`: an `Err` stops the plan and is reported.
#[derive(Clone, Copy, Debug)]
pub struct Fallible<F>(pub F);

/// A function of up to eight values, which takes all by reference or all as clones.
///
/// `V` is the tuple of their types. A closure has to name the types of its parameters.
#[diagnostic::on_unimplemented(
    message = "this cannot be called with values of the types `{V}`",
    note = "take every value by reference, or every value as a clone, and name each type"
)]
pub trait Callable<V: Values, Passing>: Send + Sync + 'static {
    /// What the step yields.
    type Output: 'static;

    #[doc(hidden)]
    fn invoke(&self, values: V::Refs<'_>) -> Result<Self::Output, Failure>;
}

/// A [`Callable`] that may change its own state.
pub trait CallableMut<V: Values, Passing>: Send + 'static {
    /// What the step yields.
    type Output: 'static;

    #[doc(hidden)]
    fn invoke_mut(&mut self, values: V::Refs<'_>) -> Result<Self::Output, Failure>;
}

pub enum ByReference {}
pub enum ByClone {}

macro_rules! callable {
    ($passing:ident, [$($T:ident),*], [$($bound:tt)*], ($($parameter:ty),*), |$values:pat_param| $arguments:tt) => {
        impl<F, R: 'static, $($T),*> Callable<($($T,)*), $passing> for F
        where
            F: Fn($($parameter),*) -> R + Send + Sync + 'static,
            $($bound)*
        {
            type Output = R;

            #[inline(always)]
            fn invoke(&self, $values: ($(&$T,)*)) -> Result<R, Failure> {
                Ok(self $arguments)
            }
        }

        impl<F, R: 'static, $($T),*> CallableMut<($($T,)*), $passing> for F
        where
            F: FnMut($($parameter),*) -> R + Send + 'static,
            $($bound)*
        {
            type Output = R;

            fn invoke_mut(&mut self, $values: ($(&$T,)*)) -> Result<R, Failure> {
                Ok(self $arguments)
            }
        }
    };
    ($($T:ident $at:tt),*) => {
        callable!(ByReference, [$($T),*], [$($T: 'static,)*], ($(&$T),*), |values| ($(values.$at),*));
        callable!(ByClone, [$($T),*], [$($T: Clone + 'static,)*], ($($T),*), |values| ($($T::clone(values.$at)),*));
    };
}

callable!(ByReference, [], [], (), |_| ());
for_tuples!(callable);

impl<V: Values, P, F, R: 'static, E: Into<Failure>> Callable<V, P> for Fallible<F>
where
    F: Callable<V, P, Output = Result<R, E>>,
{
    type Output = R;

    #[inline(always)]
    fn invoke(&self, values: V::Refs<'_>) -> Result<R, Failure> {
        self.0.invoke(values)?.map_err(Into::into)
    }
}

impl<V: Values, P, F, R: 'static, E: Into<Failure>> CallableMut<V, P> for Fallible<F>
where
    F: CallableMut<V, P, Output = Result<R, E>>,
{
    type Output = R;

    fn invoke_mut(&mut self, values: V::Refs<'_>) -> Result<R, Failure> {
        self.0.invoke_mut(values)?.map_err(Into::into)
    }
}

/// Lets runs on several threads take turns at a layer.
pub struct Locked<F>(pub Mutex<F>);

impl<V: Values, P, F: CallableMut<V, P>> Callable<V, P> for Locked<F> {
    type Output = F::Output;

    fn invoke(&self, values: V::Refs<'_>) -> Result<F::Output, Failure> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).invoke_mut(values)
    }
}
