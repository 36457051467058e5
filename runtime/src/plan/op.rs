//! The functions marked `#[diagnose(op)]`.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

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

static BY_NAME: LazyLock<HashMap<&str, Vec<Registered>>> = LazyLock::new(|| {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for op in inventory::iter::<Op> {
        let path = format!("::{}::{}", op.module, op.name);
        by_name.entry(op.name).or_default().push(Registered {
            path,
            op,
            operation: OnceLock::new(),
        });
    }
    by_name
});

/// The one op whose path ends in `name`.
pub(super) fn find(name: &str) -> Result<Arc<Operation>, ErrorKind> {
    let namesakes = name.rsplit("::").next().and_then(|last| BY_NAME.get(last));
    let namesakes = namesakes.map_or(&[][..], Vec::as_slice);
    let is_meant =
        |it: &&Registered| it.path.strip_suffix(name).is_some_and(|rest| rest.ends_with("::"));
    let mut meant = namesakes.iter().filter(is_meant);
    if let (Some(only), None) = (meant.next(), meant.next()) {
        return Ok(only.operation.get_or_init(|| Arc::new((only.op.make)())).clone());
    }
    let mut candidates: Vec<_> = namesakes.iter().map(|it| it.path[2..].to_owned()).collect();
    candidates.sort();
    Err(ErrorKind::UnknownOperation { name: name.to_owned(), candidates })
}
