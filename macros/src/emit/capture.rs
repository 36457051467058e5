//! The code that takes hold of a call's arguments.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, FnArg, Ident, Pat, Safety, Signature, Type, parse_quote};

use super::shape::{FrameKind, Shape};
use super::{lints, local};
use crate::analyse::hazards::{self, Hazard};
use crate::analyse::parameters::{Parameter, expects_unused};
use crate::analyse::survey::{Survey, for_each_token};
use crate::analyse::types;
use crate::analyse::wrappers::OwnBody;
use crate::attribute::Options;
use crate::table::{Capture, Treatment};

/// The runtime implements its trait for tuples up to this size.
const MAX_PROBES: usize = 32;

pub struct Request<'a> {
    pub parameters: &'a [Parameter],
    pub own: &'a OwnBody,
    pub survey: &'a Survey,
    pub shape: &'a Shape,
    pub self_type: Option<&'a Type>,
    pub options: &'a Options,
    pub private: &'a TokenStream,
}

#[derive(Default)]
pub struct Captures {
    pub listed: Vec<Capture>,
    /// Statements for the start of the function.
    pub before: TokenStream,
    /// The elements of the tuple that the frame holds.
    pub held: Vec<TokenStream>,
    /// Statements for the start of the closure or async block, which keep the order of drops.
    pub enclosed: TokenStream,
    /// A probe names a parameter that is marked as unused.
    pub uses_underscore: bool,
}

