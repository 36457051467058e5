//! Finds the call in `println!("{}", call()?)`, whose `?` stays as it was written.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Macro, Stmt, Token};

use super::callees::{self, ends_in, is_among};
use super::survey::{PLAIN_MACROS, for_each_token};
use crate::table::{Callee, Range};

/// The call that failed if an `Err` leaves `statement` by no exit that we rewrote.
///
/// `returned` is the value that the statement gives the function, if any.
pub fn callee(statement: &Stmt, returned: Option<&Expr>, range: Range) -> Option<Callee> {
    let is_ok = |value: &Expr| matches!(value, Expr::Call(call) if ends_in(&call.func, |name| name == "Ok"));
    if !returned.is_none_or(is_ok) {
        return None;
    }
    let mut exits = Exits::default();
    exits.visit_stmt(statement);
    let [operand] = &exits.operands[..] else { return None };
    let callee = callees::returned(operand, range).filter(|_| !exits.may_be_others)?;
    let mut namesakes = 0;
    for_each_token(statement.to_token_stream(), &mut |token| {
        namesakes += u32::from(matches!(token, TokenTree::Ident(word) if *word == callee.name));
    });
    // std's own `?` may convert the error without telling us.
    (namesakes == 1).then_some(Callee { adapted: true, ..callee })
}

#[derive(Default)]
struct Exits {
    /// Of each `?` inside a macro.
    operands: Vec<Expr>,
    may_be_others: bool,
    is_in_macro: bool,
}

impl Visit<'_> for Exits {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Try(attempt) if self.is_in_macro => self.operands.push((*attempt.expr).clone()),
            Expr::Return(_) => self.may_be_others = true,
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let name = call.path.segments.last().filter(|last| is_among(&last.ident, PLAIN_MACROS));
        let parse = Punctuated::<Expr, Token![,]>::parse_terminated;
        let Some(arguments) = name.and_then(|_| call.parse_body_with(parse).ok()) else {
            self.may_be_others = true;
            return;
        };
        let outer = std::mem::replace(&mut self.is_in_macro, true);
        arguments.iter().for_each(|argument| self.visit_expr(argument));
        self.is_in_macro = outer;
    }
}
