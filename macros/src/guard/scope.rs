//! What is known of the names that a condition can use.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{FnArg, Ident, Pat, PatIdent, Path, ReceiverKind, Signature, Type};

use crate::analyse::parameters::parameters;
use crate::analyse::types;
use crate::attribute::Options;

#[derive(Clone)]
pub struct Scope {
    pub crate_path: Path,
    /// Variables that nothing can move out of or change, so that any part of them can be borrowed.
    pub shared: Vec<String>,
    /// Parameters whose values must not be shown.
    pub skipped: Vec<String>,
    /// Variables that are not listed as parts.
    pub unlisted: Vec<String>,
    /// `old(…)` stands for a variable.
    pub has_old: bool,
}

impl Scope {
    /// That of a `check!`, which sees nothing but its arguments.
    pub fn new(crate_path: &Path) -> Self {
        let (shared, skipped, unlisted) = (Vec::new(), Vec::new(), vec!["self".to_owned()]);
        Self { crate_path: crate_path.clone(), shared, skipped, unlisted, has_old: false }
    }

    pub fn of_function(signature: &Signature, options: &Options) -> Self {
        let mut scope = Self::new(&options.crate_path());
        for name in parameters(signature).iter().flat_map(|parameter| &parameter.bindings) {
            match options.shows(name) {
                Some(true) => scope.unlisted.retain(|unlisted| name != unlisted),
                Some(false) => scope.skipped.push(name.unraw().to_string()),
                None => {}
            }
        }
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(receiver) => {
                    let is_shared = matches!(receiver.kind, ReceiverKind::Reference(_, _, None));
                    scope.shared.extend(is_shared.then(|| "self".to_owned()));
                }
                FnArg::Typed(typed) => scope.parameter(&typed.pat, &typed.ty),
            }
        }
        scope
    }

    fn parameter(&mut self, pattern: &Pat, ty: &Type) {
        let Pat::Ident(PatIdent { ident, mutability, by_ref: None, .. }) = pattern else { return };
        let (name, mut is_shared) = (ident.unraw().to_string(), types::is_trivial(ty));
        if let Type::Reference(reference) = types::bare(ty) {
            is_shared = reference.mutability.is_none();
            // Its `Debug` may exist for `'static` alone, which a probe cannot tell.
            if matches!(types::bare(&reference.elem), Type::TraitObject(_)) {
                self.unlisted.push(name.clone());
            }
        }
        self.shared.extend((is_shared && mutability.is_none()).then_some(name));
    }

    /// The runtime's module for guards, with a span that points at `place` and draws no lints.
    pub fn runtime(&self, place: Span) -> TokenStream {
        let (crate_path, module) = (&self.crate_path, Ident::new("__guard", Span::call_site()));
        let relocate = |mut token: proc_macro2::TokenTree| {
            token.set_span(token.span().located_at(place));
            token
        };
        quote!(#crate_path::#module).into_iter().map(relocate).collect()
    }

    pub fn private(&self) -> TokenStream {
        let crate_path = self.crate_path.to_token_stream();
        quote!(#crate_path::__private)
    }
}

/// A span of ours that errors show at `place`.
pub fn at(place: Span) -> Span {
    Span::mixed_site().located_at(place)
}