impl Captures {
    pub fn of(request: &Request<'_>, signature: &mut Signature, attributes: &[Attribute]) -> Self {
        let Request { parameters, own, shape, .. } = *request;
        let mut captures = Self::default();
        let all_expected = expects_unused(attributes);
        let is_expected = |each: &Parameter| all_expected || expects_unused(&each.attributes);
        // Parts of an argument that its pattern leaves unbound cannot move into a closure.
        let first_pattern = parameters.iter().position(|parameter| !parameter.is_simple);
        let rebound_from = first_pattern.filter(|_| shape.is_enclosed && !own.is_nested);
        // A future keeps a variable that was ever borrowed, even after its value has moved on.
        let passes_through = shape.frame == FrameKind::Async
            && !own.is_nested
            && first_pattern == rebound_from
            && !parameters.iter().any(is_expected);
        let is_careful = request.survey.is_unsafe || !matches!(signature.safety, Safety::Default);
        let mut unused = UnusedNames::default();
        let (mut mentions, mut rebindings) = (Vec::new(), TokenStream::new());
        for (index, parameter) in parameters.iter().enumerate() {
            let conditions = parameter.conditions();
            let conditions = quote!(#(#conditions)*);
            let mut names = visible_names(parameter, own);
            let input = &mut signature.inputs[index];
            let is_rebound = rebound_from.is_some_and(|first| index >= first);
            if is_rebound {
                let (whole, own_attributes) =
                    (local(&format!("argument{index}")), &parameter.attributes);
                let pattern = replace_pattern(input, &whole);
                let keep =
                    (!parameter.is_simple).then(|| quote!(#conditions let mut #whole = #whole;));
                rebindings.extend(quote!(#keep #(#own_attributes)* let #pattern = #whole;));
                names = vec![whole];
            } else if shape.is_enclosed && !is_expected(parameter) {
                mentions.extend(names.iter().map(|name| {
                    let allow = lints::allow_use_of(name);
                    quote!(#conditions #allow let _ = &#name;)
                }));
            }
            let is_whole = is_rebound || parameter.is_simple;
            let mut moved_through = None;
            for (position, name) in names.iter().enumerate() {
                let covered = if is_whole {
                    &parameter.bindings[..]
                } else {
                    &parameter.bindings[position..=position]
                };
                let choices: Vec<_> =
                    covered.iter().map(|name| request.options.shows(name)).collect();
                let is_shown = choices.contains(&Some(true));
                let ty = parameter.ty.as_ref().or(request.self_type).filter(|_| is_whole);
                let hazard = ty.map_or(Hazard::None, |ty| {
                    hazards::hazard(
                        &hazards::spelled_out(ty, request.self_type),
                        &signature.generics,
                    )
                });
                let treatment = match () {
                    () if covered.is_empty() => continue,
                    () if choices.contains(&Some(false)) || is_expected(parameter) => {
                        Treatment::Skipped
                    }
                    () if matches!(hazard, Hazard::Unnameable) && !is_shown => Treatment::NeedsShow,
                    () if captures.held.len() == MAX_PROBES => Treatment::NoRoom,
                    () => Treatment::Probed,
                };
                let binding = if is_whole { String::new() } else { name.unraw().to_string() };
                captures.listed.push(Capture { parameter: index as u32, binding, treatment });
                if treatment != Treatment::Probed {
                    continue;
                }
                let method = match () {
                    () if is_shown => "show",
                    () if is_careful => "hold_carefully",
                    () if parameter.ty.is_none() => "hold_receiver",
                    () => "hold",
                };
                let hazard = if is_shown { Hazard::None } else { hazard };
                let probe =
                    |subject| probe(request.private, subject, method, covered[0].span(), &hazard);
                if passes_through && parameter.ty.as_ref().is_some_and(|ty| !types::is_trivial(ty))
                {
                    let held = local(&format!("held{index}"));
                    captures.held.push(quote!(#conditions #held));
                    moved_through = Some((held, probe(&local("moved"))));
                } else {
                    let probe = probe(name);
                    captures.held.push(quote!(#conditions #probe));
                }
                captures.uses_underscore |= !is_rebound && lints::allow_use_of(name).is_some();
                if !is_rebound && parameter.attributes.is_empty() {
                    unused.candidates.push(name.clone());
                }
            }
            if passes_through && parameter.ty.as_ref().is_some_and(|ty| !types::is_trivial(ty)) {
                let (name, moved, own_attributes) =
                    (&names[0], local("moved"), &parameter.attributes);
                let pattern = replace_pattern(&mut signature.inputs[index], name);
                let (held, probe) = moved_through.unwrap_or_else(|| (local("nothing"), quote!(())));
                let allow = lints::allow_use_of(name);
                captures.before.extend(quote! {
                    #(#own_attributes)*
                    #allow
                    let (#held, #pattern) = { let #moved = #name; (#probe, #moved) };
                });
            }
        }
        // Captured variables drop in the order of their first mention.
        captures.enclosed = mentions.into_iter().rev().chain([rebindings]).collect();
        if !request.survey.may_hide_await && !own.is_nested && request.options.guards.is_empty() {
            captures.before.extend(unused.warnings(&own.block));
        }
        captures
    }
}

/// The bindings as the body sees them.
fn visible_names(parameter: &Parameter, own: &OwnBody) -> Vec<Ident> {
    match (&parameter.ty, &own.receiver) {
        (None, Some(renamed)) => vec![renamed.clone()],
        // `async_trait` has renamed such a parameter, and taken it apart.
        _ if own.is_nested && parameter.described.name.starts_with("__arg") => Vec::new(),
        _ => parameter.bindings.clone(),
    }
}

fn replace_pattern(input: &mut FnArg, name: &Ident) -> Pat {
    let FnArg::Typed(typed) = input else { unreachable!("a receiver is first, and simple") };
    std::mem::replace(&mut typed.pat, parse_quote!(#name))
}

fn probe(
    private: &TokenStream,
    subject: &Ident,
    method: &str,
    span: Span,
    hazard: &Hazard,
) -> TokenStream {
    // With the parameter's span, a missing `Debug` is reported there, and each has its own budget.
    let method = Ident::new(method, span);
    let ladder = ladder(private, "argument", (subject, &quote!(_)), hazard, &["Debug", "Copy"]);
    quote!(#ladder.#method(&#subject))
}

/// The first rung of one of the runtime's ladders, with a gate for each of `traits` if need be.
pub fn ladder(
    private: &TokenStream,
    name: &str,
    (subject, ty): (&Ident, &TokenStream),
    hazard: &Hazard,
    traits: &[&str],
) -> TokenStream {
    let name = Ident::new(name, Span::call_site());
    let Hazard::Lifetimes(general) = hazard else {
        return quote!(#private::#name::<#private::Open, #ty>(&#subject));
    };
    let gates = traits.iter().map(|name| {
        let [bound, gate] = [*name, &format!("{name}Gate")].map(|name| Ident::new(name, Span::call_site()));
        quote!(impl #private::#gate for __DiagnoseGate where for<'__x> #general: #private::#bound {})
    });
    quote!(({
        struct __DiagnoseGate;
        #(#gates)*
        #private::#name::<__DiagnoseGate, #ty>(&#subject)
    }))
}

/// A gate on `Error` alone, for a type whose `Error` impl may ask too much of its arguments.
pub fn error_ladder(
    private: &TokenStream,
    result: &Ident,
    returns: &Type,
    signature: &Signature,
    self_type: Option<&Type>,
) -> TokenStream {
    let error = types::error_of(returns);
    let hazard = error.map_or(Hazard::None, |error| hazards::hazard(error, &signature.generics));
    if !matches!(hazard, Hazard::Lifetimes(_))
        && hazards::has_open_error(returns, signature, self_type)
    {
        return quote!(#private::outcome::<#private::NoErrorTrait, _>(&#result));
    }
    // With the type named, a mistake in the body causes no second error here.
    ladder(
        private,
        "outcome",
        (result, &returns.to_token_stream()),
        &hazard,
        &["Error", "Display", "Debug"],
    )
}

/// Parameters that only our probes use, and that rustc should still warn of.
#[derive(Default)]
struct UnusedNames {
    candidates: Vec<Ident>,
}

impl UnusedNames {
    fn warnings(mut self, block: &syn::Block) -> TokenStream {
        self.candidates.retain(|name| name != "self" && !name.to_string().starts_with('_'));
        let mut names: HashSet<String> =
            self.candidates.iter().map(|name| name.unraw().to_string()).collect();
        if !names.is_empty() {
            for_each_token(block.to_token_stream(), &mut |token| match token {
                _ if names.is_empty() => {}
                TokenTree::Ident(word) => drop(names.remove(&word.unraw().to_string())),
                TokenTree::Literal(literal) => {
                    let text = literal.to_string();
                    names.retain(|name| !text.contains(name.as_str()));
                }
                _ => {}
            });
        }
        let unused =
            self.candidates.iter().filter(|name| names.contains(&name.unraw().to_string()));
        unused.map(|name| quote_spanned!(Span::mixed_site()=> { let #name = (); })).collect()
    }
}
