//! The attribute macros of `diagnose`. Depend on that crate, not on this one.

mod analyse;
mod attribute;
mod emit;
mod generated;
mod guard;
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

/// Checks a precondition on every call, and explains it when it is false. It implies `#[diagnose]`.
///
/// ```text
/// #[requires(qty > 0 && qty <= stock.len(), "qty was {qty}")]
/// ```
///
/// | After the condition | Effect |
/// |---|---|
/// | nothing | Panics, with the guard's text in the payload |
/// | `"format {string}"` | Adds a message, which is formatted only on a violation |
/// | `warn` | Records the violation, and goes on |
/// | `else = VALUE` | Records it, and returns `VALUE` |
/// | `debug` | Checks only where `debug_assertions` is on |
///
/// A condition that is a `const { … }` block fails the build instead.
#[proc_macro_attribute]
pub fn requires(guard: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(attribute::Kind::Requires, guard.into(), item.into()).into()
}

/// Checks a postcondition on every return, also through `?` and macros.
///
/// ```text
/// #[ensures(|ret| *ret == old(self.len()) + 1)]
/// ```
///
/// `ret` is a reference to the return value, and `old(…)` is evaluated on entry. The options are
/// those of [`macro@requires`].
#[proc_macro_attribute]
pub fn ensures(guard: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(attribute::Kind::Ensures, guard.into(), item.into()).into()
}

/// Checks a condition on `self` for a whole `impl`: before and after each public method that takes
/// `&mut self`, and on each `Self` that a constructor returns.
///
/// The options are those of [`macro@requires`].
#[proc_macro_attribute]
pub fn invariant(guard: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(attribute::Kind::Invariant, guard.into(), item.into()).into()
}

/// Makes a function that returns `bool` a named guard.
///
/// It stays an ordinary function. When it is false inside another guard, the report goes into its
/// clauses, and gives its doc comment as help.
#[proc_macro_attribute]
pub fn guard(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(attribute::Kind::Guard, options.into(), item.into()).into()
}

/// Checks a condition inside a body. The options are those of [`macro@requires`].
///
/// ```text
/// check!(weigh(grams) <= LIMIT, else = Err(Error::TooHeavy));
/// ```
#[proc_macro]
pub fn check(arguments: TokenStream) -> TokenStream {
    guard::check(arguments.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares what stands for a guard's attribute under `--cfg diagnose_off`.
macro_rules! bare {
    ($($name:ident $kind:ident)+) => {$(
        #[doc(hidden)]
        #[proc_macro_attribute]
        pub fn $name(guard: TokenStream, item: TokenStream) -> TokenStream {
            attribute::expand_bare(attribute::Kind::$kind, guard.into(), item.into()).into()
        }
    )+};
}

bare!(bare_requires Requires bare_ensures Ensures bare_invariant Invariant bare_guard Guard);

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

/// Declares a linkme slice, in a section of this very runtime: several may share a binary.
#[doc(hidden)]
#[proc_macro]
pub fn __declare_section(declaration: TokenStream) -> TokenStream {
    let syn::PatType { pat: name, ty, .. } = syn::parse_macro_input!(declaration);
    // Cargo passes `-C metadata=HASH`, which differs between copies of one release too.
    let mut arguments = std::env::args_os();
    let copy = arguments.find_map(|it| Some(it.to_str()?.strip_prefix("metadata=")?.to_owned()));
    let copy = table::content_hash(&(copy.unwrap_or_default() + env!("CARGO_PKG_VERSION")));
    let section = quote::format_ident!("DIAGNOSE_{}_{copy:X}", quote::quote!(#name).to_string());
    let declared = quote::quote! {
        #[::linkme::distributed_slice]
        pub static #section: [#ty];
        pub use #section as #name;
    };
    declared.into()
}
