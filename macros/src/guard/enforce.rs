//! The block that evaluates one guard, and acts if it is false.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Ident, LitStr};

use super::condition::{Audience, Splitter};
use super::scope::{Scope, at};
use super::usage::unparenthesised;
use super::{Declaration, Moment, descriptor, text};
use crate::emit::local;
use crate::position::{Extent, ends};
use crate::table::GuardTable;

/// Where a guard stands.
#[derive(Clone, Default)]
pub struct Setting {
    /// Such as "of `price`", to follow the condition in the headline.
    pub whose: String,
    /// What leaves the function with the value that follows it.
    pub exit: TokenStream,
    /// A reference to the frame.
    pub host: Option<TokenStream>,
    /// The variable with the place of the call.
    pub caller: Option<Ident>,
    /// The name of the return value, and the variable that borrows it.
    pub result: Option<(String, Ident)>,
    pub is_const: bool,
}

pub fn guard(declaration: &Declaration, scope: &Scope, setting: &Setting) -> TokenStream {
    let Declaration { condition, span, .. } = declaration;
    let (extent, text) = (Extent::new(*span, *span), text::of(condition));
    let mut table = GuardTable {
        kind: declaration.kind(),
        action: declaration.action(),
        headline: headline(declaration.moment, &text, &setting.whose),
        range: extent.of(condition),
        text,
        ..descriptor::begin(*span, &extent, scope)
    };
    let runtime = scope.runtime(Span::call_site());
    let mut test = compile_time(declaration, condition, &table.headline, scope);
    let mut extras = TokenStream::new();
    if setting.is_const {
        extras = quote!(.in_const_fn());
        test.extend(in_const_fn(declaration, &table.headline, scope, setting));
    } else {
        let (audience, result) = (Audience::Own, setting.result.clone());
        let mut splitter =
            Splitter { scope, extent: &extent, audience, result, clauses: Vec::new() };
        let (slots, verdict) = splitter.split(condition);
        table.clauses = splitter.clauses;
        let (violation, reaction) = (local("violation"), react(declaration, scope, setting));
        test.extend(quote! {
            __DIAGNOSE_GUARD.reach();
            let mut #violation = #runtime::Violation::NONE;
            #slots
            if !#runtime::holds(#verdict) { #reaction }
        });
    }
    let descriptor = descriptor::declare(&table, &extras, scope);
    match declaration.is_debug {
        true => quote!({ #descriptor if #runtime::cfg!(debug_assertions) { #test } }),
        false => quote!({ #descriptor #test }),
    }
}

fn headline(moment: Moment, text: &str, whose: &str) -> String {
    match moment {
        Moment::Here => format!("check `{text}` failed"),
        Moment::Entry => format!("precondition `{text}` {whose} failed"),
        Moment::Exit => format!("postcondition `{text}` {whose} failed"),
        Moment::Around | Moment::Construction => format!("invariant `{text}` failed {whose}"),
    }
}

fn react(declaration: &Declaration, scope: &Scope, setting: &Setting) -> TokenStream {
    let (runtime, private) = (scope.runtime(Span::call_site()), scope.private());
    let optional = |value: Option<TokenStream>| {
        value.map_or(quote!(#runtime::None), |value| quote!(#private::Some(#value)))
    };
    let message = declaration.message.as_ref().map(|it| quote!(#runtime::format_args!(#it)));
    let (message, caller) =
        (optional(message), optional(setting.caller.as_ref().map(|it| quote!(#it))));
    let violation = local("violation");
    if declaration.panics() {
        // std's own message points at these tokens.
        let arguments = quote!(&__DIAGNOSE_GUARD, #message, #caller);
        return quote_spanned!(ends(&declaration.condition).0=> #violation.panic(#arguments));
    }
    let (host, exit) = (setting.host.clone().unwrap_or(quote!(&())), &setting.exit);
    let leave = declaration.otherwise.as_ref().map(|value| quote!(#exit #value;));
    quote!(if #violation.is_wanted() { #violation.record(#host, #message, #caller); } #leave)
}

/// A `const fn` can neither keep parts nor format them.
fn in_const_fn(
    declaration: &Declaration,
    headline: &str,
    scope: &Scope,
    setting: &Setting,
) -> TokenStream {
    let (condition, first) =
        (unparenthesised(&declaration.condition), ends(&declaration.condition).0);
    let (runtime, exit) = (scope.runtime(first), &setting.exit);
    let message = declaration.message.clone().and_then(|it| syn::parse2::<LitStr>(it).ok());
    let text = match message.map(|it| it.value()).filter(|text| !text.contains(['{', '}'])) {
        Some(message) => format!("{headline}: {message}"),
        None => headline.to_owned(),
    };
    let reaction = match &declaration.otherwise {
        Some(value) => quote!(#exit #value;),
        None => quote_spanned!(first=> #runtime::Constant.fail(#text)),
    };
    quote_spanned!(at(first)=> if !#runtime::holds(#condition) { #reaction })
}

/// Fails the build on each clause that is a false `const` block.
fn compile_time(
    declaration: &Declaration,
    clause: &Expr,
    headline: &str,
    scope: &Scope,
) -> TokenStream {
    match unparenthesised(clause) {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => [&both.left, &both.right]
            .map(|clause| compile_time(declaration, clause, headline, scope))
            .into_iter()
            .collect(),
        Expr::Const(constant) if declaration.panics() => {
            let span = constant.const_token.span;
            let (runtime, is_debug) = (scope.runtime(span), declaration.is_debug);
            let message = declaration.message.clone().and_then(|it| syn::parse2::<LitStr>(it).ok());
            let text = message.map_or(headline.into(), |it| format!("{headline}: {}", it.value()));
            let fail = quote_spanned!(span=> #runtime::Constant.fail(#text));
            quote_spanned! {at(span)=>
                const {
                    let is_checked = !#is_debug || #runtime::cfg!(debug_assertions);
                    if is_checked && !#runtime::holds(#constant) { #fail }
                };
            }
        }
        _ => TokenStream::new(),
    }
}
