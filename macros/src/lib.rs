//! The attribute macros of `diagnose`. Depend on that crate, not on this one.

mod generated;
mod lower;
mod position;
mod table;

use proc_macro::TokenStream;

#[doc(hidden)]
#[proc_macro]
pub fn table_format(_: TokenStream) -> TokenStream {
    table::SOURCE.parse().expect("the format compiled as part of this crate")
}

#[doc(hidden)]
#[proc_macro]
pub fn describe_generated(path: TokenStream) -> TokenStream {
    generated::describe(path.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
