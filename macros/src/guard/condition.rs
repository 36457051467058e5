//! Splits a condition into the clauses at which it can turn out false.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{BinOp, Expr, Ident};

use super::parts::Parts;
use super::scope::{Scope, at};
use super::usage::{self, unparenthesised};
use super::{replay, text};
use crate::analyse::callees::is_constructor;
use crate::emit::local;
use crate::position::{Extent, ends};
use crate::table::{Clause, name_key};

/// Who hears of a false clause.
#[derive(Clone, Copy)]
pub enum Audience {
    /// The violation of the guard itself.
    Own,
    /// Whoever calls the named guard with this key.
    Caller(u32),
}

pub struct Splitter<'a> {
    pub scope: &'a Scope,
    pub extent: &'a Extent,
    pub audience: Audience,
    /// The name of the return value, and the variable that borrows it.
    pub result: Option<(String, Ident)>,
    pub clauses: Vec<Clause>,
}

/// The earlier alternatives of an `||`, which were all false if a clause is evaluated.
#[derive(Clone, Default)]
struct Alternatives<'a> {
    whole: Option<&'a Expr>,
    parts: Vec<usize>,
}

impl Splitter<'_> {
    /// Gives the statements that must come first, and a `bool` expression.
    pub fn split(&mut self, condition: &Expr) -> (TokenStream, TokenStream) {
        let mut parts = Parts::new(self.scope);
        let rewritten = self.decide(condition, &Alternatives::default(), &mut parts);
        parts.finish(&rewritten)
    }

    /// Rewrites an expression that makes the whole condition false if it is.
    fn decide<'a>(
        &mut self,
        expression: &'a Expr,
        earlier: &Alternatives<'a>,
        parts: &mut Parts<'_>,
    ) -> TokenStream {
        let expression = unparenthesised(expression);
        let rewritten = match expression {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let left = self.decide(&both.left, earlier, parts);
                let right = self.decide(&both.right, earlier, parts);
                quote!((#left && #right))
            }
            Expr::Binary(either) if matches!(either.op, BinOp::Or(_)) => {
                let (mut left, first) = ((*either.left).clone(), parts.list.len());
                parts.clause(&mut left, true);
                let mut earlier = earlier.clone();
                earlier.whole.get_or_insert(expression);
                earlier.parts.extend(first..parts.list.len());
                let (left, right) =
                    (self.boolean(&left), self.decide(&either.right, &earlier, parts));
                quote!((#left || #right))
            }
            _ => self.clause(expression, earlier, parts),
        };
        if earlier.whole.is_none() {
            parts.settle();
        }
        rewritten
    }

    fn clause(
        &mut self,
        written: &Expr,
        earlier: &Alternatives<'_>,
        parts: &mut Parts<'_>,
    ) -> TokenStream {
        let (mut clause, first) = (written.clone(), parts.list.len());
        parts.clause(&mut clause, false);
        let extra = self.result.clone().and_then(|(name, reference)| {
            let is_listed = |text: &str| text.trim_start_matches('*') == name;
            let own = earlier.parts.iter().copied().chain(first..parts.list.len());
            let is_listed = { own }.any(|index| is_listed(&parts.list[index].text));
            (!is_listed).then(|| parts.extra(name, &reference))
        });
        let mut listed: Vec<_> =
            earlier.parts.iter().copied().chain(first..parts.list.len()).collect();
        listed.sort_by_key(|index| parts.list[*index].depth == usize::MAX);
        let whole = earlier.whole.unwrap_or(written);
        let callee = self.callee(written).map_or(0, |name| name_key(&name.unraw().to_string()));
        let index = Literal::usize_unsuffixed(self.clauses.len());
        self.clauses.push(Clause {
            text: text::of(whole),
            range: self.extent.of(whole),
            parts: listed.iter().map(|index| parts.list[*index].text.clone()).collect(),
            callee,
        });

        let call = match callee {
            0 => replay::Call::default(),
            _ => replay::keep_call(written, &mut clause, self.clauses.len(), self.scope),
        };
        let invocation = parts.adopt(call);
        let operands = listed.iter().map(|index| parts.operand(*index));
        let (runtime, violation) = (self.scope.runtime(Span::call_site()), local("violation"));
        let (listener, tell) = match self.audience {
            Audience::Own => (
                quote!(#runtime::listen(&__DIAGNOSE_GUARD, #callee)),
                quote!(#violation = __DIAGNOSE_GUARD.explain(#index, &[#(#operands),*], #invocation);),
            ),
            Audience::Caller(own) => (
                quote!(#runtime::listen_within(#own, #callee)),
                quote!(if #runtime::is_asked(#own) {
                    __DIAGNOSE_GUARD.answer(#own, #index, &[#(#operands),*], #invocation);
                }),
            ),
        };
        let verdict = self.boolean(&clause);
        let verdict = if callee == 0 { verdict } else { quote!(#listener.until(#verdict)) };
        // The temporaries of what is matched live through the arms.
        quote!((match #verdict { true => true, false => { #extra #tell false } }))
    }

    fn boolean(&self, clause: &Expr) -> TokenStream {
        let (clause, first) = (unparenthesised(clause), ends(clause).0);
        let runtime = self.scope.runtime(first);
        quote_spanned!(at(first)=> #runtime::holds(#clause))
    }

    /// The function whose result is that of `clause`, if it could be a named guard.
    fn callee<'a>(&self, clause: &'a Expr) -> Option<&'a Ident> {
        // The question is the thread's, so it cannot stay open while the task waits.
        if usage::words(&clause.to_token_stream()).iter().any(|word| word == "await") {
            return None;
        }
        let last = |function: &'a Expr| match function {
            Expr::Path(path) if !is_constructor(function) => {
                Some(&path.path.segments.last()?.ident)
            }
            _ => None,
        };
        match unparenthesised(clause) {
            Expr::Call(_) if self.scope.has_old && usage::is_old(clause) => None,
            Expr::Call(call) => last(&call.func),
            Expr::MethodCall(call) if usage::takes_function(&call.method) => {
                match call.args.first().filter(|_| call.method != "any")? {
                    Expr::Closure(test) => self.callee(&test.body),
                    function => last(function),
                }
            }
            Expr::MethodCall(call) if !usage::is_reader(&call.method) => Some(&call.method),
            _ => None,
        }
    }
}
