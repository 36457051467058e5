//! What the spelling of a condition tells of how it uses its variables.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Ident, UnOp};

use crate::analyse::callees::is_capitalised;
use crate::analyse::survey::for_each_token;

/// Methods that take `&self`, or a `Copy` value, in std and by convention.
const READERS: &str = "abs abs_diff as_bytes as_slice as_str bytes capacity chars contains \
    contains_key ends_with exists first is_ascii is_empty is_err is_finite is_multiple_of is_nan \
    is_negative is_none is_ok is_positive is_power_of_two is_some iter keys len starts_with \
    to_lowercase to_uppercase trim values windows";
/// Methods that make an iterator, which is not worth showing.
const ITERATORS: &str = "bytes chain char_indices chars chunks cloned copied drain enumerate \
    filter filter_map flat_map flatten into_iter iter iter_mut keys lines map rev skip \
    skip_while split split_whitespace step_by take_while values windows zip";
/// Methods whose argument is a function.
const VISITORS: &str = "all and_then any filter filter_map find flat_map is_err_and is_none_or \
    is_ok_and is_some_and map position";

pub fn is_reader(method: &Ident) -> bool {
    is_among(method, READERS)
}

pub fn makes_iterator(method: &Ident) -> bool {
    is_among(method, ITERATORS)
}

pub fn takes_function(method: &Ident) -> bool {
    is_among(method, VISITORS)
}

fn is_among(method: &Ident, names: &str) -> bool {
    names.split(' ').any(|name| method == name)
}

pub fn is_comparison(operator: BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub fn is_lazy(operator: BinOp) -> bool {
    matches!(operator, BinOp::And(_) | BinOp::Or(_))
}

pub fn unparenthesised(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => unparenthesised(&inner.expr),
        _ => expression,
    }
}

/// Its name, if it is one lower-case word.
pub fn variable(expression: &Expr) -> Option<String> {
    let Expr::Path(path) = unparenthesised(expression) else { return None };
    let name =
        path.path.get_ident().filter(|name| path.qself.is_none() && !is_capitalised(name))?;
    Some(name.unraw().to_string())
}

pub fn is_old(expression: &Expr) -> bool {
    matches!(expression, Expr::Call(call) if variable(&call.func).is_some_and(|name| name == "old"))
}

/// The variable that a place is a part of.
pub fn root(expression: &Expr) -> Option<String> {
    match unparenthesised(expression) {
        Expr::Field(field) => root(&field.base),
        Expr::Index(index) => root(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        other => variable(other),
    }
}

/// Whether it is a variable, or a field of one.
pub fn is_field_path(expression: &Expr) -> bool {
    match unparenthesised(expression) {
        Expr::Field(field) => is_field_path(&field.base),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => is_field_path(&unary.expr),
        other => variable(other).is_some(),
    }
}

/// Every word in it that could be a variable.
pub fn words(node: &impl ToTokens) -> Vec<String> {
    let mut words = Vec::new();
    for_each_token(node.to_token_stream(), &mut |token| {
        if let TokenTree::Ident(word) = token {
            words.push(word.unraw().to_string());
        }
    });
    words
}

/// Whether its value can borrow from a temporary that it makes.
pub fn makes_temporaries(expression: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, inner: &Expr) {
            self.0 |= match inner {
                Expr::Path(_) => variable(inner).is_none(),
                Expr::Lit(_) | Expr::Field(_) | Expr::Index(_) | Expr::Reference(_) => false,
                Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)),
                _ => !matches!(inner, Expr::Paren(_)),
            };
            visit::visit_expr(self, inner);
        }
    }
    let mut finder = Finder(false);
    match expression {
        Expr::Call(call) => call.args.iter().for_each(|argument| finder.visit_expr(argument)),
        Expr::Macro(_) | Expr::Block(_) | Expr::Unsafe(_) => return true,
        _ => visit::visit_expr(&mut finder, expression),
    }
    finder.0
}

/// Whether evaluating it could change the variable `name`.
pub fn may_change(expression: &Expr, name: &str) -> bool {
    struct Finder<'a>(&'a str, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, inner: &Expr) {
            let is_own = |place| root(place).is_some_and(|root| root == self.0);
            self.1 |= match inner {
                Expr::Reference(reference) => {
                    reference.mutability.is_some() && is_own(&reference.expr)
                }
                Expr::MethodCall(call) => !is_reader(&call.method) && is_own(&call.receiver),
                // It may be a `&mut`, which the call borrows again.
                Expr::Call(call) => call.args.iter().any(|it| variable(it).is_some() && is_own(it)),
                Expr::Block(_)
                | Expr::If(_)
                | Expr::Match(_)
                | Expr::Closure(_)
                | Expr::Unsafe(_) => words(inner).iter().any(|word| word == self.0),
                _ => false,
            };
            visit::visit_expr(self, inner);
        }
    }
    let mut finder = Finder(name, false);
    finder.visit_expr(expression);
    finder.1
}
