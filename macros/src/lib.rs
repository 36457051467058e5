//! The attribute macros of `diagnose`. Depend on that crate, not on this one.

mod lower;
mod position;
mod table;

use proc_macro::TokenStream;

#[doc(hidden)]
#[proc_macro]
pub fn table_format(_: TokenStream) -> TokenStream {
    table::SOURCE.parse().expect("the format compiled as part of this crate")
}
