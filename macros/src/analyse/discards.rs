//! The calls whose errors a function throws away unread.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprMethodCall, Ident, Item, Local, Macro, Pat, Stmt, Token};

use super::callees::{ADAPTERS, PASSERS, ends_in, is_among, is_ignored, is_pinning, variant};
use super::survey::for_each_token;
use crate::position::Extent;
use crate::table::{Callee, Range};

/// Methods that drop the error of their receiver.
const DROPPERS: &[&str] = &["ok", "unwrap_or", "unwrap_or_default", "map_or"];
/// The same, if the closure that they take first ignores it.
const FALLBACKS: &[&str] = &["unwrap_or_else", "map_or_else"];
/// Methods that keep an `Err` as it is, besides those that a path is followed through.
const KEEPERS: &[&str] = &["and", "and_then", "as_ref", "as_mut", "as_deref"];
/// Methods that make an iterator, whose closures run when it is used.
#[rustfmt::skip]
const LAZY: &[&str] = &[
    "map", "filter", "filter_map", "flat_map", "flatten", "map_while", "take", "take_while", "skip",
    "skip_while", "enumerate", "zip", "chain", "rev", "peekable", "inspect", "copied", "cloned",
];

pub struct Discards<'a> {
    extent: &'a Extent,
    /// What throws away the error of a call or a variable, by where its name starts.
    by_name: HashMap<(u32, u32), Range>,
    /// The uses of each variable in scope, for each of its bindings.
    scope: HashMap<String, Vec<Vec<Range>>>,
    /// Each future, closure or iterator that a variable holds, with the places that use it.
    postponed: Vec<(Range, Vec<Range>)>,
}

impl<'a> Discards<'a> {
    pub fn of(block: &Block, extent: &'a Extent) -> Self {
        let (by_name, scope, postponed) = Default::default();
        let mut discards = Self { extent, by_name, scope, postponed };
        discards.visit_block(block);
        discards
    }

    /// What throws away the error of the call that has this name.
    pub fn of_call(&self, name: &Ident) -> Option<Range> {
        self.by_name.get(&self.place(name).start()).copied()
    }

    /// Tells the calls in each variable's value where else they can run.
    pub fn postpone(&self, callees: &mut [Callee]) {
        for (value, uses) in &self.postponed {
            let inside = callees.iter_mut().filter(|call| value.contains(call.range));
            inside.for_each(|call| call.later.extend(uses));
        }
    }

    fn place(&self, name: &Ident) -> Range {
        self.extent.between(name.span(), name.span())
    }

    /// `whole` throws away the error of `value`.
    fn discard(&mut self, value: &Expr, whole: &dyn Fn() -> Range) {
        let name = match value {
            Expr::Await(inner) => return self.discard(&inner.base, whole),
            Expr::Paren(inner) => return self.discard(&inner.expr, whole),
            Expr::Group(inner) => return self.discard(&inner.expr, whole),
            Expr::Reference(inner) => return self.discard(&inner.expr, whole),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => match block.stmts.last() {
                Some(Stmt::Expr(tail, None)) => return self.discard(tail, whole),
                _ => return,
            },
            Expr::MethodCall(call) if reads_error(call) => return,
            Expr::MethodCall(call)
                if [ADAPTERS, PASSERS, KEEPERS].iter().any(|all| is_among(&call.method, all)) =>
            {
                if call.method == "and_then" {
                    self.discard_results(call, whole);
                }
                return self.discard(&call.receiver, whole);
            }
            Expr::MethodCall(call) => &call.method,
            Expr::Call(call) if is_pinning(call) => return self.discard(&call.args[0], whole),
            Expr::Call(call) => return self.discard(&call.func, whole),
            Expr::Path(path) if let Some(last) = path.path.segments.last() => &last.ident,
            _ => return,
        };
        if let place @ Range { line: 1.., .. } = self.place(name) {
            self.by_name.insert(place.start(), whole());
        }
    }

