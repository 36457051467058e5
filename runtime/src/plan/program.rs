//! A finished unit with the code and values that it refers to.

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::builder::Stamp;
use super::known::{BUILT_IN, Known};
use super::machine::{Operation, Shared, Type};
use super::{Error, Key, Plan, compile, link};
use crate::frame::{Frame, Link, Placed, Stack};
use crate::ir::Unit;
use crate::on_demand::on_demand;
use crate::site::Function;

/// A unit that can be compiled. It sees the units, parameters and definitions of its builder,
/// also those that come later.
#[derive(Clone)]
pub struct Program {
    pub(super) definition: Arc<Definition>,
    pub(super) library: SharedLibrary,
}

impl Program {
    /// The statements, to print, slice or store.
    pub fn unit(&self) -> &Unit {
        &self.definition.unit
    }

    /// The annotated calls that were running when a statement was built, newest first and without
    /// their arguments.
    #[inline]
    pub fn stack(&self, statement: usize) -> Stack {
        Stack { frames: self.definition.stack(statement) }
    }

    /// Resolves every name, checks every type, and inlines the units that it calls.
    #[inline]
    pub fn compile(&self) -> Result<Plan, Error> {
        on_demand(|| compile::compile(link::link(self)?))
    }

    /// What a [`Cache`](super::Cache) files its plans under.
    #[inline]
    pub fn key(&self) -> Result<Key, Error> {
        on_demand(|| Ok(Key::of(&link::link(self)?)))
    }
}

impl fmt::Display for Program {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unit().fmt(f)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("name", &self.unit().name).finish_non_exhaustive()
    }
}

/// A unit, and for each of its symbols, contexts and statements what JSON cannot hold.
#[derive(Clone)]
pub struct Definition {
    pub unit: Unit,
    pub symbols: Vec<Declared>,
    /// For each context, the operation that enters it. Dropping its result leaves it.
    pub scopes: Vec<Option<Arc<Operation>>>,
    pub bindings: Vec<Binding>,
}

impl Definition {
    #[inline]
    pub fn stack(&self, statement: usize) -> Vec<Frame> {
        let Some(calls) = self.bindings.get(statement).and_then(|it| it.stack.as_ref()) else {
            return Vec::new();
        };
        let origin = &self.unit.statements[statement].origin;
        let frames = calls.iter().enumerate().map(|(depth, &(function, at))| {
            // In a loop, a call knows only the loop.
            let exact = function.point_on_line(&origin.file, origin.line).filter(|_| depth == 0);
            Frame {
                link: Link::OnStack,
                ..Placed::new(function, exact.unwrap_or(at), Vec::new()).frame
            }
        });
        frames.collect()
    }
}

#[derive(Clone)]
pub struct Declared {
    pub stamp: Stamp,
    pub ty: Option<&'static Type>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Parameter,
    /// An input, if it is read before it is written.
    Inferred,
}

#[derive(Clone, Default)]
pub struct Binding {
    pub operation: Option<Arc<Operation>>,
    /// For each constant and list among the operands, outermost first. Empty in a loaded unit.
    pub held: Vec<Held>,
    /// The annotated calls that were running when it was built, each with its point.
    pub stack: Option<Arc<[(&'static Function, u16)]>>,
}

#[derive(Clone)]
pub enum Held {
    Constant(Shared, &'static Type),
    List(fn(usize) -> Operation),
}

#[derive(Clone)]
pub enum Parameter {
    Strong(Shared, &'static Type),
    /// The first operation upgrades it for one run, and the second borrows its value.
    Weak(Watched, [Arc<Operation>; 2]),
}

pub type Watched = Weak<dyn Any + Send + Sync>;

#[derive(Default)]
pub struct Library {
    pub units: HashMap<String, Arc<Definition>>,
    pub parameters: HashMap<String, Parameter>,
    pub operations: HashMap<String, Arc<Operation>>,
    pub scopes: HashMap<String, Arc<Operation>>,
    pub types: Vec<Known>,
}

impl Library {
    #[inline]
    pub fn known_types(&self) -> Vec<Known> {
        BUILT_IN.iter().chain(&self.types).copied().collect()
    }
}

#[derive(Clone, Default)]
pub struct SharedLibrary(Arc<Mutex<Library>>);

impl SharedLibrary {
    pub fn lock(&self) -> MutexGuard<'_, Library> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
