//! The attribute macros of `diagnose`. Depend on that crate, not on this one.

mod analyse;
mod attribute;
mod emit;
mod generated;
mod lower;
mod operation;
mod position;
mod rule;
mod table;

use proc_macro::TokenStream;

/// Makes failures of a function say where they began, and with which arguments.
///
/// It goes on a function or method, or on an `impl`, trait or inline module for all of its functions.
///
/// | Option | Effect |
/// |---|---|
/// | `show(a, self)` | Formats these with `Debug`, in every build |
/// | `skip(a, b)`, `skip_all` | Never touches these |
/// | `ignore` | Leaves this item out of an annotated `impl`, trait or module |
/// | `report` | An `Err` that leaves this function is a finding |
/// | `rule = PATH`, `level = warning` | Files its findings under this rule and level |
/// | `suppress = "reason"` | Marks its findings as suppressed |
/// | `op` | Registers it by name, so that a plan can call it |
/// | `crate = path` | Names `diagnose` where it is re-exported |
#[proc_macro_attribute]
pub fn diagnose(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(attribute::Kind::Diagnose, options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn __diagnose_pending(directive: TokenStream, item: TokenStream) -> TokenStream {
    attribute::resume(directive.into(), item.into()).into()
}

/// Leaves the item untouched, since this build has `--cfg diagnose_off`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn untouched(_: TokenStream, item: TokenStream) -> TokenStream {
    item
}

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

/// Declares a linkme slice, in a section named for this release: two runtimes may share a binary.
#[doc(hidden)]
#[proc_macro]
pub fn __declare_section(declaration: TokenStream) -> TokenStream {
    let syn::PatType { pat: name, ty, .. } = syn::parse_macro_input!(declaration);
    let release = env!("CARGO_PKG_VERSION").replace(|it: char| !it.is_ascii_digit(), "_");
    let section = quote::format_ident!("DIAGNOSE_{}_{release}", quote::quote!(#name).to_string());
    let declared = quote::quote! {
        #[::linkme::distributed_slice]
        pub static #section: [#ty];
        pub use #section as #name;
    };
    declared.into()
}