    /// `whole` throws away the errors of the function or closure that `call` takes.
    fn discard_results(&mut self, call: &ExprMethodCall, whole: &dyn Fn() -> Range) {
        match call.args.first() {
            Some(Expr::Closure(closure)) => self.discard(&closure.body, whole),
            Some(function @ Expr::Path(_)) => self.discard(function, whole),
            _ => {}
        }
    }

    /// A variable that is never used, or only discarded, discards its value.
    fn end_of_scope(&mut self, local: &Local, name: &Ident) {
        let uses = self.scope.get_mut(&name.to_string()).and_then(Vec::pop);
        let (Some(uses), Some(init)) = (uses, &local.init) else { return };
        let extent = self.extent;
        let discarded = match uses[..] {
            [only] => self.by_name.remove(&only.start()),
            [] => Some(extent.of(&init.expr)),
            _ => None,
        };
        if let Some(whole) = discarded {
            self.discard(&init.expr, &|| whole);
        }
        let is_lazy = match &*init.expr {
            Expr::Closure(_) | Expr::Async(_) => true,
            Expr::MethodCall(call) if is_among(&call.method, LAZY) => true,
            _ => uses.len() == 1 && discarded.is_some(),
        };
        if is_lazy {
            self.postponed.push((extent.of(&init.expr), uses));
        }
    }

    fn note_use(&mut self, name: &str, at: Range) {
        let uses = self.scope.get_mut(name).and_then(|bindings| bindings.last_mut());
        uses.into_iter().for_each(|uses| uses.push(at));
    }
}

impl Visit<'_> for Discards<'_> {
    fn visit_item(&mut self, item: &Item) {
        // Of all items, only a `macro_rules!` can name a variable.
        if let Item::Macro(definition) = item {
            self.visit_macro(&definition.mac);
        }
    }

    fn visit_block(&mut self, block: &Block) {
        let (extent, mut bound) = (self.extent, Vec::new());
        for statement in &block.stmts {
            self.visit_stmt(statement);
            match statement {
                Stmt::Expr(value, Some(_)) => self.discard(value, &|| extent.of(value)),
                Stmt::Local(local @ Local { init: Some(init), pat, .. }) => {
                    if let Some(name) = binding(pat) {
                        self.scope.entry(name.to_string()).or_default().push(Vec::new());
                        bound.push((local, name));
                    } else if is_ignored(pat) || variant(pat).is_some_and(|(ok, _)| ok) {
                        self.discard(&init.expr, &|| extent.of(&init.expr));
                    }
                }
                _ => {}
            }
        }
        bound.into_iter().rev().for_each(|(local, name)| self.end_of_scope(local, name));
    }

