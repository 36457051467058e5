//! The unit that is being recorded.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ptr;
use std::sync::Arc;

use super::symbols::{Handle, Stamp};
use crate::ir::{Context, ContextId, ContextKind, Statement, Symbol, SymbolId, Unit};
use crate::location::Location;
use crate::plan::machine::{Operation, Type};
use crate::plan::program::{Binding, Declared, Definition, Role};
use crate::plan::{Error, ErrorKind};
use crate::site::Function;

pub struct Draft {
    definition: Definition,
    pub stamp: Stamp,
    pub context: ContextId,
    /// The first mistake, and the statement that has it.
    mistake: Option<(ErrorKind, usize)>,
    /// The valid checkpoints, oldest first.
    checkpoints: Vec<Stamp>,
    /// The symbols that have each name, or had it before a renaming or a rollback.
    named: HashMap<String, BTreeSet<SymbolId>>,
}

/// A point that a [`Builder`](super::Builder) can roll back to.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    stamp: Stamp,
    symbols: usize,
    contexts: usize,
    statements: usize,
    context: ContextId,
}

impl Draft {
    #[inline]
    pub fn new(name: String, origin: Location, stamp: Stamp) -> Self {
        let unit = Unit::empty(name, origin);
        Self::resume(loaded(unit, || stamp), stamp)
    }

    #[inline]
    pub fn resume(definition: Definition, stamp: Stamp) -> Self {
        let (checkpoints, named) = Default::default();
        let mut draft = Self { definition, stamp, context: 0, mistake: None, checkpoints, named };
        (0..draft.unit().symbols.len()).for_each(|symbol| draft.index(symbol));
        draft
    }

    #[inline]
    fn index(&mut self, symbol: SymbolId) {
        let name = &self.definition.unit.symbols[symbol].name;
        if !name.is_empty() {
            self.named.entry(name.clone()).or_default().insert(symbol);
        }
    }

    pub fn unit(&self) -> &Unit {
        &self.definition.unit
    }

    #[inline]
    pub fn declare(&mut self, name: String, ty: &'static Type, role: Role, stamp: Stamp) -> Handle {
        let Definition { unit, symbols, .. } = &mut self.definition;
        unit.symbols.push(Symbol { name, type_name: Some(ty.name().into()) });
        symbols.push(Declared { stamp, ty: Some(ty), role });
        let symbol = symbols.len() - 1;
        self.index(symbol);
        Handle { stamp, symbol }
    }

    #[inline]
    pub fn find(&self, name: &str, type_name: &str) -> Option<Handle> {
        let is_meant = |it: &Symbol| it.name == name && it.type_name.as_deref() == Some(type_name);
        let mut candidates = self.named.get(name)?.iter().copied();
        let symbol = candidates.rfind(|id| self.unit().symbols.get(*id).is_some_and(is_meant))?;
        Some(Handle { stamp: self.definition.symbols[symbol].stamp, symbol })
    }

    #[inline]
    pub fn rename(&mut self, handle: Handle, name: String) {
        // A symbol that is not valid is reported where it is used.
        if let Ok(symbol) = self.check(handle) {
            self.definition.unit.symbols[symbol].name = name;
            self.index(symbol);
        }
    }

    fn check(&self, Handle { stamp, symbol }: Handle) -> Result<SymbolId, ErrorKind> {
        match self.definition.symbols.get(symbol) {
            Some(declared) if declared.stamp == stamp => Ok(symbol),
            _ if stamp.builder != self.stamp.builder => Err(ErrorKind::ForeignSymbol),
            _ => Err(ErrorKind::UndefinedSymbol { name: format!("%{symbol}") }),
        }
    }

    /// Finds a symbol for the next statement, or notes the mistake.
    #[inline]
    pub fn resolve(&mut self, handle: Handle) -> Option<SymbolId> {
        let statement = self.unit().statements.len();
        self.check(handle).map_err(|kind| self.mistake.get_or_insert((kind, statement))).ok()
    }

