//! Which methods of an `impl` check its invariant, and on what.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Ident, ImplItemFn, PathArguments, ReceiverKind, Type, Visibility};

use super::{Moment, text};
use crate::analyse::types;

/// `None` if `method` does not check it. The methods of a trait are all public.
pub fn moment(method: &ImplItemFn, self_type: &Type, is_of_trait: bool) -> Option<Moment> {
    let is_public = is_of_trait || !matches!(method.vis, Visibility::Inherited);
    let constructs = || is_self(innermost(&types::returned(&method.sig.output)).0, self_type);
    match method.sig.receiver().map(|receiver| &receiver.kind) {
        None => constructs().then_some(Moment::Construction),
        Some(_) if !is_public => None,
        Some(ReceiverKind::Reference(_, _, Some(_))) => Some(Moment::Around),
        Some(ReceiverKind::Typed(_, ty)) if is_exclusive(ty) => Some(Moment::Around),
        Some(_) => constructs().then_some(Moment::Construction),
    }
}

/// `&mut Self` or `Pin<&mut Self>`.
fn is_exclusive(receiver: &Type) -> bool {
    matches!(innermost(receiver).0, Type::Reference(reference) if reference.mutability.is_some())
}

fn is_self(ty: &Type, self_type: &Type) -> bool {
    [String::from("Self"), text::of(self_type)].contains(&text::of(ty))
}

/// What `Result`, `Option` and pointers hold, with their names from the outside in.
fn innermost(mut ty: &Type) -> (&Type, Vec<String>) {
    let mut wrappers = Vec::new();
    while let Type::Path(path) = types::bare(ty)
        && let Some(last) = path.path.segments.last()
        && let name = last.ident.to_string()
        && (name.ends_with("Result") || ["Option", "Box", "Rc", "Arc", "Pin"].contains(&&*name))
        && let PathArguments::AngleBracketed(list) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = list.args.first()
    {
        wrappers.push(name);
        ty = inner;
    }
    (types::bare(ty), wrappers)
}

/// Runs `check` with `this` borrowing the `Self` in a return value, if it has one.
pub fn on_returned(
    returns: &Type,
    result: &Ident,
    this: &Ident,
    check: &TokenStream,
) -> TokenStream {
    let wrappers = innermost(returns).1;
    let unwrapped =
        wrappers.iter().rfold(quote!({ let #this: &Self = #this; #check }), |inner, name| {
            match &**name {
                "Option" => quote!(if let ::core::option::Option::Some(#this) = #this { #inner }),
                "Box" | "Rc" | "Arc" | "Pin" => quote!({ let #this = &**#this; #inner }),
                _ => quote!(if let ::core::result::Result::Ok(#this) = #this { #inner }),
            }
        });
    quote!({ let #this = &#result; #unwrapped })
}

/// Whether it is `&mut Self`, perhaps in a `Result`, as in a chain of calls.
pub fn is_chained(returns: &Type) -> bool {
    matches!(innermost(returns).0, Type::Reference(it) if text::of(&it.elem) == "Self")
}

/// Whether a method's result may keep `self` borrowed, so that nothing can look at it afterwards.
pub fn may_borrow(returns: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }

        fn visit_type(&mut self, ty: &Type) {
            self.0 |= matches!(ty, Type::ImplTrait(_) | Type::Never(_))
                || matches!(ty, Type::Reference(reference) if reference.lifetime.is_none());
            visit::visit_type(self, ty);
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(returns);
    finder.0
}
