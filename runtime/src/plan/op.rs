//! The functions marked `#[diagnose(op)]`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::ErrorKind;
use super::callable::Callable;
use super::machine::{Operation, Values};
use super::show::Show;

#[doc(hidden)]
pub struct Op {
    pub module: &'static str,
    pub name: &'static str,
    pub make: fn() -> Operation,
}

inventory::collect!(Op);

#[doc(hidden)]
pub fn operation<V: Values, P>(callable: impl Callable<V, P>, shows: &[Show]) -> Operation {
    let mut operation = Operation::call(callable, &[]);
    operation.shows = shows.to_vec().into();
    operation
}

struct Registered {
    path: String,
    op: &'static Op,
    operation: OnceLock<Arc<Operation>>,
}

#[inline]
fn namesakes(name: &str) -> &'static [Registered] {
    static BY_NAME: OnceLock<HashMap<&str, Vec<Registered>>> = OnceLock::new();
    let by_name = BY_NAME.get_or_init(|| {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for op in inventory::iter::<Op> {
            let (path, operation) = (format!("::{}::{}", op.module, op.name), OnceLock::new());
            by_name.entry(op.name).or_default().push(Registered { path, op, operation });
        }
        by_name
    });
    by_name.get(name).map_or(&[], Vec::as_slice)
}

/// The one op whose path ends in `name`.
#[inline]
pub(super) fn find(name: &str) -> Result<Arc<Operation>, ErrorKind> {
    let namesakes = namesakes(name.rsplit("::").next().unwrap_or(name));
    let is_meant =
        |it: &&Registered| it.path.strip_suffix(name).is_some_and(|rest| rest.ends_with("::"));
    let mut meant = namesakes.iter().filter(is_meant);
    if let (Some(only), None) = (meant.next(), meant.next()) {
        return Ok(only.operation.get_or_init(|| Arc::new((only.op.make)())).clone());
    }
    let mut candidates: Vec<_> = namesakes.iter().map(|it| it.path[2..].to_owned()).collect();
    crate::order::sort_by(&mut candidates, String::cmp);
    Err(ErrorKind::UnknownOperation { name: name.to_owned(), candidates })
}
