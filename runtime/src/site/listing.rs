//! How the descriptors of functions and guards are declared, and collected as the program links.

use std::any::Any;

/// What a descriptor's function tells. Code holds these addresses in a third of the room that data
/// would, since each pointer in data needs a relocation.
#[derive(Default)]
pub struct Description {
    pub(crate) table: &'static [u8],
    pub(crate) module: &'static str,
    /// The compiler's name for an item in the function: it holds that function's path and `impl`.
    pub(crate) inner: &'static str,
    /// A `Rule`, which belongs to a higher layer.
    pub rule: Option<fn() -> &'static dyn Any>,
    /// The parameters that `cfg` has kept, if it could remove any.
    pub present: Option<&'static [u16]>,
}

pub type Describe = fn(&mut Description);

impl Description {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(&mut self, table: &'static [u8], module: &'static str, inner: &'static str) {
        (self.table, self.module, self.inner) = (table, module, inner);
    }

    pub(crate) fn from(describe: Describe) -> Self {
        let mut description = Self::default();
        describe(&mut description);
        description
    }
}

/// Declares the static `$name`, whose `$inner` function also sets each `$field`.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe {
    ($list:ident $type:ident $name:ident $inner:ident $table:literal [$($field:ident $value:expr;)*] $($extras:tt)*) => {
        fn $inner(__diagnose_it: &mut $crate::__private::Description) {
            __diagnose_it.set(
                $table,
                $crate::__private::module_path!(),
                $crate::__private::type_name_of_val(&$inner),
            );
            $(__diagnose_it.$field = $crate::__private::Some($value);)*
        }
        $crate::__register!($list $type $name $crate::__private::$type::new($inner) $($extras)*);
    };
}

#[cfg(not(any(feature = "inventory-backend", target_family = "wasm", miri)))]
mod backend {
    pub use linkme;

    /// Declares a list of descriptors, and `unordered`, which reads it.
    macro_rules! list {
        ($list:ident: $type:ty) => {
            diagnose_macros::__declare_section!($list: $type);

            pub(crate) fn unordered() -> impl Iterator<Item = &'static $type> {
                $list.iter()
            }
        };
    }
    pub(crate) use list;

    /// What linkme's attribute expands to, less its check of the type: a function and two closures
    /// for each site, which are an eighth of what we add to a build.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register {
        ($list:ident $type:ident $name:ident $value:expr) => {
            $crate::__private::$list! {
                #![linkme_macro = $crate::__private::$list]
                static $name: $crate::__private::$type = $value;
            }
        };
    }
}

#[cfg(any(feature = "inventory-backend", target_family = "wasm", miri))]
mod backend {
    pub use inventory;

    pub struct Listed<T: 'static>(pub &'static T);

    macro_rules! list {
        ($list:ident: $type:ty) => {
            inventory::collect!($crate::site::listing::Listed<$type>);

            pub(crate) fn unordered() -> impl Iterator<Item = &'static $type> {
                inventory::iter::<$crate::site::listing::Listed<$type>>().map(|listed| listed.0)
            }
        };
    }
    pub(crate) use list;

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register {
        ($list:ident $type:ident $name:ident $value:expr) => {
            static $name: $crate::__private::$type = $value;
            $crate::__private::inventory::submit!($crate::__private::Listed(&$name));
        };
    }
}

pub use backend::*;
