//! Whether a report may show a value.

use std::any::Any;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::value::Missing;

/// Finds the `Debug` of a value whose type was erased, or says why there is none.
pub type Show = Result<fn(&dyn Any) -> Option<&dyn Debug>, Missing>;

/// Reports show the value, so its type needs `Debug`.
#[derive(Debug)]
pub enum Shown {}

/// Reports show only the value's type, which can be any.
#[derive(Debug)]
pub enum Hidden {}

/// [`Shown`] or [`Hidden`].
#[diagnostic::on_unimplemented(
    message = "reports cannot show `{T}`",
    note = "derive `Debug`, or call `.hidden()` on the symbol or expression"
)]
pub trait Visibility<T> {
    #[doc(hidden)]
    const SHOW: Show;
}

impl<T: Debug + 'static> Visibility<T> for Shown {
    const SHOW: Show = Ok(|value| Some(value.downcast_ref::<T>()?));
}

impl<T> Visibility<T> for Hidden {
    const SHOW: Show = Err(Missing::Hidden);
}

/// Tells by method resolution whether a concrete type has `Debug`.
pub struct Probe<T>(PhantomData<T>);

pub struct NoDebug;

#[doc(hidden)]
impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

#[doc(hidden)]
impl<T: Debug + 'static> Probe<T> {
    pub fn show(&self) -> Show {
        <Shown as Visibility<T>>::SHOW
    }
}

impl<T> Deref for Probe<T> {
    type Target = NoDebug;

    fn deref(&self) -> &NoDebug {
        &NoDebug
    }
}

impl NoDebug {
    pub fn show(&self) -> Show {
        Err(Missing::NoDebug)
    }
}
