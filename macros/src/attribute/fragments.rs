//! Keeps the meaning of `macro_rules!` fragments.
//!
//! A fragment comes in invisible brackets, which rustc ignores when a macro hands them back:
//! `$sum * x` would become `a + b * x`.

use std::mem;

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Macro};

/// Parses an item in which a `$statement` may lack the `;` that it needs without its brackets.
pub fn parse(tokens: TokenStream) -> syn::Result<Item> {
    match syn::parse2(tokens.clone()) {
        Ok(Item::Verbatim(_)) | Err(_) => syn::parse2(end_statements(tokens)),
        item => item,
    }
}

fn end_statements(tokens: TokenStream) -> TokenStream {
    let mut ended = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = token else {
            ended.extend([token]);
            continue;
        };
        let inner: Vec<_> = end_statements(group.stream()).into_iter().collect();
        let is_let = matches!(inner.first(), Some(TokenTree::Ident(word)) if word == "let");
        if group.delimiter() == Delimiter::None && is_let {
            let has_end = is_mark(inner.last(), ";") || is_mark(tokens.peek(), ";");
            ended.extend(
                inner.into_iter().chain((!has_end).then(|| Punct::new(';', Spacing::Alone).into())),
            );
        } else {
            ended.extend([regroup(&group, group.delimiter(), inner.into_iter().collect())]);
        }
    }
    ended
}

pub fn protect(item: &mut Item) {
    Protector.visit_item_mut(item);
}

pub fn protect_expression(expression: &mut Expr) {
    Protector.visit_expr_mut(expression);
}

struct Protector;

impl VisitMut for Protector {
    /// Without the brackets, syn prints the parentheses that are needed.
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        while let Expr::Group(group) = expression
            && group.attrs.is_empty()
        {
            *expression = mem::replace(&mut group.expr, Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expression);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if let Some(tokens) = parenthesise(call.tokens.clone()) {
            call.tokens = tokens;
        }
    }
}

/// Makes the brackets of an operation visible where an operator stands beside them.
/// `None` if there are no such brackets.
fn parenthesise(tokens: TokenStream) -> Option<TokenStream> {
    let (mut tokens, mut changed): (Vec<_>, _) = (tokens.into_iter().collect(), false);
    for index in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[index] else { continue };
        let (before, after) =
            (index.checked_sub(1).map(|index| &tokens[index]), tokens.get(index + 1));
        let binds = is_mark(before, "+-*/%^&|!<.")
            || is_mark(after, "+-*/%^&|<>.?")
            || matches!(after, Some(TokenTree::Ident(word)) if word == "as")
            || matches!(after, Some(TokenTree::Group(next)) if next.delimiter() != Delimiter::Brace)
            || [before, after].into_iter().any(is_in_comparison);
        let is_exposed =
            group.delimiter() == Delimiter::None && binds && is_operation(group.stream());
        let inner = parenthesise(group.stream());
        if is_exposed || inner.is_some() {
            let delimiter = if is_exposed { Delimiter::Parenthesis } else { group.delimiter() };
            (tokens[index], changed) =
                (regroup(group, delimiter, inner.unwrap_or(group.stream())), true);
        }
    }
    changed.then(|| tokens.into_iter().collect())
}

/// Part of `==`, `!=`, `>`, `>>` or `>=`. An assignment or an arrow needs no parentheses, but allows them.
fn is_in_comparison(token: Option<&TokenTree>) -> bool {
    is_mark(token, "=>!")
}

fn is_operation(tokens: TokenStream) -> bool {
    let is_type = || {
        syn::parse2::<syn::Type>(tokens.clone())
            .is_ok_and(|ty| !matches!(ty, syn::Type::TraitObject(_)))
    };
    let is_operation = matches!(
        syn::parse2(tokens.clone()),
        Ok(Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Unary(_)
            | Expr::Range(_)
            | Expr::Closure(_)
            | Expr::Assign(_))
    );
    is_operation && !is_type()
}

fn is_mark(token: Option<&TokenTree>, marks: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(mark)) if marks.contains(mark.as_char()))
}

pub fn regroup(original: &Group, delimiter: Delimiter, content: TokenStream) -> TokenTree {
    let mut group = Group::new(delimiter, content);
    group.set_span(original.span());
    group.into()
}
