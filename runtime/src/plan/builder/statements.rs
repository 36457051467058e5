//! One method for each kind of statement.

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use super::symbols::{Handle, Recorder};
use super::{Argument, Arguments, Builder, Results, Sym, names};
use crate::frame::{Stack, live};
use crate::ir::{Kind, Operand, Statement};
use crate::plan::callable::{Callable, CallableMut, Locked};
use crate::plan::machine::Operation;
use crate::plan::program::Binding;

type Name = Cow<'static, str>;

impl Builder {
    /// Calls a free function. One that returns `()` gives a statement without outputs.
    #[track_caller]
    pub fn api<A: Arguments, P, F: Callable<A::Values, P>>(
        &self,
        name: impl Into<Name>,
        inputs: A,
        function: F,
    ) -> Sym<F::Output> {
        self.step(Kind::Api, name.into(), inputs, function)
    }

    /// Calls a method of the first input.
    #[track_caller]
    pub fn method<A: Arguments, P, F: Callable<A::Values, P>>(
        &self,
        name: impl Into<Name>,
        inputs: A,
        method: F,
    ) -> Sym<F::Output> {
        self.step(Kind::Method, name.into(), inputs, method)
    }

    /// Calls a closure that keeps its state from run to run. Runs take turns at it.
    #[track_caller]
    pub fn layer<A: Arguments, P, F: CallableMut<A::Values, P>>(
        &self,
        name: impl Into<Name>,
        inputs: A,
        layer: F,
    ) -> Sym<F::Output> {
        self.step::<A, P, _>(Kind::Layer, name.into(), inputs, Locked(Mutex::new(layer)))
    }

    /// Runs a closure that has only a label.
    #[track_caller]
    pub fn ast<A: Arguments, P, F: Callable<A::Values, P>>(
        &self,
        label: impl Into<Name>,
        inputs: A,
        block: F,
    ) -> Sym<F::Output> {
        self.step(Kind::Ast, label.into(), inputs, block)
    }

    /// Calls the unit of this name, which has to exist by the time of compiling.
    #[track_caller]
    pub fn call<R: Results>(&self, unit: impl Into<Name>, inputs: impl Arguments) -> R {
        let results = R::declare(self);
        self.record(Kind::Call, unit.into(), None, &results.handles(), |it| inputs.record(it));
        results
    }

    /// Calls a function by name: one marked `#[diagnose(op)]`, or one given to
    /// [`define`](Self::define). Its types are checked at the time of compiling.
    #[track_caller]
    pub fn op<R: 'static>(&self, name: impl Into<Name>, inputs: impl Arguments) -> Sym<R> {
        let (result, outputs) = self.result();
        self.record(Kind::Api, name.into(), None, outputs.as_slice(), |it| inputs.record(it));
        result
    }

    /// Gives `target` a new value from here on. It costs nothing when the plan runs.
    #[track_caller]
    pub fn assign<T, V>(&self, target: Sym<T, V>, value: impl Argument<Value = T>) {
        self.record(Kind::Ast, "=".into(), None, &[target.handle()], |it| {
            Arguments::record(value, it)
        });
    }

    /// A symbol for a constant of any type.
    #[track_caller]
    pub fn constant<T: Send + Sync + 'static>(&self, value: T) -> Sym<T> {
        let symbol = Sym::declare(self);
        self.record(Kind::Ast, "=".into(), None, &[symbol.handle()], |it| vec![it.constant(value)]);
        symbol
    }

    /// Puts what `build` records in a scope. Each run calls `enter` before its first statement,
    /// and `exit` after its last, or when a step in it fails or panics.
    #[track_caller]
    pub fn scope<R>(
        &self,
        name: impl Into<Name>,
        enter: impl Fn() + Send + Sync + 'static,
        exit: impl Fn() + Send + Sync + 'static,
        build: impl FnOnce() -> R,
    ) -> R {
        let (name, origin) = (name.into(), self.here());
        let mut draft = self.draft();
        let (unit, outer) = (draft.stamp, draft.context);
        draft.enter(name, names::handlers(enter, exit), origin);
        drop(draft);
        let built = build();
        let (mut current, mut waiting) = (self.draft(), self.waiting.borrow_mut());
        let mut drafts = [&mut *current].into_iter().chain(waiting.iter_mut());
        if let Some(draft) = drafts.find(|draft| draft.stamp == unit) {
            draft.context = outer;
        }
        built
    }

    #[track_caller]
    fn step<A: Arguments, P, F: Callable<A::Values, P>>(
        &self,
        kind: Kind,
        name: Name,
        inputs: A,
        callable: F,
    ) -> Sym<F::Output> {
        let operation = Arc::new(Operation::call(callable, A::SHOWS));
        let (result, outputs) = self.result();
        self.record(kind, name, Some(operation), outputs.as_slice(), |it| inputs.record(it));
        result
    }

    /// A new symbol and its handle; for `()`, a symbol that is defined nowhere.
    fn result<T: 'static>(&self) -> (Sym<T>, Option<Handle>) {
        if TypeId::of::<T>() == TypeId::of::<()>() {
            let symbol = self.draft().unit().symbols.len();
            return (Sym::new(Handle { stamp: self.stamps.next(), symbol }), None);
        }
        let symbol = Sym::declare(self);
        (symbol, Some(symbol.handle()))
    }

    #[track_caller]
    fn record(
        &self,
        kind: Kind,
        callee: Name,
        operation: Option<Arc<Operation>>,
        outputs: &[Handle],
        inputs: impl FnOnce(&mut Recorder<'_>) -> Vec<Operand>,
    ) {
        let (origin, calls) = (self.here(), live(Stack::DEFAULT_LIMIT));
        let stack =
            (!calls.is_empty()).then(|| calls.iter().map(|it| (it.function, it.at())).collect());
        let draft = &mut *self.draft();
        let mut recorder = Recorder { draft, held: Vec::new() };
        let (inputs, held) = (inputs(&mut recorder), recorder.held);
        let statement = Statement {
            kind,
            callee,
            inputs,
            outputs: outputs.iter().filter_map(|output| draft.resolve(*output)).collect(),
            changes: Vec::new(),
            shares: Vec::new(),
            leaves: None,
            context: draft.context,
            origin,
        };
        draft.push(statement, Binding { operation, held, stack });
    }
}
