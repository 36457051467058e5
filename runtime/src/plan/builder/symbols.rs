//! Typed symbols, and what statements take and give.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Builder;
use super::draft::Draft;
use crate::ir::{Constant, Operand, SymbolId};
use crate::plan::known::{self, for_scalars};
use crate::plan::machine::{Operation, Type, Values};
use crate::plan::program::{Held, Role};
use crate::plan::show::{Hidden, Show, Shown, Visibility};

/// Stands for a value of type `T` that exists when the plan runs.
///
/// A step for other types does not compile:
///
/// ```compile_fail,E0277
/// let builder = diagnose::plan::Builder::new("unit");
/// builder.api("double", builder.input::<String>("text"), |n: u32| n * 2);
/// ```
pub struct Sym<T, V = Shown>(Handle, PhantomData<fn() -> (T, V)>);

#[derive(Clone, Copy)]
pub struct Handle {
    pub stamp: Stamp,
    pub symbol: SymbolId,
}

/// Tells a symbol from one that had its index before, or elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub builder: usize,
    pub serial: u64,
}

impl<T, V> Sym<T, V> {
    pub(super) fn new(handle: Handle) -> Self {
        Self(handle, PhantomData)
    }

    pub(super) fn handle(self) -> Handle {
        self.0
    }

    /// Its index in [`Unit::symbols`](crate::ir::Unit::symbols).
    pub fn id(self) -> SymbolId {
        self.0.symbol
    }

    /// The same symbol, whose value a report leaves out. Its type needs no `Debug`.
    pub fn hidden(self) -> Sym<T, Hidden> {
        Sym::new(self.0)
    }
}

impl<T, V> Clone for Sym<T, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, V> Copy for Sym<T, V> {}

impl<T, V> fmt::Debug for Sym<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.id())
    }
}

/// Gathers the operands of one statement.
pub struct Recorder<'a> {
    pub(super) draft: &'a mut Draft,
    pub(super) held: Vec<Held>,
}

impl Recorder<'_> {
    #[inline]
    pub(super) fn symbol(&mut self, handle: Handle) -> Operand {
        self.draft.resolve(handle).map_or(Operand::List(Vec::new()), Operand::Symbol)
    }

    pub(super) fn constant<T: Send + Sync + 'static>(&mut self, value: T) -> Operand {
        let (ty, text) = (Type::of::<T>(), known::literal(&value));
        self.held.push(Held::Constant(Arc::new(value), ty));
        Operand::Constant(Box::new(Constant { type_name: ty.name().into(), text }))
    }
}

/// One input of a statement: a symbol, a number, `bool`, `char` or string, or a `Vec` of inputs.
///
/// A `&str` becomes a `String`. Other constants come from [`Builder::constant`].
pub trait Argument {
    /// The type of its value.
    type Value: 'static;

    #[doc(hidden)]
    type Visibility;

    #[doc(hidden)]
    const SHOW: Show;

    #[doc(hidden)]
    fn record(self, recorder: &mut Recorder<'_>) -> Operand;
}

impl<T: 'static, V: Visibility<T>> Argument for Sym<T, V> {
    type Value = T;
    type Visibility = V;
    const SHOW: Show = V::SHOW;

    fn record(self, recorder: &mut Recorder<'_>) -> Operand {
        recorder.symbol(self.0)
    }
}

impl<A: Argument<Value: Clone>> Argument for Vec<A>
where
    A::Visibility: Visibility<Vec<A::Value>>,
{
    type Value = Vec<A::Value>;
    type Visibility = A::Visibility;
    const SHOW: Show = <A::Visibility as Visibility<Self::Value>>::SHOW;

    fn record(self, recorder: &mut Recorder<'_>) -> Operand {
        recorder.held.push(Held::List(Operation::list::<A::Value>));
        Operand::List(self.into_iter().map(|item| Argument::record(item, recorder)).collect())
    }
}

macro_rules! constants {
    ($($T:ty),*) => { $(constants!($T => $T);)* };
    ($T:ty => $Value:ty) => {
        impl Argument for $T {
            type Value = $Value;
            type Visibility = Shown;
            const SHOW: Show = <Shown as Visibility<$Value>>::SHOW;

            #[inline]
            fn record(self, recorder: &mut Recorder<'_>) -> Operand {
                recorder.constant::<$Value>(self.into())
            }
        }
    };
}

for_scalars!(constants);
constants!(&str => String);

/// The inputs of a statement: one [`Argument`], or a tuple of up to eight.
pub trait Arguments {
    /// The tuple of their types.
    type Values: Values;

    #[doc(hidden)]
    const SHOWS: &[Show];

    #[doc(hidden)]
    fn record(self, recorder: &mut Recorder<'_>) -> Vec<Operand>;
}

/// The outputs of a unit: `()`, a symbol, or a tuple or `Vec` of symbols.
pub trait Symbols {
    #[doc(hidden)]
    fn handles(self) -> Vec<Handle>;
}

/// What a `call` gives: `()`, a symbol, or a tuple of symbols.
pub trait Results: Symbols + Copy {
    #[doc(hidden)]
    fn declare(builder: &Builder) -> Self;
}

impl<A: Argument> Arguments for A {
    type Values = (A::Value,);
    const SHOWS: &[Show] = &[A::SHOW];

    fn record(self, recorder: &mut Recorder<'_>) -> Vec<Operand> {
        vec![Argument::record(self, recorder)]
    }
}

impl<T, V> Symbols for Sym<T, V> {
    fn handles(self) -> Vec<Handle> {
        vec![self.0]
    }
}

impl<T, V> Symbols for Vec<Sym<T, V>> {
    fn handles(self) -> Vec<Handle> {
        self.into_iter().map(Sym::handle).collect()
    }
}

impl<T: 'static> Results for Sym<T> {
    fn declare(builder: &Builder) -> Self {
        builder.declare(String::new(), Role::Inferred)
    }
}

macro_rules! tuples {
    ($($T:ident $at:tt),*) => {
        impl<$($T: Argument),*> Arguments for ($($T,)*) {
            type Values = ($($T::Value,)*);
            const SHOWS: &[Show] = &[$($T::SHOW),*];

            fn record(self, _recorder: &mut Recorder<'_>) -> Vec<Operand> {
                vec![$(Argument::record(self.$at, _recorder)),*]
            }
        }

        impl<$($T: Symbols),*> Symbols for ($($T,)*) {
            fn handles(self) -> Vec<Handle> {
                <[Vec<Handle>]>::concat(&[$(self.$at.handles()),*])
            }
        }

        impl<$($T: Results),*> Results for ($($T,)*) {
            #[allow(clippy::unused_unit)]
            fn declare(_builder: &Builder) -> Self {
                ($($T::declare(_builder),)*)
            }
        }
    };
}

tuples!();
for_tuples!(tuples);