    fn visit_macro(&mut self, call: &Macro) {
        let mut drops = false;
        for_each_token(call.tokens.clone(), &mut |token| {
            if let TokenTree::Ident(name) = token {
                drops |= is_among(name, DROPPERS) || is_among(name, FALLBACKS);
            }
        });
        let parse = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok();
        if let Some(arguments) = drops.then(parse).flatten() {
            return arguments.iter().for_each(|argument| self.visit_expr(argument));
        }
        let extent = self.extent;
        for_each_name(call.tokens.clone(), &mut |name, token| {
            self.note_use(name, extent.of(token))
        });
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let extent = self.extent;
        let whole = &|| extent.of(expression);
        match expression {
            Expr::Path(path) if let Some(name) = path.path.get_ident() => {
                self.note_use(&name.to_string(), self.place(name));
            }
            Expr::Lit(text) => {
                for_each_name(text.to_token_stream(), &mut |name, _| self.note_use(name, whole()));
            }
            Expr::MethodCall(call) if drops_error(call) => self.discard(&call.receiver, whole),
            Expr::MethodCall(call) if call.method == "flat_map" => {
                self.discard_results(call, whole)
            }
            Expr::MethodCall(call) if keeps_successes(call) => match &*call.receiver {
                Expr::MethodCall(map) if map.method == "map" => self.discard_results(map, whole),
                _ => {}
            },
            Expr::Assign(assign) if matches!(*assign.left, Expr::Infer(_)) => {
                self.discard(&assign.right, whole);
            }
            Expr::Call(call) if call.args.len() == 1 && ends_in(&call.func, |it| it == "drop") => {
                self.discard(&call.args[0], whole);
            }
            Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. }) => {
                let mut tests = vec![&**cond];
                while let Some(test) = tests.pop() {
                    match test {
                        Expr::Binary(chain) => tests.extend([&*chain.left, &*chain.right]),
                        Expr::Let(test) if ignore_errors([&*test.pat], expression) => {
                            self.discard(&test.expr, &|| extent.of(test));
                        }
                        _ => {}
                    }
                }
            }
            Expr::Match(choice)
                if ignore_errors(choice.arms.iter().map(|arm| &arm.pat), expression) =>
            {
                self.discard(&choice.expr, &|| extent.of(&choice.expr));
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

fn drops_error(call: &ExprMethodCall) -> bool {
    is_among(&call.method, DROPPERS) || is_among(&call.method, FALLBACKS) && takes_no_notice(call)
}

fn reads_error(call: &ExprMethodCall) -> bool {
    is_among(&call.method, &["map_err", "inspect_err"]) && !takes_no_notice(call)
}

/// Whether its first argument is a closure that ignores what it is given.
fn takes_no_notice(call: &ExprMethodCall) -> bool {
    matches!(call.args.first(), Some(Expr::Closure(closure))
        if closure.inputs.iter().all(|input| is_unread(input, closure)))
}

/// `filter_map(Result::ok)` or `filter_map(|result| result.ok())`.
fn keeps_successes(call: &ExprMethodCall) -> bool {
    is_among(&call.method, &["filter_map", "map_while", "find_map"])
        && match call.args.first() {
            Some(Expr::Closure(closure)) => matches!(&*closure.body, Expr::MethodCall(inner)
            if inner.method == "ok" && ends_in(&inner.receiver, |name| {
                closure.inputs.first().and_then(binding) == Some(name)
            })),
            other => other.is_some_and(|function| ends_in(function, |name| name == "ok")),
        }
}

/// Whether the patterns of `choice` tell `Ok` from `Err`, and none of them looks at the error.
fn ignore_errors<'a>(patterns: impl IntoIterator<Item = &'a Pat>, choice: &Expr) -> bool {
    let (mut patterns, mut is_result) = (Vec::from_iter(patterns), false);
    while let Some(pattern) = patterns.pop() {
        match (pattern, variant(pattern)) {
            (Pat::Or(either), _) => patterns.extend(&either.cases),
            (Pat::Guard(guarded), _) => patterns.push(&guarded.pat),
            (_, Some((ok, inner))) if ok || is_unread(inner, choice) => is_result = true,
            (_, None) if is_unread(pattern, choice) => {}
            _ => return false,
        }
    }
    is_result
}

/// A name that begins with `_` may still be used, for one in a log line under a `cfg`.
fn is_unread(pattern: &Pat, around: &impl ToTokens) -> bool {
    let is_used = |own: &Ident| {
        let mut mentions = 0;
        for_each_name(around.to_token_stream(), &mut |name, _| mentions += u32::from(own == name));
        mentions > 1
    };
    is_ignored(pattern) && !binding(pattern).is_some_and(is_used)
}

fn binding(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Type(typed) => binding(&typed.pat),
        Pat::Ident(binding) => Some(&binding.ident),
        _ => None,
    }
}

/// Visits each identifier, and each name that a format string could capture.
fn for_each_name(tokens: TokenStream, visit: &mut impl FnMut(&str, &TokenTree)) {
    for_each_token(tokens, &mut |token| match token {
        TokenTree::Ident(name) => visit(&name.to_string(), token),
        TokenTree::Literal(text) => {
            for field in text.to_string().split('{').skip(1) {
                visit(field.split(['}', ':']).next().unwrap_or(field), token);
            }
        }
        _ => {}
    });
}
