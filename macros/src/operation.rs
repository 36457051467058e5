//! `#[diagnose(op)]`: registers a function by name, so that a plan can call it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, FnArg, GenericParam, Pat, Path, ReturnType, Safety, Signature, Type};

/// Items for the start of the function's body.
pub fn register(signature: &Signature, crate_path: &Path) -> syn::Result<TokenStream> {
    check(signature)?;
    let name = &signature.ident;
    let (mut names, mut types, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    let mut function = quote!(#name);
    for (index, input) in signature.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "`op` goes on a free function, not a method"));
        };
        if matches!(&*input.pat, Pat::Ident(pattern) if pattern.ident == *name) {
            function = quote!(self::#name);
        }
        let value = format_ident!("__diagnose_{index}", span = Span::mixed_site());
        let (held, is_borrowed) = held_type(&input.ty, crate_path)?;
        passed.push(match is_borrowed {
            true => quote!(#value),
            false => quote!(::core::clone::Clone::clone(#value)),
        });
        names.push(value);
        types.push(held);
    }
    let support = quote!(#crate_path::plan::__private);
    let mut callable = quote!(|#(#names: &#types),*| #function(#(#passed),*));
    if returns_result(&signature.output) {
        callable = quote!(#crate_path::plan::Fallible(#callable));
    }
    let text = name.to_string();
    let text = text.trim_start_matches("r#");
    Ok(quote! {
        #support::submit! {
            #support::Op {
                module: ::core::module_path!(),
                name: #text,
                make: || #support::operation::<(#(#types,)*), _>(
                    #callable,
                    &[#(#support::Probe::<#types>::NEW.show()),*],
                ),
            }
        }
    })
}

fn check(signature: &Signature) -> syn::Result<()> {
    let mut generics = signature.generics.params.iter();
    if let Some(generic) = generics.find(|it| !matches!(it, GenericParam::Lifetime(_))) {
        return Err(Error::new_spanned(generic, "an `op` cannot be generic: a name has one type"));
    }
    if let Some(ninth) = signature.inputs.iter().nth(8) {
        return Err(Error::new_spanned(ninth, "an `op` takes at most 8 inputs; pass a slice"));
    }
    if let Some(keyword) = &signature.asyncness {
        return Err(Error::new_spanned(keyword, "an `op` cannot be `async`: plans do not wait"));
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        return Err(Error::new_spanned(keyword, "an `op` cannot be `unsafe`: any IR can call it"));
    }
    Ok(())
}

/// The type of the symbol that a parameter takes, and whether the function only borrows it.
fn held_type(parameter: &Type, crate_path: &Path) -> syn::Result<(TokenStream, bool)> {
    let refuse = |message| Err(Error::new_spanned(parameter, message));
    match ungroup(parameter) {
        Type::ImplTrait(_) => refuse("an `op` cannot be generic: a name has one type"),
        Type::Reference(reference) if reference.mutability.is_some() => {
            refuse("an `op` cannot change its inputs; return the new value")
        }
        Type::Reference(reference)
            if reference.lifetime.as_ref().is_none_or(|it| it.ident != "static") =>
        {
            let held = match ungroup(&reference.elem) {
                Type::Slice(syn::TypeSlice { elem, .. }) => {
                    quote!(#crate_path::plan::__private::Vec<#elem>)
                }
                Type::Path(path) if path.path.is_ident("str") => {
                    quote!(#crate_path::plan::__private::String)
                }
                other => other.to_token_stream(),
            };
            Ok((held, true))
        }
        owned => Ok((owned.to_token_stream(), false)),
    }
}

fn returns_result(output: &ReturnType) -> bool {
    let ReturnType::Type(_, output) = output else { return false };
    let Type::Path(output) = ungroup(output) else { return false };
    output.path.segments.last().is_some_and(|last| last.ident == "Result")
}

fn ungroup(mut ty: &Type) -> &Type {
    while let Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) =
        ty
    {
        ty = elem;
    }
    ty
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_a_plan_cannot_call_is_refused() {
        for (signature, message) in [
            ("fn f(&self)", "not a method"),
            ("fn f<T>(x: T)", "cannot be generic"),
            ("fn f(x: impl Copy)", "cannot be generic"),
            ("async fn f()", "cannot be `async`"),
            ("unsafe fn f()", "cannot be `unsafe`"),
            ("fn f(x: &mut u8)", "cannot change its inputs"),
            ("fn f(a: A, b: A, c: A, d: A, e: A, f: A, g: A, h: A, i: A)", "at most 8"),
        ] {
            let signature = syn::parse_str(signature).unwrap();
            let error = super::register(&signature, &syn::parse_quote!(::diagnose)).unwrap_err();
            assert!(error.to_string().contains(message), "{error}");
        }
    }
}
