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
        functions.sort_by_key(|each| (each.path(), each.file(), each.line(), each.column()));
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

pub(crate) use backend::unordered;

#[cfg(not(any(feature = "inventory-backend", target_family = "wasm", miri)))]
#[allow(missing_docs)]
pub mod backend {
    pub use linkme;

    use super::Function;

    diagnose_macros::__declare_section!(SITES: Function);

    pub(crate) fn unordered() -> impl Iterator<Item = &'static Function> {
        SITES.iter()
    }

    /// What linkme's attribute expands to, less its check of the type: a function and two closures
    /// for each site, which `report --all` cannot afford.
    #[cfg(diagnose_tool)]
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_function {
        ($name:ident = $function:expr) => {
            $crate::__private::SITES! {
                #![linkme_macro = $crate::__private::SITES]
                static $name: $crate::Function = $function;
            }
        };
    }

    #[cfg(not(diagnose_tool))]
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_function {
        ($name:ident = $function:expr) => {
            #[$crate::__private::linkme::distributed_slice($crate::__private::SITES)]
            #[linkme(crate = $crate::__private::linkme)]
            static $name: $crate::Function = $function;
        };
    }
}

#[cfg(any(feature = "inventory-backend", target_family = "wasm", miri))]
#[allow(missing_docs)]
pub mod backend {
    pub use inventory;

    use super::Function;

    pub struct Listed(pub &'static Function);

    inventory::collect!(Listed);

    pub(crate) fn unordered() -> impl Iterator<Item = &'static Function> {
        inventory::iter::<Listed>().map(|listed| listed.0)
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_function {
        ($name:ident = $function:expr) => {
            static $name: $crate::Function = $function;
            $crate::__private::inventory::submit!($crate::__private::Listed(&$name));
        };
    }
}

/// The name of a type declared in a function holds the function's own path, with its `impl`.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe_function {
    ($name:ident $table:literal $($extras:tt)*) => {
        enum __DiagnoseHere {}
        $crate::__register_function! {
            $name = $crate::Function::new(
                $table,
                $crate::__private::module_path!(),
                $crate::__private::type_name::<__DiagnoseHere>,
            ) $($extras)*
        }
    };
}
