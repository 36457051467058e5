//! Types that give their own short form, or mark themselves secret.

use std::fmt::{self, Debug};
use std::rc::Rc;
use std::sync::Arc;

use super::encode::{ELEMENTS, Encoder, tag};
use super::held::{AtEntry, Copied, Eager, Held};

/// How an argument of this type is shown, in place of its `Debug`.
///
/// It also counts behind a reference, `Box`, `Rc` or `Arc`, and in an `Option`, `Vec`, slice or
/// array. As a field of another type it does not, since that type's `Debug` writes it.
///
/// ```
/// use std::fmt;
///
/// struct Tensor { shape: Vec<usize>, data: Vec<f32> }
///
/// impl diagnose::Brief for Tensor {
///     fn brief(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
///         write!(f, "f32{:?}", self.shape)
///     }
/// }
///
/// struct Iban(String);
///
/// impl diagnose::Brief for Iban {
///     const SECRET: bool = true;
/// }
/// ```
pub trait Brief {
    /// Set it to show `[redacted]`, and never look at the value.
    const SECRET: bool = false;

    /// Writes the short form, which by default is the type's name. It is also called for `&self`,
    /// when the caller may hold any lock, so it must not wait for one.
    fn brief(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", std::any::type_name::<Self>())
    }
}

/// Implements it for types that hold a `T`.
macro_rules! holders {
    ($([$($generics:tt)*] $type:ty),+ => |$value:ident, $f:ident| $body:expr) => {$(
        impl<$($generics)*> Brief for $type {
            const SECRET: bool = T::SECRET;

            fn brief(&self, $f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $value = self;
                $body
            }
        }
    )+};
}

holders! {
    [T: Brief + ?Sized] &T, [T: Brief + ?Sized] &mut T, [T: Brief + ?Sized] Box<T>,
    [T: Brief + ?Sized] Rc<T>, [T: Brief + ?Sized] Arc<T> => |value, f| T::brief(value, f)
}
holders!([T: Brief] Option<T> => |value, f| value.as_ref().map(Briefly).fmt(f));
holders! {
    [T: Brief] [T], [T: Brief] Vec<T>, [T: Brief, const N: usize] [T; N] => |all, f| {
        let mut list = f.debug_list();
        list.entries(all.iter().take(ELEMENTS).map(Briefly));
        if all.len() > ELEMENTS {
            list.entry(&format_args!("… {} more", all.len() - ELEMENTS));
        }
        list.finish()
    }
}

/// Makes the short form a value's `Debug`.
#[derive(Clone, Copy)]
pub struct Briefly<T>(T);

impl<T: Brief> Debug for Briefly<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.brief(f)
    }
}

/// What holds a short form, or nothing for a secret.
pub struct UnlessSecret<H>(Option<H>);

impl<H> UnlessSecret<H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of<T: Brief + ?Sized>(hold: impl FnOnce() -> H) -> Self {
        Self((!T::SECRET).then(hold))
    }
}

impl<H: Held> Held for UnlessSecret<H> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        match &self.0 {
            Some(held) => held.write(out),
            None => out.put(tag::SECRET, []),
        }
    }
}

/// A shared borrow, formatted only on failure.
pub struct Borrowed<'a, T: ?Sized, const SHOWN: bool>(&'a T);

impl<T: Brief + ?Sized, const SHOWN: bool> Held for Borrowed<'_, T, SHOWN> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        if SHOWN && out.shows_on_request() {
            return out.text(false, format_args!("{:?}", Briefly(self.0)));
        }
        out.debug(&Briefly(self.0));
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn lent<T: Brief + ?Sized, const SHOWN: bool>(
    value: &T,
) -> UnlessSecret<Borrowed<'_, T, SHOWN>> {
    UnlessSecret::of::<T>(|| Borrowed(value))
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn copied<T: Brief + Copy>(value: &T) -> UnlessSecret<Copied<Briefly<T>>> {
    UnlessSecret(if T::SECRET { None } else { Some(Copied::of(&Briefly(*value))) })
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn at_entry<T: Brief, const OWNED: bool>(value: &T) -> UnlessSecret<AtEntry<OWNED>> {
    UnlessSecret(if T::SECRET { None } else { Some(AtEntry::of(&Briefly(value))) })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn shown<T: Brief>(value: &T) -> UnlessSecret<Eager> {
    UnlessSecret::of::<T>(|| Eager::of(&Briefly(value), None, None))
}
