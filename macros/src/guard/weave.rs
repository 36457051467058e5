//! Puts the guards of a function around its body.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, Expr, Ident, Item, Lifetime, Pat, Signature, Type, parse_quote};

use super::declaration::NO_CONST_WARNING;
use super::enforce::{self, Setting};
use super::scope::Scope;
use super::{Declaration, Moment, invariant, named, statement, tokens, usage};
use crate::analyse::parameters::{expects_unused, holds};
use crate::analyse::survey::Survey;
use crate::analyse::types;
use crate::analyse::wrappers::OwnBody;
use crate::attribute::{Function, Options};
use crate::emit::local;

/// What `#[diagnose]` has made of the body.
pub struct Frame<'a> {
    /// What a guard breaks to in order to return. Without it, the body's exits still return.
    pub label: Option<&'a Lifetime>,
    /// The variable with the place of the call.
    pub caller: Option<Ident>,
}

pub struct Weaver<'a> {
    guards: &'a [Declaration],
    scope: Scope,
    name: String,
    is_const: bool,
    returns_nothing: bool,
    may_be_default: bool,
}

impl<'a> Weaver<'a> {
    pub fn new(function: &Function<'_>, options: &'a Options) -> syn::Result<Self> {
        let (signature, may_be_default) = (&*function.signature, function.may_be_default);
        if options.is_named {
            named::check_signature(signature)?;
        }
        let (guards, is_const) = (&options.guards[..], signature.constness.is_some());
        let refusal = guards.iter().find_map(|guard| match (guard.moment, guard.warn) {
            (Moment::Exit, _) if matches!(types::returned(&signature.output), Type::Never(_)) => {
                Some((guard.span, "this function never returns"))
            }
            (Moment::Around, _) if signature.receiver().is_none() => Some((
                guard.span,
                "`invariant` goes on an `impl`, or on a method that takes `self`",
            )),
            (Moment::Entry | Moment::Exit, Some(warn)) if is_const => {
                Some((warn, NO_CONST_WARNING))
            }
            _ => None,
        });
        if let Some((span, message)) = refusal {
            return Err(Error::new(span, message));
        }
        let (scope, name) =
            (Scope::of_function(signature, options), signature.ident.unraw().to_string());
        let returns_nothing = matches!(signature.output, syn::ReturnType::Default);
        Ok(Self { guards, scope, name, is_const, returns_nothing, may_be_default })
    }

    /// Where the visible exits of the body must break to, if a guard runs after it.
    pub fn label(&self, own: &OwnBody) -> Option<Lifetime> {
        let runs_after = self.guards.iter().any(|guard| guard.moment != Moment::Entry);
        runs_after.then(|| Lifetime::new("'__diagnose_guarded", own.block.brace_token.span.join()))
    }

    /// Whether the function should get `#[track_caller]` for its preconditions. Its body then moves
    /// into a closure, where the attribute changes nothing.
    pub fn wants_caller(
        &self,
        attributes: &[Attribute],
        signature: &Signature,
        own: &OwnBody,
    ) -> bool {
        let is_special = |word: &str| ["no_mangle", "export_name", "naked", "test"].contains(&word);
        let parameters = crate::analyse::parameters::parameters(signature);
        self.guards.iter().any(|guard| guard.moment == Moment::Entry)
            && !(own.is_async || own.is_nested || self.is_const || signature.ident == "main")
            // The methods that override it would inherit the attribute.
            && !self.may_be_default
            && signature.abi.is_none()
            && types::nameable(&own.returns).is_some()
            && !attributes.iter().any(|attribute| holds(attribute, is_special))
            && !expects_unused(attributes)
            && !parameters.iter().any(|parameter| expects_unused(&parameter.attributes))
    }

