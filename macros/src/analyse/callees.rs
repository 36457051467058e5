//! The calls that a function makes, and what it does with the error of each.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprCall, ExprMethodCall, Ident, Item, Local, Macro, Pat};

use super::discards::Discards;
use crate::position::Extent;
use crate::table::{Callee, Fate, Range, Style};

/// Methods that give an `Err` exactly when their receiver is one, and may change the error.
pub(super) const ADAPTERS: &[&str] = &[
    "map_err",
    "context",
    "with_context",
    "wrap_err",
    "wrap_err_with",
    "change_context",
    "change_context_lazy",
    "attach",
    "attach_with",
    "err_into",
    "into_diagnostic",
];
/// The same, and they leave the error alone.
pub(super) const PASSERS: &[&str] =
    &["map", "inspect", "inspect_err", "copied", "cloned", "instrument", "in_current_span"];
/// Methods that drop the error unread.
const DISCARDERS: &[&str] =
    &["ok", "is_ok", "is_err", "is_ok_and", "unwrap_or", "unwrap_or_default", "map_or", "or"];
/// Methods whose first argument receives the error.
const HANDLERS: &[&str] = &["unwrap_or_else", "or_else", "map_or_else", "map_err", "inspect_err"];

pub fn callees(block: &Block, extent: &Extent) -> Vec<Callee> {
    let discards = &Discards::of(block, extent);
    let mut finder = Finder { extent, discards, callees: Vec::new(), deferred: 0 };
    finder.visit_block(block);
    discards.postpone(&mut finder.callees);
    finder.callees
}

/// The call whose `Err` is the `Err` of `operand`, if `operand` is such a call.
pub fn returned(operand: &Expr, range: Range) -> Option<Callee> {
    let (call, adapted) = peel(operand);
    Some(Callee { range, fate: Fate::Returned, adapted, ..describe(call)?.1 })
}

/// Strips what passes an `Err` on, and tells whether that may have changed the error.
fn peel(mut expression: &Expr) -> (&Expr, bool) {
    let mut adapted = false;
    loop {
        expression = match expression {
            Expr::Await(inner) => &inner.base,
            Expr::Paren(inner) => &inner.expr,
            Expr::Group(inner) => &inner.expr,
            Expr::MethodCall(call) if is_among(&call.method, PASSERS) => &call.receiver,
            Expr::MethodCall(call) if is_among(&call.method, ADAPTERS) => {
                adapted = true;
                &call.receiver
            }
            Expr::Call(call) if is_pinning(call) => &call.args[0],
            _ => return (expression, adapted),
        }
    }
}

fn describe(call: &Expr) -> Option<(&Ident, Callee)> {
    let (name, style, arguments) = match call {
        Expr::MethodCall(call) => (&call.method, Style::Method, call.args.len() + 1),
        Expr::Call(call) if !is_constructor(&call.func) => {
            let Expr::Path(path) = ungroup(&call.func) else { return None };
            let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
            let name = names.next()?;
            let is_associated = path.qself.is_some() || names.next().is_some_and(is_capitalised);
            (name, if is_associated { Style::Associated } else { Style::Free }, call.args.len())
        }
        _ => return None,
    };
    let (text, arguments) = (name.unraw().to_string(), arguments as u32);
    Some((name, Callee { name: text, style, arguments, ..Callee::default() }))
}

struct Finder<'a> {
    extent: &'a Extent,
    discards: &'a Discards<'a>,
    callees: Vec<Callee>,
    deferred: u32,
}

