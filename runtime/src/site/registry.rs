//! Where the descriptors are kept, and how they are found.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Function;

/// Every annotated function in the program, called or not, ordered by path.
///
/// A dependency that no code names is not linked, so its functions are missing: `use it as _;`.
pub fn functions() -> impl ExactSizeIterator<Item = &'static Function> + Clone {
    static SORTED: LazyLock<Vec<&'static Function>> = LazyLock::new(|| {
        let mut functions: Vec<_> = unordered().collect();
        crate::order::sort_by_key(&mut functions, |each| {
            (each.path(), each.file(), each.line(), each.column())
        });
        functions
    });
    SORTED.iter().copied()
}

/// The one function with this name: a whole path, or any end of one, such as `Type::method`.
///
/// An exact name wins over an end. `None` if no function fits, or several do.
pub fn function(name: &str) -> Option<&'static Function> {
    let is_exact = |each: &Function| each.path() == name || each.name() == name;
    let mut found: Vec<_> = unordered().filter(|each| each.is_named(name)).collect();
    if found.iter().any(|each| is_exact(each)) {
        found.retain(|each| is_exact(each));
    }
    found.pop().filter(|_| found.is_empty())
}

/// The functions that have `name` after their `fn`.
pub(crate) fn with_own_name(name: &str) -> &'static [&'static Function] {
    static BY_NAME: LazyLock<HashMap<String, Vec<&'static Function>>> = LazyLock::new(|| {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        unordered().for_each(|each| by_name.entry(each.own_name()).or_default().push(each));
        by_name
    });
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

pub(crate) use list::unordered;

#[allow(missing_docs)]
pub mod list {
    super::super::listing::list!(SITES: super::Function);
}
