//! What the spelling of a type tells.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    GenericArgument, Generics, Lifetime, PathArguments, PathSegment, ReturnType, Type,
    TypeParamBound, parse_quote,
};

use super::callees::is_capitalised;

const PRIMITIVES: &[&str] = &[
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

fn last_segment(ty: &Type) -> Option<&PathSegment> {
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

fn is_callable(bound: &TypeParamBound) -> bool {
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

/// Trait selection ignores lifetimes: it picks an impl for `'static`, and the borrow check fails.
pub enum Hazard {
    None,
    /// The type with `'__x` for every lifetime. A probe may use a trait that this implements.
    Lifetimes(Box<Type>),
    /// A trait object that no item of ours can name.
    Unnameable,
}

pub fn hazard(ty: &Type, generics: &Generics) -> Hazard {
    let lifetime = Lifetime::new("'__x", Span::call_site());
    match bare(ty) {
        Type::Reference(reference) => hazard(&reference.elem, generics),
        Type::TraitObject(object) => {
            let traits: Vec<_> = (object.bounds.iter())
                .filter_map(|bound| match bound {
                    TypeParamBound::Trait(bound) => Some(bound),
                    _ => None,
                })
                .collect();
            let mut segments = traits.iter().flat_map(|bound| &bound.path.segments);
            if segments.any(|segment| !segment.arguments.is_none()) {
                return Hazard::Unnameable;
            }
            Hazard::Lifetimes(parse_quote!(dyn #(#traits +)* #lifetime))
        }
        Type::Path(path) if path.qself.is_none() => {
            let mut general = path.clone();
            let mut segments = general.path.segments.iter_mut().rev();
            let Some(PathArguments::AngleBracketed(list)) =
                segments.next().map(|last| &mut last.arguments)
            else {
                return Hazard::None;
            };
            let is_parameter = |name| generics.type_params().any(|known| known.ident == name);
            if segments
                .any(|outer| is_capitalised(&outer.ident) || is_parameter(outer.ident.clone()))
            {
                return Hazard::None;
            }
            let mut borrows = false;
            for argument in &mut list.args {
                let GenericArgument::Lifetime(own) = argument else { return Hazard::None };
                borrows |= own.ident != "static";
                *own = lifetime.clone();
            }
            if borrows { Hazard::Lifetimes(Box::new(Type::Path(general))) } else { Hazard::None }
        }
        _ => Hazard::None,
    }
}

/// Whether an argument of the type may borrow. Its `Error` impl then often asks for `'static`.
pub fn has_open_arguments(ty: &Type, generics: &Generics) -> bool {
    struct Finder<'a>(&'a Generics, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_lifetime(&mut self, lifetime: &Lifetime) {
            self.1 |= lifetime.ident != "static";
        }

        fn visit_type(&mut self, ty: &Type) {
            self.1 |= matches!(ty, Type::Reference(reference) if reference.lifetime.is_none());
            visit::visit_type(self, ty);
        }

        fn visit_path(&mut self, path: &syn::Path) {
            // The generics of an enclosing `impl` are out of sight, and have short names.
            self.1 |= path.segments.first().is_some_and(|PathSegment { ident, .. }| {
                ident == "Self"
                    || (is_capitalised(ident) && ident.to_string().len() <= 2)
                    || self.0.type_params().any(|known| known.ident == *ident)
            });
            visit::visit_path(self, path);
        }
    }
    let mut finder = Finder(generics, false);
    last_segment(ty).into_iter().for_each(|last| finder.visit_path_arguments(&last.arguments));
    finder.1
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
