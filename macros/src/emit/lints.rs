//! Keeps a rewritten function free of new warnings.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Block, Ident, Meta, Signature, parse_quote};

use crate::analyse::parameters::holds;

/// Lints that may no longer fire once we use the parameters and rewrite the exits.
const SILENCED: &[&str] = &["clippy", "unconditional_recursion", "unused_braces"];

/// clippy wants the bodies of these methods in one exact form, unless a macro wrote them.
pub fn disown_canonical_body(signature: &Signature, block: &mut Block) {
    if signature.receiver().is_some()
        && ["clone", "partial_cmp"].iter().any(|name| signature.ident == name)
    {
        block.brace_token = Default::default();
    }
}

/// Turns an `#[expect]` that would go unfulfilled into an `#[allow]`.
pub fn relax_expectations(attributes: &mut [Attribute]) {
    for attribute in attributes {
        if let Meta::List(list) = &attribute.meta
            && list.path.is_ident("expect")
            && holds(attribute, |word| SILENCED.contains(&word))
        {
            let lints = &list.tokens;
            *attribute = Attribute { style: attribute.style, ..parse_quote!(#[allow(#lints)]) };
        }
    }
}

/// What a statement of ours needs to use a parameter that is marked as unused.
pub fn allow_use_of(name: &Ident) -> Option<TokenStream> {
    let name = name.to_string();
    (name.starts_with('_') && !name.starts_with("__")).then(allow_underscore)
}

pub fn allow_underscore() -> TokenStream {
    quote!(#[allow(clippy::used_underscore_binding)])
}
