//! What the spelling of a type tells.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{
    GenericArgument, PathArguments, PathSegment, ReturnType, Type, TypeParamBound, parse_quote,
};

pub(super) const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];
const NEVER_RESULTS: &[&str] = &["Option", "Vec", "String", "Box", "Poll", "Rc", "Arc"];

pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub(super) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    if let Type::Path(path) = bare(ty) { path.path.segments.last() } else { None }
}

fn last_name(ty: &Type) -> String {
    last_segment(ty).map(|last| last.ident.to_string()).unwrap_or_default()
}

/// It is small and has no destructor.
pub fn is_trivial(ty: &Type) -> bool {
    matches!(bare(ty), Type::Reference(_) | Type::Ptr(_)) || PRIMITIVES.contains(&&*last_name(ty))
}

pub fn is_named_result(ty: &Type) -> bool {
    last_name(ty).ends_with("Result")
}

/// Any other name could be an alias.
pub fn may_be_result(ty: &Type) -> bool {
    matches!(bare(ty), Type::Path(_) | Type::Macro(_))
        && !is_trivial(ty)
        && !NEVER_RESULTS.contains(&&*last_name(ty))
}

pub fn returned(output: &ReturnType) -> Type {
    match output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    }
}

/// The type as a `let` can name it, unless that would lose what inference needs.
pub fn nameable(ty: &Type) -> Option<Type> {
    struct Eraser(bool);
    impl VisitMut for Eraser {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(opaque) => {
                    // Only the declared bound gives a returned closure its signature.
                    self.0 &= !opaque.bounds.iter().any(is_callable);
                    *ty = parse_quote!(_);
                }
                Type::Macro(call) => {
                    super::survey::for_each_token(call.mac.tokens.clone(), &mut |token| {
                        self.0 &= !matches!(token, TokenTree::Ident(word) if word == "impl");
                    });
                }
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut eraser = Eraser(!matches!(bare(ty), Type::Never(_) | Type::ImplTrait(_)));
    let mut erased = ty.clone();
    eraser.visit_type_mut(&mut erased);
    eraser.0.then_some(erased)
}

/// Whether it holds an `impl Fn` or the like.
pub fn has_callable(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_impl_trait(&mut self, opaque: &syn::TypeImplTrait) {
            self.0 |= opaque.bounds.iter().any(is_callable);
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

pub(super) fn is_callable(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    let mut segments = bound.path.segments.iter();
    segments.any(|segment| matches!(segment.arguments, PathArguments::Parenthesized(_)))
}

/// The `E` of a type spelled `Result<T, E>`.
pub fn error_of(ty: &Type) -> Option<&Type> {
    let last = last_segment(ty).filter(|last| last.ident == "Result")?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    if let GenericArgument::Type(error) = list.args.get(1)? { Some(error) } else { None }
}

/// A type or a pattern, spaced as rustfmt would.
pub fn text(node: &impl ToTokens) -> String {
    let mut text = String::new();
    spell(node.to_token_stream(), &mut text);
    text
}

fn spell(tokens: TokenStream, text: &mut String) {
    for token in tokens {
        let after_word = text.ends_with(|last: char| last.is_alphanumeric() || "_>".contains(last));
        match token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis if text.ends_with("mut") => (" (", ")"),
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => (if after_word { " [" } else { "[" }, "]"),
                    Delimiter::Brace => (" { ", " }"),
                    Delimiter::None => ("", ""),
                };
                text.push_str(open);
                spell(group.stream(), text);
                text.truncate(text.trim_end().len());
                text.push_str(close);
            }
            TokenTree::Punct(mark) => match (mark.as_char(), mark.spacing()) {
                (':', Spacing::Alone) if !text.ends_with(':') => text.push_str(": "),
                (mark @ (',' | ';'), _) => text.extend([mark, ' ']),
                (mark @ ('+' | '=' | '@' | '|'), _) => text.extend([' ', mark, ' ']),
                ('-', Spacing::Joint) => text.push_str(" -"),
                ('>', _) if text.ends_with('-') => text.push_str("> "),
                ('&', _) if after_word => text.push_str(" &"),
                (mark, _) => text.push(mark),
            },
            word => {
                text.push_str(if after_word { " " } else { "" });
                text.push_str(&word.to_string());
            }
        }
    }
}
