//! Compiled plans.

use std::any::{Any, TypeId};
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::callable::Failure;
use super::link::first_reader;
use super::machine::{Frame, Inputs, Machine, Type, WrongInputs, WrongType};
use super::program::{Definition, Watched};
use super::{Error, ErrorKind, report};
use crate::failure::steps;
use crate::ir::{ContextId, SymbolId};
use crate::on_demand::on_demand;

/// Steps that are ready to run, on any number of threads at once. Clones are cheap.
#[derive(Clone)]
pub struct Plan(Option<Arc<Compiled>>);

pub struct Compiled {
    pub machine: Machine,
    /// The plan's own unit comes first.
    pub units: Vec<Arc<Definition>>,
    /// For each call of the machine.
    pub sites: Vec<Site>,
    /// The `call` statements that were inlined.
    pub callers: Vec<Site>,
    pub watched: Vec<Watched>,
    pub size: usize,
}

/// Where a step came from.
#[derive(Clone, Copy)]
pub struct Site {
    pub unit: usize,
    pub statement: usize,
    pub caller: Option<usize>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Statement,
    List,
    Scope(ContextId),
    Parameter(SymbolId),
}

impl Plan {
    #[inline]
    pub(super) fn new(compiled: Compiled) -> Self {
        Self(Some(Arc::new(compiled)))
    }

    /// A plan of size 0 that takes any inputs, does nothing and returns `()`.
    pub const fn nothing() -> Self {
        Self(None)
    }

    /// The number of statements, with those of its callee in place of each `call`.
    pub fn graph_size(&self) -> usize {
        self.0.as_ref().map_or(0, |plan| plan.size)
    }

    /// Whether a parameter that it holds weakly is gone, so that it can never run again.
    #[inline]
    pub fn is_dead(&self) -> bool {
        self.0.iter().flat_map(|plan| &plan.watched).any(|watched| watched.strong_count() == 0)
    }

    pub(super) fn may_die(&self) -> bool {
        self.0.as_ref().is_some_and(|plan| !plan.watched.is_empty())
    }

    /// Runs the plan and returns its only output, or `()` if it has none.
    ///
    /// A step's error is reported and returned. A step's panic is reported and goes on.
    #[inline]
    #[track_caller]
    pub fn run<T: Clone + 'static>(&self, inputs: impl Inputs) -> Result<T, Error> {
        self.run_for(inputs, Some(T::clone))
    }

    /// Like [`run`](Self::run), for a type without `Clone`. A step must compute the output.
    #[inline]
    #[track_caller]
    pub fn run_moving<T: 'static>(&self, inputs: impl Inputs) -> Result<T, Error> {
        self.run_for(inputs, None)
    }

    /// Runs the plan and returns its outputs as a tuple, or as a `Vec` if they have one type.
    #[inline]
    #[track_caller]
    pub fn run_many<O: Outputs>(&self, inputs: impl Inputs) -> Result<O, Error> {
        let Some(plan) = &self.0 else {
            return or_no_outputs(O::none(), O::count(0));
        };
        let count = O::count(plan.machine.output_count());
        plan.check_outputs(count, O::type_of)?;
        plan.run(inputs, |frame| O::take(frame, count))
    }

    #[inline(always)]
    #[track_caller]
    fn run_for<T: 'static>(
        &self,
        inputs: impl Inputs,
        clone: Option<fn(&T) -> T>,
    ) -> Result<T, Error> {
        let Some(plan) = &self.0 else { return or_no_outputs(unit(), 1) };
        if TypeId::of::<T>() == TypeId::of::<()>() {
            return plan.run(inputs, |_| unit());
        }
        plan.check_outputs(1, |_| Type::of::<T>())?;
        if clone.is_none() && !plan.machine.can_move(0) {
            return Err(
                plan.error(ErrorKind::unsupported("the output has to be cloned; use `run`"))
            );
        }
        plan.run(inputs, |frame| frame.next_output(clone))
    }
}

/// `()`, if that is what `T` is.
#[inline(always)]
fn unit<T: 'static>() -> Option<T> {
    (&mut Some(()) as &mut dyn Any).downcast_mut::<Option<T>>()?.take()
}

/// The plan that does nothing was built nowhere, so its error is placed at the run.
#[cold]
#[track_caller]
fn or_no_outputs<T>(nothing: Option<T>, found: usize) -> Result<T, Error> {
    let (kind, caller) = (ErrorKind::OutputCount { expected: 0, found }, Location::caller());
    nothing.ok_or_else(|| Error::new(kind, "nothing", caller.into()))
}