impl Finder<'_> {
    /// Notes the call in `operand`, whose fate `whole` decides, and looks inside it.
    fn operand(&mut self, operand: &Expr, whole: &Expr, fate: Fate) {
        let (call, adapted) = peel(operand);
        let Some((name, callee)) = describe(call) else { return self.visit_expr(operand) };
        let (fate, range) =
            (if self.deferred > 0 { Fate::Deferred } else { fate }, self.extent.of(whole));
        let discard = self.discards.of_call(name);
        self.callees.push(Callee { range, fate, adapted, discard, ..callee });
        self.inside(operand, call);
    }

    /// Visits the receiver and arguments of `call`, and those of the adapters around it.
    fn inside(&mut self, around: &Expr, call: &Expr) {
        let is_call = std::ptr::eq(around, call);
        let mut next = |inner: &Expr| match is_call {
            true => self.visit_expr(inner),
            false => self.inside(inner, call),
        };
        let arguments = match around {
            Expr::Await(inner) => return next(&inner.base),
            Expr::Paren(inner) => return next(&inner.expr),
            Expr::Group(inner) => return next(&inner.expr),
            Expr::Call(pinning) if !is_call => return next(&pinning.args[0]),
            Expr::Call(call) => &call.args,
            Expr::MethodCall(call) if is_call && fate_by_method(call) == Some(Fate::Unwrapped) => {
                self.operand(&call.receiver, around, Fate::Unwrapped);
                &call.args
            }
            Expr::MethodCall(call) => {
                next(&call.receiver);
                &call.args
            }
            _ => return,
        };
        for argument in arguments {
            // `module::name` can only be a function. A bare name is nearly always a variable.
            match argument {
                Expr::Path(syn::ExprPath { path, .. }) if let Some(last) = path.segments.last() => {
                    if path.segments.len() > 1 || self.discards.of_call(&last.ident).is_some() {
                        self.mention(&last.ident);
                    }
                }
                _ => self.visit_expr(argument),
            }
        }
    }

    fn mention(&mut self, name: &Ident) {
        if !is_capitalised(name) {
            let (range, discard) = (self.extent.of(name), self.discards.of_call(name));
            let (name, style) = (name.unraw().to_string(), Style::Mentioned);
            self.callees.push(Callee { name, range, style, discard, ..Callee::default() });
        }
    }

    fn mentions_in(&mut self, tokens: TokenStream) {
        let mut previous = None;
        for token in tokens {
            if let TokenTree::Group(group) = &token {
                if let (Some(TokenTree::Ident(name)), Delimiter::Parenthesis) =
                    (&previous, group.delimiter())
                {
                    self.mention(name);
                }
                self.mentions_in(group.stream());
            }
            previous = Some(token);
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_macro(&mut self, call: &Macro) {
        self.mentions_in(call.tokens.clone());
    }

    fn visit_local(&mut self, local: &Local) {
        let Some(init) = &local.init else { return };
        let discards = is_ignored(&local.pat) || variant(&local.pat).is_some_and(|(ok, _)| ok);
        self.operand(
            &init.expr,
            &init.expr,
            if discards { Fate::Discarded } else { Fate::Unknown },
        );
        init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_expr(&mut self, expression: &Expr) {
        if let Expr::MethodCall(call) = expression
            && let Some(fate) = fate_by_method(call)
        {
            self.operand(&call.receiver, expression, fate);
            return call.args.iter().for_each(|argument| self.visit_expr(argument));
        }
        match expression {
            Expr::Closure(_) | Expr::Async(_) => {
                self.deferred += 1;
                visit::visit_expr(self, expression);
                self.deferred -= 1;
            }
            Expr::Assign(assign) if matches!(*assign.left, Expr::Infer(_)) => {
                self.operand(&assign.right, expression, Fate::Discarded);
            }
            Expr::Call(call)
                if call.args.len() == 1 && ends_in(&call.func, |name| name == "drop") =>
            {
                self.operand(&call.args[0], expression, Fate::Discarded);
            }
            Expr::If(choice) if let Expr::Let(test) = &*choice.cond => {
                let reports = mentions_report(|finder| finder.visit_block(&choice.then_branch));
                self.operand(&test.expr, &test.expr, fate_by_patterns([(&*test.pat, reports)]));
                self.visit_block(&choice.then_branch);
                choice.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::Let(test) => {
                self.operand(&test.expr, &test.expr, fate_by_patterns([(&*test.pat, false)]));
            }
            Expr::Match(choice) => {
                let arms = choice.arms.iter().map(|arm| {
                    let is_error = variant(&arm.pat).is_some_and(|(ok, _)| !ok);
                    (&arm.pat, is_error && mentions_report(|finder| finder.visit_expr(&arm.body)))
                });
                self.operand(&choice.expr, &choice.expr, fate_by_patterns(arms));
                choice.arms.iter().for_each(|arm| self.visit_arm(arm));
            }
            _ if describe(peel(expression).0).is_some() => {
                self.operand(expression, expression, Fate::Unknown);
            }
            _ => visit::visit_expr(self, expression),
        }
    }
}

fn fate_by_method(call: &ExprMethodCall) -> Option<Fate> {
    if is_among(&call.method, &["unwrap", "expect"]) {
        return Some(Fate::Unwrapped);
    }
    if is_among(&call.method, DISCARDERS) {
        return Some(Fate::Discarded);
    }
    let handler = call.args.first().filter(|_| is_among(&call.method, HANDLERS))?;
    if mentions_report(|finder| finder.visit_expr(handler)) {
        return Some(Fate::Reported);
    }
    let ignores =
        matches!(handler, Expr::Closure(closure) if closure.inputs.iter().all(is_ignored));
    (ignores && call.method.to_string().ends_with("or_else")).then_some(Fate::Discarded)
}

/// Each pattern comes with whether its branch calls `report`.
fn fate_by_patterns<'a>(patterns: impl IntoIterator<Item = (&'a Pat, bool)>) -> Fate {
    let mut fate = Fate::Unknown;
    for (pattern, reports) in patterns {
        match variant(pattern) {
            Some((false, _)) if reports => return Fate::Reported,
            Some((false, error)) if !is_ignored(error) => return Fate::Unknown,
            Some(_) => fate = Fate::Discarded,
            None if !is_ignored(pattern) => return Fate::Unknown,
            None => {}
        }
    }
    fate
}

/// For `Ok(inner)` and `Err(inner)`: whether it is `Ok`, and the inner pattern.
pub fn variant(pattern: &Pat) -> Option<(bool, &Pat)> {
    match pattern {
        Pat::Guard(guarded) => variant(&guarded.pat),
        Pat::TupleStruct(tuple) => {
            let name = &tuple.path.segments.last()?.ident;
            (name == "Ok" || name == "Err").then_some((name == "Ok", tuple.elems.first()?))
        }
        _ => None,
    }
}

pub(super) fn is_ignored(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Type(typed) => is_ignored(&typed.pat),
        Pat::Ident(binding) => binding.ident.to_string().starts_with('_'),
        _ => false,
    }
}

