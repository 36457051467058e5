//! The attribute macros of `diagnose`. Depend on that crate, not on this one.

mod generated;
mod lower;
mod position;
mod rule;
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

/// Declares rules, and registers them at link time.
///
/// ```text
/// diagnose::rule! {
///     /// An order asks for a negative quantity.
///     pub NEGATIVE_QUANTITY(order: &str, quantity: i64) {
///         level: warning,
///         message: "order {order} asks for {quantity} items",
///     }
/// }
/// NEGATIVE_QUANTITY.finding("A-17", -3).emit();
/// ```
///
/// The keys are `id`, `name`, `level`, `summary`, `description`, `help_url`, `tags` and `message`.
/// All are optional: the id and the name follow from the identifier, and the descriptions from
/// the doc comment. The message is a format string that must use each parameter.
#[proc_macro]
pub fn rule(input: TokenStream) -> TokenStream {
    rule::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