    /// `survey` is of the body as it was written.
    pub fn weave(&self, own: &mut OwnBody, survey: &Survey, frame: Option<&Frame<'_>>) {
        if self.guards.is_empty() {
            return;
        }
        let label = frame.and_then(|frame| frame.label);
        let setting = Setting {
            whose: format!("of `{}`", self.name),
            exit: label.map_or(quote!(return), |label| quote!(break #label)),
            host: frame.map(|_| local("cursor").into_token_stream()),
            is_const: self.is_const,
            ..Setting::default()
        };
        let this = own.receiver.clone().map_or(quote!(self), ToTokens::into_token_stream);
        let [mut before, mut olds, mut after] = [(); 3].map(|()| TokenStream::new());
        // Preconditions and postconditions may rely on the invariant.
        let invariants =
            self.guards.iter().filter(|guard| guard.kind() == crate::table::GuardKind::Invariant);
        for guard in invariants.filter(|guard| !(self.is_const && guard.warn.is_some())) {
            let (on_entry, on_exit) = self.invariant(guard, own, &this, &setting);
            before.extend(on_entry);
            after.extend(on_exit);
        }
        for (index, guard) in self.guards.iter().enumerate() {
            match guard.moment {
                Moment::Entry => {
                    let caller = frame.and_then(|frame| frame.caller.clone());
                    before.extend(enforce::guard(
                        guard,
                        &self.scope,
                        &Setting { caller, ..setting.clone() },
                    ));
                }
                Moment::Exit => after.extend(self.postcondition(guard, index, &setting, &mut olds)),
                _ => {}
            }
        }
        before.extend(olds);
        if let Some(renamed) = &own.receiver {
            [before, after] = [before, after].map(|tokens| tokens::replace_self(tokens, renamed));
        }
        if let Some(inner) = self.label(own) {
            let (result, run) = (local("returned"), self.run(own, survey, &inner, label.is_some()));
            own.block.stmts = vec![statement(quote!(#run #after #result))];
        }
        // After the items, which clippy wants first.
        let items =
            own.block.stmts.iter().take_while(|it| matches!(it, syn::Stmt::Item(_))).count();
        own.block.stmts.insert(items, statement(before));
    }

    /// Runs the body so that every way out of it leads to the next statement.
    fn run(&self, own: &OwnBody, survey: &Survey, label: &Lifetime, breaks: bool) -> TokenStream {
        let (private, mut block) = (self.scope.private(), own.block.clone());
        let [result, value] = ["returned", "value"].map(local);
        let returns = types::nameable(&own.returns).unwrap_or(parse_quote!(_));
        if self.is_const {
            Returns(label).visit_block_mut(&mut block);
        }
        // It pins the type, and keeps what follows a body that only panics reachable.
        let never = |exit: TokenStream| {
            statement(
                quote!(if let #private::Some(#value) = #private::never::<#returns>() { #exit #value; }),
            )
        };
        let items = block.stmts.iter().take_while(|it| matches!(it, syn::Stmt::Item(_))).count();
        let body = match breaks {
            // A `const fn` cannot drop the `Option` that `never` gives.
            _ if self.is_const => {
                let runtime = self.scope.runtime(Span::call_site());
                block.stmts.insert(
                    items,
                    statement(quote!(if false { break #label #runtime::unreached(); })),
                );
                let witness = local("witness");
                return quote! {
                    let #witness = #runtime::ExitHiddenFromGuard;
                    let #result: #returns = #label: #block;
                    #witness.passed();
                };
            }
            true => {
                block.stmts.insert(items, never(quote!(break #label)));
                if !survey.may_hide_exit {
                    return quote!(let #result: #returns = #label: #block;);
                }
                let pin = never(quote!(return));
                quote!({ #pin #label: #block })
            }
            false => {
                block.stmts.insert(items, never(quote!(return)));
                block.into_token_stream()
            }
        };
        match own.is_async {
            true => quote!(let #result: #returns = async #body.await;),
            false => quote!(let #result: #returns = #private::once(|| #body);),
        }
    }

    /// Adds to `olds` what it needs from before the body.
    fn postcondition(
        &self,
        guard: &Declaration,
        index: usize,
        setting: &Setting,
        olds: &mut TokenStream,
    ) -> TokenStream {
        let (runtime, private) = (self.scope.runtime(Span::call_site()), self.scope.private());
        let [result, borrowed] = ["returned", "borrowed"].map(local);
        let mut scope = Scope { has_old: true, ..self.scope.clone() };
        let pattern = guard.result.clone().unwrap_or(parse_quote!(_));
        let bound = usage::words(&pattern);
        scope.skipped.retain(|name| !bound.contains(name));
        scope.unlisted.retain(|name| !bound.contains(name));
        let name = match if let Pat::Type(typed) = &pattern { &*typed.pat } else { &pattern } {
            Pat::Ident(binding) if binding.mutability.is_none() => {
                scope.shared.push(binding.ident.unraw().to_string());
                binding.ident.unraw().to_string()
            }
            _ => "the return value".to_owned(),
        };
        let setting = Setting {
            result: (!self.returns_nothing).then(|| (name, borrowed.clone())),
            ..setting.clone()
        };

        let mut saved: Vec<(String, Ident)> = Vec::new();
        let check = tokens::replace_old(
            enforce::guard(guard, &scope, &setting),
            &mut |word, argument| {
                // The code for a part may mention it twice.
                let key = format!("{argument} {:?}", word.span().start());
                if let Some((_, name)) = saved.iter().find(|(known, _)| *known == key) {
                    return name.clone();
                }
                let name = local(&format!("old{index}_{}", saved.len()));
                let value = match syn::parse2::<Expr>(argument.clone()) {
                    Ok(place) if usage::root(&place).is_some() && !self.is_const => {
                        quote!(#runtime::Clone::clone(&#place))
                    }
                    _ => argument,
                };
                olds.extend(match guard.is_debug {
                true => quote! {
                    let #name = if #runtime::cfg!(debug_assertions) { #private::Some(#value) } else { #runtime::None };
                },
                false => quote!(let #name = #value;),
            });
                saved.push((key, name.clone()));
                name
            },
        );
        let check = quote!({ let #borrowed = #runtime::returned(&#result); let #pattern = #borrowed; #check });
        let names: Vec<_> = saved.iter().map(|(_, name)| name).collect();
        match guard.is_debug && !names.is_empty() {
            true => quote!(if let (#(#private::Some(#names),)*) = (#(#names,)*) #check),
            false => check,
        }
    }

    /// What checks it on entry, and on exit.
    fn invariant(
        &self,
        guard: &Declaration,
        own: &OwnBody,
        receiver: &TokenStream,
        setting: &Setting,
    ) -> (TokenStream, TokenStream) {
        let [this, result] = ["self", "returned"].map(local);
        let mut scope = self.scope.clone();
        scope.shared.push("self".into());
        let check = |when: &str| {
            let setting = Setting { whose: format!("{when} `{}`", self.name), ..setting.clone() };
            tokens::replace_self(enforce::guard(guard, &scope, &setting), &this)
        };
        let on_receiver = |when| {
            let check = check(when);
            quote!({ let #this: &Self = &#receiver; #check })
        };
        let on_result = || invariant::on_returned(&own.returns, &result, &this, &check("after"));
        match guard.moment {
            Moment::Construction => (TokenStream::new(), on_result()),
            _ if invariant::is_chained(&own.returns) => (on_receiver("before"), on_result()),
            _ if invariant::may_borrow(&own.returns) => (on_receiver("before"), TokenStream::new()),
            _ => (on_receiver("before"), on_receiver("after")),
        }
    }
}

/// Turns each `return` of a `const fn`, which can have no closure, into a `break`.
struct Returns<'a>(&'a Lifetime);

impl VisitMut for Returns<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if !matches!(expression, Expr::Closure(_) | Expr::Async(_) | Expr::Const(_)) {
            visit_mut::visit_expr_mut(self, expression);
        }
        if let Expr::Return(exit) = expression {
            let (attributes, label, value) = (&exit.attrs, self.0, &exit.expr);
            *expression = parse_quote!(#(#attributes)* break #label #value);
        }
    }
}
