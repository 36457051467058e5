//! Conditions on expressions.

use std::fmt::{self, Debug};
use std::ptr;
use std::sync::Arc;

use super::Expr;
use super::node::{Node, call_pieces, unmet};
use crate::plan::callable::{ByReference, Callable, Failure};
use crate::plan::machine::{Operation, Values};
use crate::plan::report;
use crate::plan::show::{Hidden, Show, Visibility};
use crate::table::name_key;

/// One condition. A [`Check`](super::Check) is made from a list of them.
#[derive(Clone)]
pub struct Guard {
    pub(super) node: Arc<Node>,
    pub(super) form: Form,
}

/// Says how to word what a failed guard found.
#[derive(Clone)]
pub enum Form {
    /// Its only operand has the wrong value.
    Value,
    /// Its first operand differs from its second.
    Pair,
    /// With the keys of the names that it may have as a named guard.
    Predicate([u32; 2]),
    /// With a test of whether the `Arc` is gone.
    Identity(Arc<dyn Fn() -> bool + Send + Sync>),
}

impl Guard {
    /// `name(a, b)` is true, for a tuple of references to expressions. The predicate may be a
    /// `#[guard]` function.
    #[track_caller]
    pub fn test<E: Exprs, P>(
        name: &str,
        operands: E,
        predicate: impl Callable<E::Values, P, Output = bool>,
    ) -> Self {
        let pieces = call_pieces(name, E::SHOWS.len());
        let own_name = std::any::type_name_of_val(&predicate).split('<').next().unwrap_or_default();
        let names = [name, own_name].map(|it| name_key(it.rsplit("::").next().unwrap_or(it)));
        Self::new(Form::Predicate(names), operands, pieces, "true".into(), predicate)
    }

    #[track_caller]
    fn new<E: Exprs, P>(
        form: Form,
        operands: E,
        pieces: Vec<String>,
        expected: String,
        predicate: impl Callable<E::Values, P, Output = bool>,
    ) -> Self {
        let operation = Operation::call::<E::Values, P, _>(Required(predicate), E::SHOWS);
        let mut node = Node::step(operation, operands.nodes(), pieces);
        node.expected = Some(expected);
        Self { node: Arc::new(node), form }
    }
}

impl<T: 'static, V: Visibility<T>> Expr<T, V> {
    /// The value equals `expected`.
    #[track_caller]
    pub fn equals<U: Debug + Send + Sync + 'static>(&self, expected: U) -> Guard
    where
        T: PartialEq<U>,
    {
        let text = report::shown(&self.0.text, &expected);
        self.compare("==", text, move |value| *value == expected)
    }

    /// The value equals that of `other`.
    #[track_caller]
    pub fn equals_expr<U: 'static, W: Visibility<U>>(&self, other: &Expr<U, W>) -> Guard
    where
        T: PartialEq<U>,
    {
        let pieces = vec![String::new(), " == ".into(), String::new()];
        let equal = |left: &T, right: &U| left == right;
        Guard::new::<_, ByReference>(Form::Pair, (self, other), pieces, String::new(), equal)
    }

    /// The value has these dimensions, where `None` stands for any size.
    #[track_caller]
    pub fn matches_shape(&self, shape: impl IntoIterator<Item: Into<Option<usize>>>) -> Guard
    where
        T: AsRef<[usize]>,
    {
        let shape: Box<[Option<usize>]> = shape.into_iter().map(Into::into).collect();
        let sizes: Vec<_> =
            shape.iter().map(|it| it.map_or("_".into(), |n| n.to_string())).collect();
        self.compare("matches", format!("[{}]", sizes.join(", ")), move |value| {
            let found = value.as_ref();
            found.len() == shape.len()
                && found.iter().zip(&shape).all(|(found, size)| size.is_none_or(|it| it == *found))
        })
    }

    /// `name(x)` is true. The predicate may be a `#[guard]` function.
    #[track_caller]
    pub fn satisfies<P>(
        &self,
        name: &str,
        predicate: impl Callable<(T,), P, Output = bool>,
    ) -> Guard {
        Guard::test(name, (self,), predicate)
    }

    #[track_caller]
    fn compare(
        &self,
        operator: &str,
        expected: String,
        holds: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> Guard {
        let pieces = vec![String::new(), format!(" {operator} {expected}")];
        Guard::new::<_, ByReference>(Form::Value, (self,), pieces, expected, holds)
    }
}

impl<T: ?Sized + Send + Sync + 'static, V> Expr<Arc<T>, V> {
    /// The value is this very `Arc`. The guard does not keep it alive, and is false once it is gone.
    #[track_caller]
    pub fn is(&self, expected: &Arc<T>) -> Guard {
        let (weak, watched) = (Arc::downgrade(expected), Arc::downgrade(expected));
        let text = format!("the Arc at {:p}", weak.as_ptr().cast::<()>());
        let pieces = vec![String::new(), format!(" is {text}")];
        // The weak reference keeps the address from being used again.
        let is_same = move |found: &Arc<T>| ptr::addr_eq(Arc::as_ptr(found), weak.as_ptr());
        let form = Form::Identity(Arc::new(move || watched.strong_count() == 0));
        let operand: &Expr<Arc<T>, Hidden> = &self.hidden();
        Guard::new::<_, ByReference>(form, (operand,), pieces, text, is_same)
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.node.text)
    }
}

impl Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guard({self})")
    }
}

/// A step that fails when its predicate is false.
struct Required<F>(F);

impl<V: Values, P, F: Callable<V, P, Output = bool>> Callable<V, P> for Required<F> {
    type Output = ();

    #[inline(always)]
    fn invoke(&self, values: V::Refs<'_>) -> Result<(), Failure> {
        if self.0.invoke(values)? { Ok(()) } else { Err(unmet()) }
    }
}

/// A tuple of one to eight references to [`Expr`]s.
pub trait Exprs {
    /// The tuple of their types.
    type Values: Values;

    #[doc(hidden)]
    const SHOWS: &[Show];

    #[doc(hidden)]
    fn nodes(self) -> Vec<Arc<Node>>;
}

pub trait Operand {
    type Value: 'static;
    const SHOW: Show;

    fn node(self) -> Arc<Node>;
}

impl<T: 'static, V: Visibility<T>> Operand for &Expr<T, V> {
    type Value = T;
    const SHOW: Show = V::SHOW;

    fn node(self) -> Arc<Node> {
        self.0.clone()
    }
}

macro_rules! exprs {
    ($($T:ident $at:tt),*) => {
        impl<$($T: Operand),*> Exprs for ($($T,)*) {
            type Values = ($($T::Value,)*);
            const SHOWS: &[Show] = &[$($T::SHOW),*];

            fn nodes(self) -> Vec<Arc<Node>> {
                vec![$(self.$at.node()),*]
            }
        }
    };
}

for_tuples!(exprs);
