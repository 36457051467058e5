//! Units, statements and symbols.

use std::borrow::Cow;
use std::ops::Range;
use std::{iter, slice};

use crate::location::Location;

/// An index into [`Unit::symbols`].
pub type SymbolId = usize;
/// An index into [`Unit::contexts`].
pub type ContextId = usize;

/// A named list of statements. Every index in it is in range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    pub(crate) name: String,
    pub(crate) origin: Location,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) inputs: Vec<SymbolId>,
    pub(crate) params: Vec<SymbolId>,
    pub(crate) outputs: Vec<SymbolId>,
    pub(crate) contexts: Vec<Context>,
    pub(crate) statements: Vec<Statement>,
}

/// A variable. Statements can write it more than once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Symbol {
    /// Empty for a temporary. The second `x` of a function is `x#2`.
    pub name: String,
    /// Known for a function's parameters, and for every symbol of a builder.
    pub type_name: Option<Cow<'static, str>>,
}

/// One step of a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statement {
    /// What it calls.
    pub kind: Kind,
    /// The name of the unit, function, method or layer; for `ast`, a keyword or a label.
    pub callee: Cow<'static, str>,
    /// Its arguments. The receiver of a method comes first.
    pub inputs: Vec<Operand>,
    /// The symbols that it assigns.
    pub outputs: Vec<SymbolId>,
    /// The inputs that it may change in place.
    pub changes: Vec<SymbolId>,
    /// The symbols that may refer to the same memory afterwards.
    pub shares: Vec<SymbolId>,
    /// The context that it may jump out of.
    pub leaves: Option<ContextId>,
    /// The innermost context that it sits in.
    pub context: ContextId,
    /// The code that it was lowered from, or the line that built it.
    pub origin: Location,
}

/// What a statement calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Another unit.
    Call,
    /// A free function.
    Api,
    /// A method of its first input.
    Method,
    /// A callable with state.
    Layer,
    /// An opaque block, closure, macro or piece of syntax.
    Ast,
}

/// An argument of a statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The current value of a symbol.
    Symbol(SymbolId),
    /// A value fixed when the unit was made.
    Constant(Box<Constant>),
    /// A value made from others. It is empty for a function's literals, which are not recorded.
    List(Vec<Operand>),
}

/// A value that a builder was given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Constant {
    /// Its type.
    pub type_name: Cow<'static, str>,
    /// The text of a number, `bool`, `char` or string. Other values exist only in memory.
    pub text: Option<String>,
}

/// A stretch of statements that run under a condition, repeatedly, later, or between handlers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    /// What it is.
    pub kind: ContextKind,
    /// The context around it, which has a lower index. The body is its own parent.
    pub parent: ContextId,
    /// The symbol that decides whether it runs.
    pub condition: Option<SymbolId>,
    /// The first of a set of contexts of which at most one runs.
    pub choice: Option<ContextId>,
    /// For a closure or a future, the last statement that can run it, where that is known.
    pub last_run: Option<usize>,
    /// Its code, or the line that opened it.
    pub origin: Location,
}

/// What a [`Context`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContextKind {
    /// The whole unit: context 0.
    Body,
    /// A plain or labelled block.
    Block,
    /// Runs if its condition holds. So do a match guard and the right side of `&&`.
    If,
    /// Runs if its condition does not hold. So does the right side of `||`.
    Else,
    /// An arm of a `match`.
    Arm,
    /// `loop`, `while` or `for`.
    Loop,
    /// The body of a closure.
    Closure,
    /// An `unsafe` block.
    Unsafe,
    /// An `async` block.
    Async,
    /// A builder's context, by name.
    Scope(Cow<'static, str>),
}

impl Unit {
    /// The function's path, or the name that the builder was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the function is, or the line that began the unit.
    pub fn origin(&self) -> &Location {
        &self.origin
    }

    /// Every symbol, in the order of declaration.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The symbols that are read or returned before they are written, in the order of declaration.
    pub fn inputs(&self) -> &[SymbolId] {
        &self.inputs
    }

    /// The inputs that are bound by name: a builder's parameters, or statics and constants.
    pub fn params(&self) -> &[SymbolId] {
        &self.params
    }

    /// The symbols that it returns.
    pub fn outputs(&self) -> &[SymbolId] {
        &self.outputs
    }

    /// Every context. The first is the body.
    pub fn contexts(&self) -> &[Context] {
        &self.contexts
    }

    /// In the order in which they run.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// The contexts that a statement sits in, innermost first, without the body.
    pub fn contexts_of(&self, statement: &Statement) -> impl Iterator<Item = &Context> {
        self.outward(statement.context).filter(|id| *id != 0).map(|id| &self.contexts[id])
    }

    /// `context` and those around it, the body last.
    pub(crate) fn outward(&self, context: ContextId) -> impl Iterator<Item = ContextId> {
        iter::successors(Some(context), |&id| (id != 0).then(|| self.contexts[id].parent))
    }

    /// For each context, the statements in it.
    pub(crate) fn extents(&self) -> Vec<Range<usize>> {
        let nothing = Range { start: self.statements.len(), end: 0 };
        let mut extents = vec![nothing; self.contexts.len()];
        let cover = |extent: &mut Range<usize>, part: Range<usize>| {
            *extent = extent.start.min(part.start)..extent.end.max(part.end);
        };
        for (index, statement) in self.statements.iter().enumerate() {
            cover(&mut extents[statement.context], index..index + 1);
        }
        for (id, context) in self.contexts.iter().enumerate().rev() {
            let inner = extents[id].clone();
            cover(&mut extents[context.parent], inner);
        }
        extents
    }
}

impl Statement {
    /// The symbols in its inputs, at any depth, from left to right.
    pub fn reads(&self) -> impl Iterator<Item = SymbolId> {
        self.leaf_operands().filter_map(|operand| match operand {
            Operand::Symbol(symbol) => Some(*symbol),
            _ => None,
        })
    }

    pub(crate) fn leaf_operands(&self) -> impl Iterator<Item = &Operand> {
        let mut current = self.inputs.iter();
        let mut outer: Vec<slice::Iter<'_, Operand>> = Vec::new();
        iter::from_fn(move || {
            loop {
                match current.next() {
                    Some(Operand::List(items)) => {
                        outer.push(std::mem::replace(&mut current, items.iter()));
                    }
                    Some(leaf) => return Some(leaf),
                    None => current = outer.pop()?,
                }
            }
        })
    }
}

impl ContextKind {
    pub(crate) fn is_deferred(&self) -> bool {
        matches!(self, Self::Closure | Self::Async)
    }

    pub(crate) fn repeats(&self) -> bool {
        matches!(self, Self::Loop | Self::Closure)
    }
}

impl Unit {
    /// A unit with only its body's context.
    pub(crate) fn empty(name: String, origin: Location) -> Self {
        Self {
            name,
            contexts: vec![Context::unconditional(ContextKind::Body, 0, origin.clone())],
            origin,
            symbols: Vec::new(),
            inputs: Vec::new(),
            params: Vec::new(),
            outputs: Vec::new(),
            statements: Vec::new(),
        }
    }
}

impl Context {
    pub(crate) fn unconditional(kind: ContextKind, parent: ContextId, origin: Location) -> Self {
        Self { kind, parent, condition: None, choice: None, last_run: None, origin }
    }
}
