//! What a caller passes to a plan or a guard.

use std::any::{Any, TypeId, type_name};
use std::fmt;

/// The inputs of a run: a tuple of up to eight references, or a borrowed list of [`Input`]s.
pub trait Inputs: Copy {
    #[doc(hidden)]
    fn count(&self) -> usize;

    #[doc(hidden)]
    fn input(&self, index: usize) -> Input<'_>;
}

/// A borrowed value of any type.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(super) value: &'a dyn Any,
    pub(super) id: TypeId,
    pub(super) name: fn() -> &'static str,
}

impl<'a> Input<'a> {
    /// Borrows `value`.
    #[inline]
    pub fn new<T: Any>(value: &'a T) -> Self {
        Self { value, id: TypeId::of::<T>(), name: type_name::<T> }
    }

    /// Borrows a value whose type is erased. An error cannot name that type.
    pub fn erased(value: &'a dyn Any) -> Self {
        Self { value, id: Any::type_id(value), name: || "another type" }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Input<{}>", (self.name)())
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $List:ty),*) => {$(
        impl<$($generics)*> Inputs for &$List {
            #[inline]
            fn count(&self) -> usize {
                self.len()
            }

            #[inline]
            fn input(&self, index: usize) -> Input<'_> {
                self[index]
            }
        }
    )*};
}

lists!([] [Input<'_>], [] Vec<Input<'_>>, [const N: usize] [Input<'_>; N]);

macro_rules! inputs {
    ($($T:ident $at:tt),*) => {
        impl<$($T: Any),*> Inputs for ($(&$T,)*) {
            #[inline(always)]
            fn count(&self) -> usize {
                <[usize]>::len(&[$($at),*])
            }

            #[inline(always)]
            fn input(&self, index: usize) -> Input<'_> {
                match index {
                    $($at => Input::new(self.$at),)*
                    _ => unreachable!("inputs are only asked for below their count"),
                }
            }
        }
    };
}

inputs!();
for_tuples!(inputs);
