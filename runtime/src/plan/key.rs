//! What makes two programs the same to a cache.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::link::{Linked, LinkedUnit, Target};
use super::machine::Operation;
use super::program::{Held, Parameter, Watched};
use crate::ir::{Operand, SymbolId};
use crate::location::Location;

/// The structure of a program and of the units that it calls, with an optional input spec.
///
/// Names of units and symbols do not count, nor do origins. Functions and values do; closures
/// that capture, layers and bound parameters count by identity. Making a key takes time in
/// proportion to the program, so keep it.
#[derive(Clone)]
pub struct Key {
    pub(super) hash: u64,
    content: Arc<Content>,
}

struct Content {
    tokens: Vec<Token>,
    /// The key that a spec was added to.
    base: Option<Key>,
    unit: String,
    origin: Location,
}

impl Key {
    #[inline]
    pub(super) fn of(linked: &Linked) -> Self {
        let mut tokens = Vec::new();
        for unit in &linked.units {
            let numbers = vec![None; unit.definition.symbols.len()];
            Walk { linked: unit, tokens: &mut tokens, numbers, next: 0 }.unit();
        }
        let unit = &linked.units[0].definition.unit;
        Self::new(Content {
            tokens,
            base: None,
            unit: unit.name.clone(),
            origin: unit.origin.clone(),
        })
    }

    /// Adds a description of the inputs, such as their element types. It is compared with `==`.
    #[must_use]
    pub fn with_spec(&self, spec: impl Eq + Hash + Send + Sync + 'static) -> Self {
        let (unit, origin) = (self.content.unit.clone(), self.content.origin.clone());
        Self::new(Content {
            tokens: vec![Token::value(spec)],
            base: Some(self.clone()),
            unit,
            origin,
        })
    }

    #[inline]
    fn new(content: Content) -> Self {
        let mut hasher = DefaultHasher::new();
        (&content.tokens, &content.base).hash(&mut hasher);
        Self { hash: hasher.finish(), content: Arc::new(content) }
    }

    pub(super) fn unit(&self) -> (&str, &Location) {
        (&self.content.unit, &self.content.origin)
    }

    #[cold]
    fn has_same_content(&self, other: &Self) -> bool {
        self.hash == other.hash
            && self.content.tokens == other.content.tokens
            && self.content.base == other.content.base
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.content, &other.content) || self.has_same_content(other)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({}, {:016x})", self.content.unit, self.hash)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Token {
    Number(usize),
    Text(String),
    /// A closure that captures nothing.
    Code(TypeId),
    Instance(Address),
    Value(Comparable),
}

impl Token {
    #[inline]
    pub fn operation(operation: &Arc<Operation>) -> Self {
        operation.code.map_or_else(|| Self::instance(operation.clone()), Self::Code)
    }

    #[inline]
    pub fn instance(value: Arc<dyn Any + Send + Sync>) -> Self {
        Self::Instance(Address(Arc::downgrade(&value)))
    }

    pub fn value(value: impl Eq + Hash + Send + Sync + 'static) -> Self {
        Self::Value(Comparable(Arc::new(value)))
    }
}

/// The weak reference keeps the address from being used again.
#[derive(Clone)]
pub struct Address(Watched);

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for Address {}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().addr().hash(state);
    }
}

#[derive(Clone)]
pub struct Comparable(Arc<dyn AnyEq>);

trait AnyEq: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);
}

impl<T: Eq + Hash + Send + Sync + 'static> AnyEq for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        self.hash(&mut state);
    }
}

impl PartialEq for Comparable {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl Eq for Comparable {}

impl Hash for Comparable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (*self.0).hash_into(state);
    }
}

/// Writes one unit. Every list has its length before it, so no two units give the same tokens.
struct Walk<'a> {
    linked: &'a LinkedUnit,
    tokens: &'a mut Vec<Token>,
    /// Symbols are numbered as they come up, so that unused ones do not count.
    numbers: Vec<Option<usize>>,
    next: usize,
}

impl Walk<'_> {
    #[inline]
    fn unit(mut self) {
        let LinkedUnit { definition, targets, parameters, scopes, .. } = self.linked;
        let unit = &definition.unit;
        self.symbols(&unit.inputs);
        self.symbols(&unit.params);
        self.tokens.extend(parameters.iter().map(|parameter| match parameter {
            Parameter::Strong(value, _) => Token::instance(value.clone()),
            Parameter::Weak(watched, _) => Token::Instance(Address(watched.clone())),
        }));
        self.number(scopes.len());
        for (scope, context) in scopes.iter().zip(&unit.contexts[1..]) {
            self.tokens.extend([Token::operation(scope), Token::Number(context.parent)]);
        }
        self.number(targets.len());
        for ((statement, target), binding) in
            unit.statements.iter().zip(targets).zip(&definition.bindings)
        {
            self.number(statement.kind as usize);
            self.number(statement.context);
            match target {
                Target::Unit(number) => self.number(*number),
                Target::Rename => self.tokens.push(Token::Text(String::new())),
                Target::Operation(operation) => {
                    let name = Token::Text(statement.callee.to_string());
                    self.tokens.extend([Token::operation(operation), name]);
                }
            }
            self.operands(&statement.inputs, &mut binding.held.iter());
            self.symbols(&statement.outputs);
        }
        self.symbols(&unit.outputs);
    }

    fn operands<'a>(&mut self, operands: &[Operand], held: &mut impl Iterator<Item = &'a Held>) {
        self.number(operands.len());
        for operand in operands {
            match operand {
                Operand::Symbol(symbol) => self.symbol(*symbol),
                Operand::Constant(constant) => {
                    self.tokens.push(match (held.next(), &constant.text) {
                        (Some(Held::Constant(value, _)), None) => Token::instance(value.clone()),
                        _ => Token::value(constant.clone()),
                    })
                }
                Operand::List(items) => {
                    held.next();
                    self.tokens.push(Token::Code(TypeId::of::<[()]>()));
                    self.operands(items, held);
                }
            }
        }
    }

    #[inline]
    fn symbols(&mut self, symbols: &[SymbolId]) {
        self.number(symbols.len());
        symbols.iter().for_each(|symbol| self.symbol(*symbol));
    }

    #[inline]
    fn symbol(&mut self, symbol: SymbolId) {
        let number = *self.numbers[symbol].get_or_insert(self.next);
        self.number(number);
        if number == self.next {
            self.next += 1;
            let type_name = &self.linked.definition.unit.symbols[symbol].type_name;
            self.tokens.push(Token::Text(type_name.as_deref().unwrap_or_default().to_owned()));
        }
    }

    fn number(&mut self, number: usize) {
        self.tokens.push(Token::Number(number));
    }
}
