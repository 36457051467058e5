//! Records units at run time.

mod draft;
mod names;
mod statements;
mod symbols;

use std::cell::{Cell, RefCell, RefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, mem};

pub use draft::Checkpoint;
use draft::Draft;
pub use symbols::{Argument, Arguments, Results, Stamp, Sym, Symbols};

use super::program::{Definition, Role, SharedLibrary};
use super::{Error, Program};
use crate::ir::Unit;
use crate::location::Location;

/// Records statements, each with the line and the annotated calls that built it.
///
/// Its methods take `&self`, so that overloaded operators can share it. Mark those
/// `#[track_caller]`, and a step is placed at the line that uses the operator. A mistake in a
/// statement is kept until [`finalize`](Self::finalize) returns it.
pub struct Builder {
    library: RefCell<SharedLibrary>,
    current: RefCell<Draft>,
    /// The units that [`begin`](Self::begin) interrupted.
    waiting: RefCell<Vec<Draft>>,
    origin: RefCell<Option<Location>>,
    stamps: Stamps,
}

/// Makes numbers that no other builder makes.
struct Stamps(Cell<Stamp>);

impl Stamps {
    fn new() -> Self {
        static BUILDERS: AtomicUsize = AtomicUsize::new(0);
        Self(Cell::new(Stamp { builder: BUILDERS.fetch_add(1, Ordering::Relaxed), serial: 0 }))
    }

    fn next(&self) -> Stamp {
        self.0.replace(Stamp { serial: self.0.get().serial + 1, ..self.0.get() })
    }
}

impl Builder {
    /// A builder whose current unit is called `name`.
    #[track_caller]
    pub fn new(name: impl Into<String>) -> Self {
        let stamps = Stamps::new();
        let origin = crate::origin::follow(std::panic::Location::caller().into());
        Self {
            library: RefCell::default(),
            current: RefCell::new(Draft::new(name.into(), origin, stamps.next())),
            waiting: RefCell::default(),
            origin: RefCell::default(),
            stamps,
        }
    }

    /// Starts another unit. The current one goes on when that is finalized.
    #[track_caller]
    pub fn begin(&self, name: impl Into<String>) {
        let draft = Draft::new(name.into(), self.here(), self.stamps.next());
        self.waiting.borrow_mut().push(self.current.replace(draft));
    }

    /// Ends the current unit and files it under its name, in place of any other.
    ///
    /// `outputs` is `()`, a symbol, or a tuple or `Vec` of symbols. The unit that was interrupted
    /// goes on, or else an empty one of the same name begins.
    #[track_caller]
    pub fn finalize(&self, outputs: impl Symbols) -> Result<Program, Error> {
        let origin = self.here();
        let next = self.waiting.borrow_mut().pop().unwrap_or_else(|| {
            Draft::new(self.draft().unit().name.clone(), origin, self.stamps.next())
        });
        let definition = self.current.replace(next).finish(&outputs.handles())?;
        Ok(self.file(definition))
    }

    /// Files a unit that was read from JSON. Its names and types are checked when it is compiled.
    #[inline]
    pub fn load(&self, unit: Unit) -> Program {
        self.file(draft::loaded(unit, || self.stamps.next()))
    }

    #[inline]
    fn file(&self, definition: Definition) -> Program {
        let (definition, library) = (Arc::new(definition), self.library.borrow().clone());
        let _replaced =
            library.lock().units.insert(definition.unit.name.clone(), definition.clone());
        Program { definition, library }
    }

    /// The finished unit of this name.
    #[inline]
    pub fn unit(&self, name: &str) -> Option<Program> {
        let library = self.library.borrow().clone();
        let definition = library.lock().units.get(name)?.clone();
        Some(Program { definition, library })
    }

    /// Drops the current unit, and goes on at the end of a copy of `program`, whose symbols are
    /// valid again.
    #[inline]
    pub fn replace(&self, program: &Program) {
        self.current
            .replace(Draft::resume(Definition::clone(&program.definition), self.stamps.next()));
    }

    /// Marks the present end of the current unit.
    pub fn checkpoint(&self) -> Checkpoint {
        self.draft().checkpoint(self.stamps.next())
    }

    /// Forgets the statements, symbols and mistakes since `checkpoint`, which stays valid.
    #[inline]
    pub fn rollback(&self, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.draft().rollback(checkpoint)
    }

    /// Forgets every unit, parameter and definition. Finished programs keep theirs.
    #[track_caller]
    #[inline]
    pub fn reset(&self) {
        let first = mem::take(&mut *self.waiting.borrow_mut()).into_iter().next();
        let name = first.as_ref().unwrap_or(&self.current.borrow()).unit().name.clone();
        self.current.replace(Draft::new(name, self.here(), self.stamps.next()));
        self.library.take();
    }

    /// Places all that `build` records at `origin`, such as a line of a configuration file.
    pub fn at<R>(&self, origin: Location, build: impl FnOnce() -> R) -> R {
        let outer = self.origin.replace(Some(origin));
        let built = build();
        self.origin.replace(outer);
        built
    }

    /// Declares the next input. A run has to pass it, even if no statement reads it.
    pub fn input<T: 'static>(&self, name: impl Into<String>) -> Sym<T> {
        self.declare(name.into(), Role::Input)
    }

    /// Declares a parameter, whose value is bound by name and not passed to each run.
    pub fn param<T: 'static>(&self, name: impl Into<String>) -> Sym<T> {
        self.declare(name.into(), Role::Parameter)
    }

    /// Declares a variable. It is an input if it is read or returned before it is assigned.
    pub fn symbol<T: 'static>(&self, name: impl Into<String>) -> Sym<T> {
        self.declare(name.into(), Role::Inferred)
    }

    /// Gives a symbol the name that reports show. A secret name hides its value.
    pub fn name<T, V>(&self, symbol: Sym<T, V>, name: impl Into<String>) -> Sym<T, V> {
        let name = name.into();
        self.draft().rename(symbol.handle(), name);
        symbol
    }

    /// The latest symbol of the current unit that has this name and type.
    pub fn find<T: 'static>(&self, name: &str) -> Option<Sym<T>> {
        self.draft().find(name, std::any::type_name::<T>()).map(Sym::new)
    }

    fn declare<T: 'static>(&self, name: String, role: Role) -> Sym<T> {
        Sym::new(self.draft().declare(
            name,
            super::machine::Type::of::<T>(),
            role,
            self.stamps.next(),
        ))
    }

    fn draft(&self) -> RefMut<'_, Draft> {
        self.current.borrow_mut()
    }

    #[track_caller]
    fn here(&self) -> Location {
        let caller = std::panic::Location::caller();
        self.origin.borrow().clone().unwrap_or_else(|| crate::origin::follow(caller.into()))
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
