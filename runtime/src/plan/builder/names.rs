//! What the names in a builder's units stand for.

use std::sync::Arc;

use super::Builder;
use crate::plan::callable::{ByReference, Callable, Fallible};
use crate::plan::known::Known;
use crate::plan::machine::{Operation, Type, Values};
use crate::plan::program::{Library, Parameter};
use crate::plan::show::{Show, Shown, Visibility};

impl Builder {
    /// Binds the parameters of this name in the plans that are compiled from now on.
    pub fn bind<T: Send + Sync + 'static>(&self, name: impl Into<String>, value: Arc<T>) {
        let parameter = Parameter::Strong(value, Type::of::<T>());
        self.update(|library| library.parameters.insert(name.into(), parameter));
    }

    /// Binds without keeping the value alive. Once it is gone, a run fails before its first step.
    pub fn bind_weak<T: Send + Sync + 'static>(&self, name: impl Into<String>, value: &Arc<T>) {
        let (weak, watched) = (Arc::downgrade(value), Arc::downgrade(value));
        let upgrade = Operation::call(Fallible(move || weak.upgrade().ok_or("dropped")), &[]);
        let borrow = Operation::part::<Arc<T>, T, _>(|strong| Ok(strong));
        let parameter = Parameter::Weak(watched, [upgrade, borrow].map(Arc::new));
        self.update(|library| library.parameters.insert(name.into(), parameter));
    }

    /// Supplies the code for the statements of this name in a loaded unit, and for
    /// [`op`](Self::op). It takes its values by reference, and comes before an op of that name.
    pub fn define<V: AllShown>(
        &self,
        name: impl Into<String>,
        function: impl Callable<V, ByReference>,
    ) {
        let operation = Arc::new(Operation::call(function, V::SHOWS));
        self.update(|library| library.operations.insert(name.into(), operation));
    }

    /// Supplies the handlers for the scopes of this name in a loaded unit.
    pub fn define_scope(
        &self,
        name: impl Into<String>,
        enter: impl Fn() + Send + Sync + 'static,
        exit: impl Fn() + Send + Sync + 'static,
    ) {
        self.update(|library| library.scopes.insert(name.into(), handlers(enter, exit)));
    }

    /// Lets a loaded unit make lists of `T`, and return an input of that type untouched.
    pub fn define_type<T: Clone + 'static>(&self) {
        self.update(|library| library.types.push(Known::of::<T>()));
    }

    /// Returns what was replaced, so that its `Drop` runs outside the lock.
    fn update<R>(&self, change: impl FnOnce(&mut Library) -> R) -> R {
        change(&mut self.library.borrow().lock())
    }
}

/// An operation that enters a scope. The machine drops its result where the scope ends.
pub fn handlers(
    enter: impl Fn() + Send + Sync + 'static,
    exit: impl Fn() + Send + Sync + 'static,
) -> Arc<Operation> {
    struct Entered<F: Fn()>(Arc<F>);

    impl<F: Fn()> Drop for Entered<F> {
        fn drop(&mut self) {
            (self.0)();
        }
    }

    let captures_nothing = size_of_val(&enter) + size_of_val(&exit) == 0;
    let exit = Arc::new(exit);
    let step = move || {
        enter();
        Entered(exit.clone())
    };
    let code = captures_nothing.then_some(std::any::Any::type_id(&step));
    let mut operation = Operation::call(step, &[]);
    operation.code = code;
    Arc::new(operation)
}

/// A tuple of types that all have `Debug`.
pub trait AllShown: Values {
    const SHOWS: &[Show];
}

macro_rules! all_shown {
    ($($T:ident $at:tt),*) => {
        impl<$($T: std::fmt::Debug + 'static),*> AllShown for ($($T,)*) {
            const SHOWS: &[Show] = &[$(<Shown as Visibility<$T>>::SHOW),*];
        }
    };
}

all_shown!();
for_tuples!(all_shown);
