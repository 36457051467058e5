//! Finds a function's unit by name, or says which names there are.

use std::cmp::Reverse;
use std::fmt;

use super::{Function, function, functions};
use crate::ir::Unit;

/// An unknown name gets this many suggestions.
const MAX_SUGGESTIONS: usize = 12;

/// No annotated function has a name, or several do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnknownFunction {
    /// What was asked for.
    pub name: String,
    /// Whether it fits all the candidates, and not none.
    pub is_ambiguous: bool,
    /// The functions that it fits, or else those whose names are closest.
    pub candidates: Vec<&'static Function>,
}

impl Unit {
    /// The statements of the annotated function that [`function`](crate::function) finds.
    #[inline]
    pub fn of_function(name: &str) -> Result<Self, UnknownFunction> {
        function(name).map(Function::unit).ok_or_else(|| {
            let mut candidates: Vec<_> = functions().filter(|it| it.is_named(name)).collect();
            let is_ambiguous = !candidates.is_empty();
            if !is_ambiguous {
                candidates.extend(functions());
                candidates.sort_by_cached_key(|it| Reverse(likeness(it.path(), name)));
                candidates.truncate(MAX_SUGGESTIONS);
            }
            UnknownFunction { name: name.to_owned(), is_ambiguous, candidates }
        })
    }
}

/// How many letters the last parts of two paths share at their starts and at their ends.
#[inline]
fn likeness(path: &str, name: &str) -> usize {
    let [a, b] = [path, name].map(|it| it.rsplit("::").next().unwrap_or(it).bytes());
    let is_same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    let starts = a.clone().zip(b.clone()).take_while(is_same).count();
    starts + a.rev().zip(b.rev()).take_while(is_same).count()
}

impl fmt::Display for UnknownFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = if self.is_ambiguous { "more than one" } else { "no" };
        write!(f, "{count} annotated function is called `{}`", self.name)?;
        let separators = ["; try "].into_iter().chain(std::iter::repeat(", "));
        self.candidates
            .iter()
            .zip(separators)
            .try_for_each(|(it, before)| write!(f, "{before}{it:?}"))
    }
}

impl std::error::Error for UnknownFunction {}
