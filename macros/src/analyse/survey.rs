//! What a stretch of code holds that bears on how it can be instrumented.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Macro};

/// The macros of std that neither return nor await by themselves.
pub(super) const PLAIN_MACROS: &[&str] = &[
    "addr_of",
    "addr_of_mut",
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "column",
    "concat",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "env",
    "eprint",
    "eprintln",
    "file",
    "format",
    "format_args",
    "include_bytes",
    "include_str",
    "line",
    "matches",
    "module_path",
    "offset_of",
    "option_env",
    "panic",
    "pin",
    "print",
    "println",
    "stringify",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// Closures and async blocks count for `calls` and `is_unsafe` alone: their exits are their own.
#[derive(Default)]
pub struct Survey {
    /// It calls a function, a method or a macro, or awaits or iterates.
    pub calls: bool,
    pub is_unsafe: bool,
    /// It makes notes, which need a slot to belong to.
    pub has_notes: bool,
    /// It calls something named `report`.
    pub reports: bool,
    /// It writes `Ok(…)` or `Err(…)`, so its return type may well be an alias of `Result`.
    pub makes_result: bool,
    /// A macro could return from the function.
    pub may_hide_exit: bool,
    /// A macro could await.
    pub may_hide_await: bool,
    /// It can fail or suspend, or otherwise does too much to be vectorised.
    pub is_eventful: bool,
    deferred: u32,
}

impl Survey {
    pub fn of(block: &Block) -> Self {
        let mut survey = Self::default();
        survey.visit_block(block);
        survey
    }
}

impl Visit<'_> for Survey {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_expr(&mut self, expression: &Expr) {
        let defers = matches!(expression, Expr::Closure(_) | Expr::Async(_));
        match expression {
            Expr::Call(call) if super::callees::is_constructor(&call.func) => {
                let is_result =
                    super::callees::ends_in(&call.func, |name| name == "Ok" || name == "Err");
                self.makes_result |= is_result && self.deferred == 0;
            }
            Expr::Call(_) => {
                self.calls = true;
                self.reports |= super::callees::is_report(expression);
                self.is_eventful |= self.reports;
            }
            Expr::MethodCall(_) | Expr::ForLoop(_) => self.calls = true,
            Expr::Await(_) => (self.calls, self.is_eventful) = (true, true),
            Expr::Try(_) | Expr::Match(_) => self.is_eventful |= has_fallible_call(expression),
            Expr::Let(_) => self.is_eventful |= has_fallible_call(expression),
            Expr::Unsafe(_) => self.is_unsafe = true,
            _ => {}
        }
        self.deferred += u32::from(defers);
        visit::visit_expr(self, expression);
        self.deferred -= u32::from(defers);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let check = crate::guard::known_check(call);
        let is_plain = PLAIN_MACROS.contains(&name.as_str()) || check.is_some();
        let returns = check.as_ref().is_some_and(|check| check.otherwise.is_some());
        let (mut exits, mut awaits) = (!is_plain || returns, !is_plain);
        for_each_token(call.tokens.clone(), &mut |token| match token {
            TokenTree::Punct(mark) => exits |= mark.as_char() == '?',
            TokenTree::Ident(word) => {
                exits |= word == "return";
                awaits |= word == "await";
                self.is_unsafe |= word == "unsafe";
            }
            _ => {}
        });
        self.calls = true;
        self.has_notes |= name == "note" || name == "section";
        self.is_eventful |= !name.starts_with("debug_assert");
        self.may_hide_exit |= exits && self.deferred == 0;
        self.may_hide_await |= awaits && self.deferred == 0;
    }
}

/// A `?`, or a `match` or `if let` that names `Err` or `Ok`.
fn has_fallible_call(expression: &Expr) -> bool {
    let is_result = |pattern| super::callees::variant(pattern).is_some();
    match expression {
        Expr::Match(choice) => choice.arms.iter().any(|arm| is_result(&arm.pat)),
        Expr::Let(test) => is_result(&test.pat),
        _ => true,
    }
}

/// Visits every token, groups and their content included.
pub fn for_each_token(tokens: TokenStream, visit: &mut impl FnMut(&TokenTree)) {
    for token in tokens {
        visit(&token);
        if let TokenTree::Group(group) = token {
            for_each_token(group.stream(), visit);
        }
    }
}