    #[inline]
    pub fn push(&mut self, statement: Statement, mut binding: Binding) {
        // The statements of one loop share their stack.
        let previous = self.definition.bindings.last().and_then(|binding| binding.stack.as_ref());
        let key = |(function, at): &(&Function, u16)| (ptr::from_ref(*function), *at);
        if let (Some(previous), Some(own)) = (previous, &mut binding.stack)
            && previous.iter().map(key).eq(own.iter().map(key))
        {
            own.clone_from(previous);
        }
        self.definition.unit.statements.push(statement);
        self.definition.bindings.push(binding);
    }

    #[inline]
    pub fn enter(&mut self, name: Cow<'static, str>, handlers: Arc<Operation>, origin: Location) {
        let Definition { unit, scopes, .. } = &mut self.definition;
        unit.contexts.push(Context::unconditional(ContextKind::Scope(name), self.context, origin));
        scopes.push(Some(handlers));
        self.context = scopes.len() - 1;
    }

    pub fn checkpoint(&mut self, stamp: Stamp) -> Checkpoint {
        self.checkpoints.push(stamp);
        let Unit { symbols, contexts, statements, .. } = self.unit();
        Checkpoint {
            stamp,
            symbols: symbols.len(),
            contexts: contexts.len(),
            statements: statements.len(),
            context: self.context,
        }
    }

    #[inline]
    pub fn rollback(&mut self, to: &Checkpoint) -> Result<(), Error> {
        let position = self.checkpoints.binary_search(&to.stamp).ok();
        let Some(position) = position.filter(|_| to.context == self.context) else {
            return Err(Error::at(ErrorKind::StaleCheckpoint, self.unit(), None));
        };
        self.checkpoints.truncate(position + 1);
        self.mistake.take_if(|(_, statement)| *statement >= to.statements);
        let Definition { unit, symbols, scopes, bindings } = &mut self.definition;
        unit.symbols.truncate(to.symbols);
        symbols.truncate(to.symbols);
        unit.contexts.truncate(to.contexts);
        scopes.truncate(to.contexts);
        unit.statements.truncate(to.statements);
        bindings.truncate(to.statements);
        Ok(())
    }

    #[inline]
    pub fn finish(mut self, outputs: &[Handle]) -> Result<Definition, Error> {
        self.definition.unit.outputs = outputs.iter().filter_map(|it| self.resolve(*it)).collect();
        if let Some((kind, statement)) = self.mistake.take() {
            return Err(Error::at(kind, self.unit(), Some(statement)));
        }
        let Definition { unit, symbols, .. } = &mut self.definition;
        // Whether each symbol's first use is a read.
        let mut is_read_first = vec![None; symbols.len()];
        let mut note = |symbol: SymbolId, is_read| _ = is_read_first[symbol].get_or_insert(is_read);
        for statement in &unit.statements {
            statement.reads().for_each(|symbol| note(symbol, true));
            statement.outputs.iter().for_each(|symbol| note(*symbol, false));
        }
        unit.outputs.iter().for_each(|symbol| note(*symbol, true));
        let given =
            |id: &SymbolId| symbols[*id].role == Role::Input || is_read_first[*id] == Some(true);
        let given = (0..symbols.len()).filter(given);
        (unit.params, unit.inputs) = given.partition(|id| symbols[*id].role == Role::Parameter);
        Ok(self.definition)
    }
}

/// A definition whose every name has yet to be found.
pub fn loaded(unit: Unit, stamp: impl Fn() -> Stamp) -> Definition {
    let declared = |_| Declared { stamp: stamp(), ty: None, role: Role::Inferred };
    let mut symbols: Vec<_> = unit.symbols.iter().map(declared).collect();
    unit.inputs.iter().for_each(|symbol| symbols[*symbol].role = Role::Input);
    unit.params.iter().for_each(|symbol| symbols[*symbol].role = Role::Parameter);
    let (scopes, bindings) = (unit.contexts.len(), unit.statements.len());
    Definition {
        unit,
        symbols,
        scopes: vec![None; scopes],
        bindings: vec![Binding::default(); bindings],
    }
}
