//! Makes an expression keep the values of its parts, and mean what it did.
//!
//! Each part stays where it is and passes through a function, so order, temporaries and coercions
//! are Rust's own. What is kept must not prolong a borrow that the rest of the condition ends.

use std::mem;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::{Expr, ExprMethodCall, Ident, Macro, UnOp, parse_quote_spanned};

use super::scope::{Scope, at};
use super::usage::{self, is_field_path, is_reader, root, unparenthesised, variable};
use super::{replay, text};
use crate::analyse::callees::{is_capitalised, is_constructor};
use crate::position::ends;

/// What the surroundings do with an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Take its value.
    Value,
    /// Borrow it, and only read it.
    Read,
    /// The same, for a comparison.
    Compared,
    /// Only read a part of it, so it is not listed itself.
    Within,
    /// Anything at all.
    Unknown,
}

/// How a part reaches its slot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Passed,
    Lent {
        is_compared: bool,
    },
    Peeked,
    /// It does not.
    Skipped,
}

pub struct Part {
    pub text: String,
    pub depth: usize,
    route: Route,
    mentions: Vec<String>,
    is_place: bool,
    makes_temporaries: bool,
    /// Its temporaries drop before the clause is explained.
    is_early: bool,
    /// How many of the variables in `Parts::taken` were taken before it had its value.
    taken_before: usize,
}

pub struct Parts<'a> {
    scope: &'a Scope,
    pub list: Vec<Part>,
    /// Variables that may be moved or changed, in order.
    taken: Vec<String>,
    /// From this part on, `taken` is of the current clause.
    settled: usize,
    slots: TokenStream,
    choices: TokenStream,
    depth: usize,
    is_early: bool,
}

