//! Explains a named guard that is a `const fn`.
//!
//! Such a function can tell nobody why it is false. But it has no effects, and so a twin that is
//! not `const` can be given copies of its arguments, and asked instead.

use std::any::TypeId;
use std::panic::RefUnwindSafe;
use std::ptr;

use super::part::{Keep, Kept, Part};
use super::{Site, list};
use crate::table::GuardKind;
use crate::value::ladder::{Rung, descend};

/// A call that was false.
pub struct Invocation<'a> {
    callee: &'static str,
    arguments: &'a [&'a dyn Copied],
}

pub type Twin = fn(&Invocation<'_>) -> Option<bool>;

/// What was kept of an argument.
pub trait Copied {
    fn of_type(&self, wanted: TypeId) -> Option<*const ()>;
}

impl<H> Copied for Option<Kept<Duplicate<H>>> {
    fn of_type(&self, wanted: TypeId) -> Option<*const ()> {
        let copy = self.as_ref()?.held.0.as_ref().filter(|_| typeid::of::<H>() == wanted)?;
        Some(ptr::from_ref(copy).cast())
    }
}

/// It is `Some` only for a type that is `Copy`.
pub struct Duplicate<T>(Option<T>);

pub struct Again;
pub struct Once;

impl<T: Copy> Keep<T> for Again {
    type Held = Duplicate<T>;

    #[inline(always)]
    fn keep(value: &T) -> Duplicate<T> {
        Duplicate(Some(*value))
    }
}

impl<T> Keep<T> for Once {
    type Held = Duplicate<()>;

    #[inline(always)]
    fn keep(_: &T) -> Duplicate<()> {
        Duplicate(None)
    }
}

descend!(40 41);

/// Through a cell, even a `const fn` could have an effect.
impl<T: Copy + RefUnwindSafe> Rung<40, T, ()> {
    #[inline(always)]
    pub fn argument(&self, _: &Part<T, Again>) {}
}

impl<T> Rung<41, T, ()> {
    #[inline(always)]
    pub fn argument(&self, _: &Part<T, Once>) {}
}

impl<T, K> Part<T, K> {
    #[inline(always)]
    pub fn replay(&self) -> Rung<40, T, ()> {
        Rung::NEW
    }

    /// For a call in a branch that never runs, from which rustc infers the callee's type.
    pub fn imagined(&self) -> T {
        unreachable!()
    }
}

/// Remembers the type of a function, and nothing else of it.
#[inline(always)]
pub fn callee<F>(_: &F) -> (Part<F, Once>, fn() -> &'static str) {
    (Part::NEW, std::any::type_name::<F>)
}

impl<'a> Invocation<'a> {
    #[inline(always)]
    pub fn new(callee: fn() -> &'static str, arguments: &'a [&'a dyn Copied]) -> Option<Self> {
        Some(Self { callee: callee(), arguments })
    }

    /// Only a twin sees an invocation.
    pub fn argument<T>(&self, index: usize) -> Option<T> {
        let copy = self.arguments.get(index)?.of_type(typeid::of::<T>())?;
        // SAFETY: it is a live `T` but for its lifetimes, and `Copy`. Those lifetimes were good for
        // the function that was called, whose twin has the same signature and returns a `bool`.
        Some(unsafe { copy.cast::<T>().read() })
    }

    /// The named guard that was called, if it was one.
    pub(super) fn guard(&self) -> Option<&'static Site> {
        let path = self.callee.strip_suffix('>').and_then(|it| it.split('<').next());
        let path = path.unwrap_or(self.callee);
        list::unordered().find(|site| site.is_in(path) && site.table().kind == GuardKind::Named)
    }
}
