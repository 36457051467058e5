//! Types whose impls may exist only for `'static`, so that probing them could fail to compile.

use proc_macro2::{Span, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    GenericArgument, Generics, Lifetime, PathArguments, PathSegment, Signature, Type,
    TypeParamBound, parse_quote,
};

use super::callees::{is_among, is_capitalised};
use super::survey::for_each_token;
use super::types::{bare, error_of, is_callable, last_segment};

/// Types of std that are `Debug` if their arguments are.
const CONTAINERS: &[&str] = &[
    "Option", "Box", "Rc", "Arc", "Vec", "VecDeque", "Pin", "RefCell", "Mutex", "RwLock",
    "HashMap", "BTreeMap", "Result",
];

/// Trait selection ignores lifetimes: it picks an impl for `'static`, and the borrow check fails.
pub enum Hazard {
    None,
    /// The type with `'__x` for every lifetime. A probe may use a trait that this implements.
    Lifetimes(Box<Type>),
    /// A trait object that no item of ours can name.
    Unnameable,
}

/// `ty` with the type of its `impl` in the place of `Self`.
pub fn spelled_out(ty: &Type, self_type: Option<&Type>) -> Type {
    struct Speller<'a>(Option<&'a Type>);
    impl VisitMut for Speller<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match (&*ty, self.0) {
                (Type::Path(path), Some(own)) if path.path.is_ident("Self") => *ty = own.clone(),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut spelled = ty.clone();
    Speller(self_type).visit_type_mut(&mut spelled);
    spelled
}

pub fn hazard(ty: &Type, generics: &Generics) -> Hazard {
    match bare(ty) {
        Type::Reference(reference) => match bare(&reference.elem) {
            Type::TraitObject(object) => of_object(object),
            other => hazard(other, generics),
        },
        other => of_whole(other, generics),
    }
}

fn any_lifetime() -> Lifetime {
    Lifetime::new("'__x", Span::call_site())
}

fn of_object(object: &syn::TypeTraitObject) -> Hazard {
    // Only std could implement `Debug` for a `dyn Fn`.
    if object.bounds.iter().any(is_callable) {
        return Hazard::None;
    }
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
    let lifetime = any_lifetime();
    Hazard::Lifetimes(parse_quote!(dyn #(#traits +)* #lifetime))
}

/// The hazard of a type that may stand inside another. References stay, since they are `Copy`.
fn of_whole(ty: &Type, generics: &Generics) -> Hazard {
    let lifetime = any_lifetime();
    let around = |inner: Hazard, wrap: &dyn Fn(Type) -> Type| match inner {
        Hazard::Lifetimes(inner) => Hazard::Lifetimes(Box::new(wrap(*inner))),
        other => other,
    };
    match bare(ty) {
        Type::Reference(reference) => {
            let mutability = reference.mutability;
            around(hazard(ty, generics), &|inner| parse_quote!(&#lifetime #mutability (#inner)))
        }
        Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
            of_whole(elem, generics)
        }
        Type::Tuple(tuple) => of_all(&tuple.elems, generics),
        // Without a reference or a bound of its own, an object is `'static`.
        Type::TraitObject(object) if object.bounds.iter().any(is_borrowing) => {
            around(of_object(object), &|inner| parse_quote!(&#lifetime (#inner)))
        }
        Type::Path(_) if let Some(contents) = contents_of(ty) => of_all(contents, generics),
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

fn of_all<'a>(parts: impl IntoIterator<Item = &'a Type>, generics: &Generics) -> Hazard {
    let mut doubtful = Vec::new();
    for part in parts {
        match of_whole(part, generics) {
            Hazard::None => {}
            Hazard::Lifetimes(general) => doubtful.push(general),
            Hazard::Unnameable => return Hazard::Unnameable,
        }
    }
    match &doubtful[..] {
        [] => Hazard::None,
        [only] => Hazard::Lifetimes(only.clone()),
        several => Hazard::Lifetimes(parse_quote!((#(#several,)*))),
    }
}

fn is_borrowing(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Lifetime(lifetime) if lifetime.ident != "static")
}

fn arguments_of(ty: &Type) -> impl Iterator<Item = &GenericArgument> {
    let list = last_segment(ty).and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    list.into_iter().flatten()
}

fn contents_of(ty: &Type) -> Option<Vec<&Type>> {
    last_segment(ty).filter(|last| is_among(&last.ident, CONTAINERS))?;
    let contents = arguments_of(ty).map(|argument| match argument {
        GenericArgument::Type(content) => Some(content),
        _ => None,
    });
    contents.collect()
}

/// Whether the error of the return type may borrow. Its `Error` impl then often asks for `'static`.
pub fn has_open_error(returns: &Type, signature: &Signature, self_type: Option<&Type>) -> bool {
    match error_of(returns).map(bare) {
        Some(Type::Path(error)) if error.qself.is_some() || error.path.segments[0].ident == "Self" => {
            may_have_generics(signature, self_type)
        }
        Some(error) => has_open_arguments(error, &signature.generics),
        // An alias takes a lifetime for the sake of its error.
        None => arguments_of(returns).any(|argument| {
            matches!(argument, GenericArgument::Lifetime(lifetime) if lifetime.ident != "static")
        }),
    }
}

/// Whether the function's `impl` may have parameters, which its associated types could hold.
fn may_have_generics(signature: &Signature, self_type: Option<&Type>) -> bool {
    let mut found = match self_type {
        Some(own) => last_segment(own).is_none_or(|last| !last.arguments.is_none()),
        None => signature.receiver().is_some(),
    };
    for_each_token(signature.inputs.to_token_stream(), &mut |token| match token {
        TokenTree::Punct(mark) => found |= mark.as_char() == '\'',
        TokenTree::Ident(word) => found |= is_capitalised(word) && word.to_string().len() <= 2,
        _ => {}
    });
    found
}

fn has_open_arguments(ty: &Type, generics: &Generics) -> bool {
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
            // The generics of an enclosing `impl` are out of sight, and could have any name.
            self.1 |= path.segments.first().is_some_and(|PathSegment { ident, .. }| {
                ident == "Self"
                    || (is_capitalised(ident) && !is_concrete(&ident.to_string()))
                    || self.0.type_params().any(|known| known.ident == *ident)
            });
            visit::visit_path(self, path);
        }
    }
    fn is_concrete(name: &str) -> bool {
        ["Error", "Kind"].iter().any(|end| name.ends_with(end))
            || ["String", "Send", "Sync"].contains(&name)
            || CONTAINERS.contains(&name)
    }
    let mut finder = Finder(generics, false);
    last_segment(ty).into_iter().for_each(|last| finder.visit_path_arguments(&last.arguments));
    finder.1
}
