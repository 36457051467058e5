//! Values that a guard can look at.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::sync::Arc;

use super::Exprs;
use super::node::{Node, Source, call_pieces, unmet};
use crate::plan::callable::Callable;
use crate::plan::key::Token;
use crate::plan::machine::{Operation, Type};
use crate::plan::report;
use crate::plan::show::{Hidden, Shown, Visibility};

/// A value of type `T` that is found from the inputs when a guard is checked. Clones are cheap.
pub struct Expr<T, V = Shown>(pub(super) Arc<Node>, PhantomData<fn() -> (T, V)>);

impl<T: 'static> Expr<T> {
    /// The input at `index`, which explanations call `name`.
    #[track_caller]
    pub fn input(index: u16, name: impl Into<String>) -> Self {
        let source = Source::Input(index.into(), Type::of::<T>());
        Self::of(Node::new(source, Vec::new(), vec![name.into()]))
    }

    /// A value that the guard keeps.
    #[track_caller]
    pub fn captured(name: impl Into<String>, value: T) -> Self
    where
        T: Send + Sync,
    {
        let source = Source::Captured(Arc::new(value), Type::of::<T>());
        Self::of(Node::new(source, Vec::new(), vec![name.into()]))
    }

    /// The result of `function`, for a tuple of references to expressions: `name(a, b)`.
    #[track_caller]
    pub fn call<E: Exprs, P>(
        name: &str,
        operands: E,
        function: impl Callable<E::Values, P, Output = T>,
    ) -> Self {
        let operation = Operation::call(function, E::SHOWS);
        Self::of(Node::step(operation, operands.nodes(), call_pieces(name, E::SHOWS.len())))
    }
}

impl<T: 'static, V> Expr<T, V> {
    fn of(node: Node) -> Self {
        Self(Arc::new(node), PhantomData)
    }

    /// The same expression, whose value an explanation leaves out. Its type needs no `Debug`.
    pub fn hidden(&self) -> Expr<T, Hidden> {
        Expr(self.0.clone(), PhantomData)
    }

    /// A part of the value, which is borrowed: `x.name`.
    #[track_caller]
    pub fn field<U: 'static>(
        &self,
        name: &str,
        find: impl Fn(&T) -> &U + Send + Sync + 'static,
    ) -> Expr<U> {
        self.part(format!(".{name}"), None, move |whole| Some(find(whole)))
    }

    /// A part that may be absent, in which case the guard is false.
    #[track_caller]
    pub fn try_field<U: 'static>(
        &self,
        name: &str,
        find: impl Fn(&T) -> Option<&U> + Send + Sync + 'static,
    ) -> Expr<U> {
        self.part(format!(".{name}"), None, find)
    }

    /// A value that is computed from this one: `x.name()`.
    #[track_caller]
    pub fn map<U: 'static>(
        &self,
        name: &str,
        function: impl Fn(&T) -> U + Send + Sync + 'static,
    ) -> Expr<U>
    where
        V: Visibility<T>,
    {
        let operation = Operation::call::<(T,), crate::plan::callable::ByReference, _>(
            function,
            const { &[V::SHOW] },
        );
        Expr::of(Node::step(
            operation,
            vec![self.0.clone()],
            vec![String::new(), format!(".{name}()")],
        ))
    }

    #[track_caller]
    fn part<U: 'static>(
        &self,
        suffix: String,
        identity: Option<Token>,
        find: impl Fn(&T) -> Option<&U> + Send + Sync + 'static,
    ) -> Expr<U> {
        let operation = Operation::part::<T, U, _>(move |whole| find(whole).ok_or_else(unmet));
        let mut node = Node::step(operation, vec![self.0.clone()], vec![String::new(), suffix]);
        if let (Source::Step(_, token), Some(identity)) = (&mut node.source, identity) {
            *token = identity;
        }
        node.expected = Some("present".into());
        Expr::of(node)
    }

    #[track_caller]
    fn entry<K: Debug + Clone + Eq + Hash + Send + Sync + 'static, U: 'static>(
        &self,
        key: K,
        find: impl for<'a> Fn(&'a T, &K) -> Option<&'a U> + Send + Sync + 'static,
    ) -> Expr<U> {
        let suffix = format!("[{}]", report::shown("", &key));
        self.part(suffix, Some(Token::value(key.clone())), move |whole| find(whole, &key))
    }
}

impl<T: 'static, V> Expr<Vec<T>, V> {
    /// The element at `index`. Past the end, the guard is false.
    #[track_caller]
    pub fn at(&self, index: usize) -> Expr<T> {
        self.entry(index, |items, index| items.get(*index))
    }
}

impl<T: 'static, V, const N: usize> Expr<[T; N], V> {
    /// The element at `index`. Past the end, the guard is false.
    #[track_caller]
    pub fn at(&self, index: usize) -> Expr<T> {
        self.entry(index, |items, index| items.get(*index))
    }
}

impl<K, T: 'static, S: BuildHasher + 'static, V> Expr<HashMap<K, T, S>, V>
where
    K: Debug + Clone + Eq + Hash + Send + Sync + 'static,
{
    /// The value under `key`. Without one, the guard is false.
    #[track_caller]
    pub fn key(&self, key: K) -> Expr<T> {
        self.entry(key, |map, key| map.get(key))
    }
}

impl<K, T: 'static, V> Expr<BTreeMap<K, T>, V>
where
    K: Debug + Clone + Ord + Hash + Send + Sync + 'static,
{
    /// The value under `key`. Without one, the guard is false.
    #[track_caller]
    pub fn key(&self, key: K) -> Expr<T> {
        self.entry(key, |map, key| map.get(key))
    }
}

impl<T, V> Clone for Expr<T, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T, V> fmt::Display for Expr<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl<T, V> Debug for Expr<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expr({self})")
    }
}