impl<'a> Parts<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        let (list, taken, slots, choices) = Default::default();
        Self { scope, list, taken, settled: 0, slots, choices, depth: 0, is_early: false }
    }

    /// Rewrites a clause. If it `is_early`, others follow before anything is explained.
    pub fn clause(&mut self, clause: &mut Expr, is_early: bool) {
        self.is_early = is_early;
        self.inside(clause, Role::Value);
    }

    /// Gives the statement that keeps a value which no clause has evaluated.
    pub fn extra(&mut self, text: String, reference: &Ident) -> TokenStream {
        let (part, slot) = self.add(&Expr::PLACEHOLDER, Route::Lent { is_compared: false });
        self.list
            .last_mut()
            .into_iter()
            .for_each(|last| (last.text, last.depth) = (text.clone(), usize::MAX));
        quote!(#part.lend(&mut #slot, #reference);)
    }

    /// Takes over the statements of `call`, and gives what the explanation gets of it.
    pub fn adopt(&mut self, call: replay::Call) -> TokenStream {
        self.slots.extend(call.slots);
        self.choices.extend(call.choices);
        let runtime = self.scope.runtime(Span::call_site());
        call.invocation.unwrap_or(quote!(#runtime::None))
    }

    /// Chooses how the parts so far are kept, now that all which follows them is known.
    pub fn settle(&mut self) {
        for (index, part) in self.list.iter().enumerate().skip(self.settled) {
            let later = &self.taken[part.taken_before..];
            let is_endangered = part.mentions.iter().any(|name| later.contains(name));
            let is_stranded = part.is_early && part.makes_temporaries;
            let method = match part.route {
                Route::Skipped => continue,
                Route::Peeked => "peeked",
                Route::Lent { .. } if is_endangered && part.is_place && !is_stranded => "copied",
                _ if is_endangered || is_stranded => "detached",
                Route::Lent { .. } if part.is_early && !part.is_place => "copied",
                Route::Lent { is_compared: true } => "compared",
                Route::Lent { .. } | Route::Passed => "value",
            };
            let (part, method) = (names(index).0, Ident::new(method, Span::call_site()));
            self.choices.extend(quote!(#part.ladder().#method(&#part);));
        }
        (self.settled, self.taken) = (self.list.len(), Vec::new());
    }

    /// Puts the slots and the choices around the rewritten condition.
    pub fn finish(self, condition: &TokenStream) -> (TokenStream, TokenStream) {
        let (runtime, choices) = (self.scope.runtime(Span::call_site()), self.choices);
        let kept = self.list.iter().enumerate().filter(|(_, part)| part.route != Route::Skipped);
        let slots = kept.map(|(index, _)| {
            let (part, slot) = names(index);
            quote!(let (#part, mut #slot) = #runtime::part();)
        });
        // The other branch, so that the types of the parts are not in use after the condition.
        (slots.chain([self.slots]).collect(), quote!(if true { #condition } else { #choices true }))
    }

    /// The operand for an explanation. It moves, so that only the cold path takes its address.
    pub fn operand(&self, index: usize) -> TokenStream {
        let (runtime, slot) = (self.scope.runtime(Span::call_site()), names(index).1);
        match self.list[index].route {
            Route::Skipped => quote!(&#runtime::SKIPPED),
            _ => quote!(&#slot.take()),
        }
    }

    fn add(&mut self, expression: &Expr, route: Route) -> (Ident, Ident) {
        self.list.push(Part {
            text: text::of(unparenthesised(expression)),
            depth: self.depth,
            route,
            mentions: usage::words(expression),
            is_place: root(expression).is_some() || self.is_old(expression),
            makes_temporaries: !self.is_old(expression) && usage::makes_temporaries(expression),
            is_early: self.is_early,
            taken_before: self.taken.len(),
        });
        names(self.list.len() - 1)
    }

    fn take(&mut self, names: impl IntoIterator<Item = String>) {
        self.taken.extend(names.into_iter().filter(|name| !self.scope.shared.contains(name)));
    }

    fn is_old(&self, expression: &Expr) -> bool {
        self.scope.has_old && usage::is_old(expression)
    }

    fn is_shared(&self, place: &Expr) -> bool {
        root(place).is_some_and(|name| self.scope.shared.contains(&name))
    }

    /// Lists `expression` and its parts.
    fn visit(&mut self, expression: &mut Expr, role: Role) {
        if let Expr::Paren(inner) = expression {
            return self.visit(&mut inner.expr, role);
        }
        if matches!(role, Role::Value | Role::Unknown) {
            self.take(root(expression));
        }
        if root(expression).is_some_and(|name| self.scope.skipped.contains(&name)) {
            if role != Role::Within {
                self.add(expression, Route::Skipped);
            }
            return self.take(usage::words(expression));
        }
        let route = match role {
            _ if !self.is_worth_listing(expression, role) => None,
            Role::Value => Some(Route::Passed),
            Role::Read | Role::Compared => {
                Some(Route::Lent { is_compared: role == Role::Compared })
            }
            Role::Within | Role::Unknown => None,
        };
        let (index, first) = (self.list.len(), ends(expression).0);
        let names = route.map(|route| self.add(expression, route));
        self.depth += usize::from(route.is_some());
        self.inside(expression, role);
        self.depth -= usize::from(route.is_some());
        let Some((mut part, slot)) = names else { return };
        self.list[index].taken_before = self.taken.len();
        part.set_span(at(first));
        *expression = match route {
            Some(Route::Passed) => {
                parse_quote_spanned!(at(first)=> #part.pass(&mut #slot, #expression))
            }
            _ => parse_quote_spanned!(at(first)=> *#part.lend(&mut #slot, &(#expression))),
        };
    }

    fn is_worth_listing(&self, expression: &Expr, role: Role) -> bool {
        match expression {
            Expr::Path(path) => match variable(expression) {
                Some(name) => !self.scope.unlisted.contains(&name),
                // A constant, and neither a variant nor a function.
                None => path.path.segments.last().is_some_and(|last| {
                    is_capitalised(&last.ident)
                        && !last.ident.to_string().contains(char::is_lowercase)
                }),
            },
            Expr::Call(call) => !is_constructor(&call.func),
            Expr::MethodCall(call) => !usage::makes_iterator(&call.method),
            Expr::Binary(binary)
                if usage::is_comparison(binary.op) || usage::is_lazy(binary.op) =>
            {
                false
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) && role == Role::Value => false,
            Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) => {
                !usage::words(expression).is_empty()
            }
            Expr::Field(_) | Expr::Index(_) | Expr::Try(_) | Expr::Await(_) => true,
            Expr::Macro(_) | Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_) => {
                role == Role::Compared
            }
            _ => false,
        }
    }

    /// Lists the parts of `expression`.
    fn inside(&mut self, expression: &mut Expr, role: Role) {
        let base = if role == Role::Unknown { Role::Unknown } else { Role::Within };
        match expression {
            _ if self.scope.has_old && usage::is_old(expression) => {}
            Expr::Lit(_) | Expr::Path(_) => {}
            Expr::Paren(inner) => self.inside(&mut inner.expr, role),
            Expr::Field(field) => self.base(&mut field.base, base),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.base(&mut unary.expr, base);
            }
            Expr::Index(index) => {
                let is_place = root(&index.expr).is_some();
                match base {
                    Role::Within if is_place => self.visit(&mut index.expr, Role::Read),
                    _ => self.base(&mut index.expr, base),
                }
                self.visit(&mut index.index, Role::Value);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                self.take(root(&unary.expr));
                match root(&unary.expr) {
                    Some(_) if self.depth > 0 => self.visit(&mut unary.expr, Role::Value),
                    _ => self.inside(&mut unary.expr, Role::Value),
                }
            }
            Expr::Unary(unary) => self.visit(&mut unary.expr, Role::Value),
            Expr::Binary(binary) if usage::is_lazy(binary.op) => {
                let outer = mem::replace(&mut self.is_early, true);
                self.visit(&mut binary.left, Role::Value);
                self.visit(&mut binary.right, Role::Value);
                self.is_early = outer;
            }
            Expr::Binary(binary) if usage::is_comparison(binary.op) => {
                let changed = root(&binary.left).filter(|name| {
                    !self.scope.shared.contains(name) && usage::may_change(&binary.right, name)
                });
                // Scalars are compared by value, so the right may change what the left has read.
                let peek = changed.as_ref().and_then(|_| self.peek(&binary.left));
                self.visit(
                    &mut binary.left,
                    if changed.is_some() { Role::Unknown } else { Role::Compared },
                );
                self.visit(&mut binary.right, Role::Compared);
                self.precede(expression, peek);
            }
            Expr::Binary(binary) if !text::of(&binary.op).ends_with('=') => {
                self.visit(&mut binary.left, Role::Value);
                self.visit(&mut binary.right, Role::Value);
            }
            Expr::Reference(reference) if reference.mutability.is_none() => {
                self.visit(&mut reference.expr, Role::Read);
            }
            Expr::Call(call) => {
                self.take(variable(&call.func));
                let peeks = self.arguments(call.args.iter_mut().collect());
                self.precede(expression, peeks);
            }
            Expr::MethodCall(call) => {
                let peeks = self.method_call(call);
                self.precede(expression, peeks);
            }
            Expr::Cast(cast) if root(&cast.expr).is_some() => {
                self.visit(&mut cast.expr, Role::Value)
            }
            Expr::Cast(cast) => self.inside(&mut cast.expr, Role::Value),
            Expr::Try(attempt) => self.inside(&mut attempt.expr, Role::Unknown),
            Expr::Await(wait) => self.inside(&mut wait.base, Role::Unknown),
            Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(|it| self.visit(it, Role::Value)),
            Expr::Array(array) => array.elems.iter_mut().for_each(|it| self.visit(it, Role::Value)),
            Expr::Range(range) => {
                range
                    .start
                    .iter_mut()
                    .chain(&mut range.end)
                    .for_each(|it| self.visit(it, Role::Value));
            }
            Expr::Macro(call) if call.mac.path.is_ident("matches") => self.matches(&mut call.mac),
            _ => self.take(usage::words(expression)),
        }
    }

    /// What a field or element is taken from.
    fn base(&mut self, base: &mut Expr, role: Role) {
        match unparenthesised(base) {
            call @ (Expr::Call(_) | Expr::MethodCall(_)) if !self.is_old(call) => {
                self.visit(base, Role::Value);
            }
            _ => self.visit(base, role),
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) -> Vec<TokenStream> {
        let mut peeks = Vec::new();
        let receiver = &mut *call.receiver;
        let is_read = is_reader(&call.method) || self.is_shared(receiver);
        // A method borrows its receiver only once its arguments have been evaluated.
        let deferred = root(receiver).filter(|_| !is_read);
        if is_read {
            self.visit(receiver, Role::Read);
        } else if variable(receiver).is_some() || self.is_old(receiver) {
            peeks.extend(self.peek(receiver));
        } else {
            self.base(receiver, Role::Unknown);
        }
        let is_function =
            |it: &Expr| usage::takes_function(&call.method) && matches!(it, Expr::Path(_));
        peeks.extend(self.arguments(call.args.iter_mut().filter(|it| !is_function(it)).collect()));
        self.take(deferred);
        peeks
    }

    fn arguments(&mut self, mut arguments: Vec<&mut Expr>) -> Vec<TokenStream> {
        let (mut peeks, mut deferred) = (Vec::new(), Vec::new());
        arguments.reverse();
        while let Some(argument) = arguments.pop() {
            // In `fill(buffer, buffer.len())`, a `&mut` is borrowed only once the call begins.
            let recurs = |name: &String| arguments.iter().any(|it| usage::words(it).contains(name));
            match variable(argument).filter(|name| !self.is_shared(argument) && recurs(name)) {
                Some(name) => {
                    deferred.push(name);
                    peeks.extend(self.peek(argument));
                }
                None => self.visit(argument, Role::Value),
            }
        }
        self.take(deferred);
        peeks
    }

    /// `matches!` may move out of what it tests, unless that is shared.
    fn matches(&mut self, call: &mut Macro) {
        let split =
            |input: ParseStream<'_>| Ok((input.parse::<Expr>()?, input.parse::<TokenStream>()?));
        let Ok((mut subject, rest)) = call.parse_body_with(split) else { return };
        let binds = usage::words(&rest).iter().any(|word| word.starts_with(char::is_lowercase));
        match root(&subject) {
            Some(_) if !binds || self.is_shared(&subject) => self.visit(&mut subject, Role::Read),
            _ => self.base(&mut subject, Role::Unknown),
        }
        self.take(usage::words(&rest));
        call.tokens = quote!(#subject #rest);
    }

    /// A look at a place that must itself stay as it is written.
    fn peek(&mut self, place: &Expr) -> Option<TokenStream> {
        if root(place).is_some_and(|name| self.scope.skipped.contains(&name)) {
            self.add(place, Route::Skipped);
            return None;
        }
        let is_listed = self.is_worth_listing(unparenthesised(place), Role::Read);
        (is_listed && (is_field_path(place) || self.is_old(place))).then(|| {
            let (part, slot) = self.add(place, Route::Peeked);
            quote!(#part.peek(&mut #slot, &#place))
        })
    }

    fn precede(&self, expression: &mut Expr, peeks: impl IntoIterator<Item = TokenStream>) {
        for peek in peeks {
            let first = ends(expression).0;
            let (runtime, inner) = (self.scope.runtime(first), expression.to_token_stream());
            *expression =
                Expr::Verbatim(quote_spanned!(at(first)=> #runtime::after(#peek, #inner)));
        }
    }
}

fn names(index: usize) -> (Ident, Ident) {
    (crate::emit::local(&format!("part{index}")), crate::emit::local(&format!("kept{index}")))
}
