//! Where the descriptors of guards are kept: as those of functions are.

pub(super) use backend::unordered;

#[cfg(not(any(feature = "inventory-backend", target_family = "wasm", miri)))]
pub mod backend {
    use crate::guard::Site;

    diagnose_macros::__declare_section!(GUARDS: Site);

    pub(in crate::guard) fn unordered() -> impl Iterator<Item = &'static Site> {
        GUARDS.iter()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_guard {
        ($name:ident = $guard:expr) => {
            #[$crate::__private::linkme::distributed_slice($crate::__guard::GUARDS)]
            #[linkme(crate = $crate::__private::linkme)]
            static $name: $crate::__guard::Site = $guard;
        };
    }
}

#[cfg(any(feature = "inventory-backend", target_family = "wasm", miri))]
pub mod backend {
    use crate::guard::Site;

    pub struct Listed(pub &'static Site);

    inventory::collect!(Listed);

    pub(in crate::guard) fn unordered() -> impl Iterator<Item = &'static Site> {
        inventory::iter::<Listed>().map(|listed| listed.0)
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_guard {
        ($name:ident = $guard:expr) => {
            static $name: $crate::__guard::Site = $guard;
            $crate::__private::inventory::submit!($crate::__guard::Listed(&$name));
        };
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __describe_guard {
    ($name:ident $table:literal $($extras:tt)*) => {
        enum __DiagnoseGuardHere {}
        $crate::__register_guard! {
            $name = $crate::__guard::Site::new(
                $table,
                $crate::__private::module_path!(),
                $crate::__private::type_name::<__DiagnoseGuardHere>,
            ) $($extras)*
        }
    };
}