impl Compiled {
    #[inline(always)]
    fn run<R>(
        &self,
        inputs: impl Inputs,
        take: impl FnOnce(&mut Frame<'_>) -> Option<R>,
    ) -> Result<R, Error> {
        let (expected, found) = (self.machine.input_count(), inputs.count());
        if found != expected {
            return Err(self.error(ErrorKind::InputCount { expected, found }));
        }
        let outcome = self.machine.with_frame(&inputs, |frame| {
            // Values are formatted after the unwinding, where a second panic cannot abort.
            match steps::run_plan(|| frame.run()) {
                Ok(Ok(())) => Ok(take(frame).expect("the outputs were checked before the run")),
                Ok(Err(failure)) => Err(self.failed(frame, failure)),
                Err(payload) => self.panicked(frame, payload),
            }
        });
        outcome.unwrap_or_else(|wrong| Err(self.wrong_inputs(wrong, found)))
    }

    /// Comes before the run, so that a mistake has no effects.
    #[inline(always)]
    fn check_outputs(
        &self,
        found: usize,
        ty: impl Fn(usize) -> &'static Type,
    ) -> Result<(), Error> {
        let expected = self.machine.output_count();
        if found != expected {
            return Err(self.error(ErrorKind::OutputCount { expected, found }));
        }
        for output in 0..found {
            if self.machine.output_type(output).map(Type::id) != Some(ty(output).id()) {
                return Err(self.wrong_output(output, ty(output)));
            }
        }
        Ok(())
    }

    #[cold]
    #[inline]
    fn failed(&self, frame: &Frame<'_>, failure: Failure) -> Error {
        on_demand(|| report::failed(self, frame, failure))
    }

    #[cold]
    #[inline]
    fn panicked(&self, frame: &Frame<'_>, payload: Box<dyn Any + Send>) -> ! {
        on_demand(|| report::panicked(self, frame, payload))
    }

    #[cold]
    #[inline]
    fn error(&self, kind: ErrorKind) -> Error {
        Error::at(kind, &self.units[0].unit, None)
    }

    #[cold]
    #[inline]
    fn wrong_output(&self, output: usize, found: &Type) -> Error {
        on_demand(|| {
            let unit = &self.units[0].unit;
            let symbol = unit.outputs[output];
            let expected = self.machine.output_type(output).map_or("_", Type::name);
            let wrong = WrongType { expected, found: found.name() };
            let writer = unit.statements.iter().rposition(|it| it.outputs.contains(&symbol));
            Error::at(ErrorKind::wrong_type(unit.display_symbol(symbol), wrong), unit, writer)
        })
    }

    #[cold]
    #[inline]
    fn wrong_inputs(&self, wrong: WrongInputs, count: usize) -> Error {
        on_demand(|| {
            let unit = &self.units[0].unit;
            let WrongInputs::Type { index, found } = wrong else {
                return self
                    .error(ErrorKind::InputCount { expected: unit.inputs.len(), found: count });
            };
            let symbol = unit.inputs[index];
            let expected = self.machine.type_of(index).map_or("_", Type::name);
            let kind =
                ErrorKind::wrong_type(unit.display_symbol(symbol), WrongType { expected, found });
            Error::at(kind, unit, first_reader(unit, symbol))
        })
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0.as_ref().map(|plan| &plan.units[0].unit.name);
        f.debug_struct("Plan").field("name", &name).field("size", &self.graph_size()).finish()
    }
}

/// What [`Plan::run_many`] returns: a tuple of up to eight values, or a `Vec`.
pub trait Outputs: Sized {
    #[doc(hidden)]
    fn count(available: usize) -> usize;

    #[doc(hidden)]
    fn type_of(output: usize) -> &'static Type;

    #[doc(hidden)]
    fn take(frame: &mut Frame<'_>, count: usize) -> Option<Self>;

    #[doc(hidden)]
    fn none() -> Option<Self> {
        None
    }
}

impl<T: Clone + 'static> Outputs for Vec<T> {
    fn count(available: usize) -> usize {
        available
    }

    fn type_of(_: usize) -> &'static Type {
        Type::of::<T>()
    }

    fn take(frame: &mut Frame<'_>, count: usize) -> Option<Self> {
        (0..count).map(|_| frame.next_output(Some(T::clone))).collect()
    }

    fn none() -> Option<Self> {
        Some(Vec::new())
    }
}

macro_rules! outputs {
    ($($T:ident $at:tt),*) => {
        impl<$($T: Clone + 'static),*> Outputs for ($($T,)*) {
            fn count(_: usize) -> usize {
                [$($at),*].len()
            }

            fn type_of(output: usize) -> &'static Type {
                [$(Type::of::<$T>()),*][output]
            }

            #[inline]
            fn take(frame: &mut Frame<'_>, _: usize) -> Option<Self> {
                Some(($(frame.next_output(Some($T::clone))?,)*))
            }
        }
    };
}

for_tuples!(outputs);