struct ReportFinder(bool);

fn mentions_report(visit: impl FnOnce(&mut ReportFinder)) -> bool {
    let mut finder = ReportFinder(false);
    visit(&mut finder);
    finder.0
}

impl Visit<'_> for ReportFinder {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0 |= path.segments.last().is_some_and(|last| last.ident == "report");
    }
}

/// `report(error)` or `report(&error)`, which may be ours.
pub fn is_report(expression: &Expr) -> bool {
    let Expr::Call(call) = expression else { return false };
    let is_variable = |argument: &Expr| match argument {
        Expr::Reference(borrow) => matches!(*borrow.expr, Expr::Path(_)),
        other => matches!(other, Expr::Path(_)),
    };
    call.attrs.is_empty()
        && call.args.len() == 1
        && is_variable(&call.args[0])
        && ends_in(&call.func, |name| name == "report")
}

pub fn is_constructor(function: &Expr) -> bool {
    ends_in(function, is_capitalised)
}

pub(super) fn is_pinning(call: &ExprCall) -> bool {
    let Expr::Path(path) = &*call.func else { return false };
    let names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    call.args.len() == 1 && names.take(2).eq(["pin", "Box"].iter())
}

pub fn ends_in(function: &Expr, test: impl Fn(&Ident) -> bool) -> bool {
    let Expr::Path(path) = ungroup(function) else { return false };
    path.path.segments.last().is_some_and(|last| test(&last.ident))
}

fn ungroup(expression: &Expr) -> &Expr {
    if let Expr::Group(group) = expression { ungroup(&group.expr) } else { expression }
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

pub(super) fn is_among(name: &Ident, names: &[&str]) -> bool {
    names.contains(&name.to_string().as_str())
}
