//! The first and last tokens of an expression, found without printing it.

use proc_macro2::Span;
use syn::{Expr, Member, Path, UnOp};

use crate::position::ends;

pub fn first(mut expr: &Expr) -> Span {
    loop {
        expr = match expr {
            Expr::Assign(e) => &e.left,
            Expr::Await(e) => &e.base,
            Expr::Binary(e) => &e.left,
            Expr::Call(e) => &e.func,
            Expr::Cast(e) => &e.expr,
            Expr::Field(e) => &e.base,
            Expr::Group(e) => &e.expr,
            Expr::Index(e) => &e.expr,
            Expr::MethodCall(e) => &e.receiver,
            Expr::Range(syn::ExprRange { start: Some(start), .. }) => start,
            Expr::Try(e) => &e.expr,
            _ => return own_first(expr),
        };
    }
}

fn own_first(expr: &Expr) -> Span {
    let labelled = |label: &Option<syn::Label>, keyword| {
        label.as_ref().map_or(keyword, |label| label.name.apostrophe)
    };
    match expr {
        Expr::Array(e) => e.bracket_token.span.open(),
        Expr::Async(e) => e.async_token.span,
        Expr::Block(e) => labelled(&e.label, e.block.brace_token.span.open()),
        Expr::Break(e) => e.break_token.span,
        Expr::Closure(e) => {
            let keyword = e.asyncness.map(|word| word.span).or(e.capture.map(|word| word.span));
            keyword.unwrap_or(e.inputs_begin.span)
        }
        Expr::ForLoop(e) => labelled(&e.label, e.for_token.span),
        Expr::If(e) => e.if_token.span,
        Expr::Let(e) => e.let_token.span,
        Expr::Lit(e) => e.lit.span(),
        Expr::Loop(e) => labelled(&e.label, e.loop_token.span),
        Expr::Macro(e) => path_start(&e.mac.path),
        Expr::Match(e) => e.match_token.span,
        Expr::Paren(e) => e.paren_token.span.open(),
        Expr::Path(e) if e.qself.is_none() => path_start(&e.path),
        Expr::Reference(e) => e.and_token.span,
        Expr::Repeat(e) => e.bracket_token.span.open(),
        Expr::Return(e) => e.return_token.span,
        Expr::Struct(e) if e.qself.is_none() => path_start(&e.path),
        Expr::Tuple(e) => e.paren_token.span.open(),
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(star), .. }) => star.span,
        Expr::Unary(e) => ends(&e.op).0,
        Expr::Unsafe(e) => e.unsafe_token.span,
        Expr::While(e) => labelled(&e.label, e.while_token.span),
        _ => ends(expr).0,
    }
}

pub fn path_start(path: &Path) -> Span {
    match (&path.leading_colon, path.segments.first()) {
        (Some(colons), _) => colons.spans[0],
        (None, segment) => segment.map_or_else(Span::call_site, |segment| segment.ident.span()),
    }
}

pub fn last(mut expr: &Expr) -> Span {
    loop {
        expr = match expr {
            Expr::Assign(e) => &e.right,
            Expr::Binary(e) => &e.right,
            Expr::Break(syn::ExprBreak { expr: Some(value), .. })
            | Expr::If(syn::ExprIf { else_branch: Some((_, value)), .. })
            | Expr::Range(syn::ExprRange { end: Some(value), .. })
            | Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => value,
            Expr::Closure(e) => &e.body,
            Expr::Group(e) => &e.expr,
            Expr::Let(e) => &e.expr,
            Expr::RawAddr(e) => &e.expr,
            Expr::Reference(e) => &e.expr,
            Expr::Unary(e) => &e.expr,
            _ => return own_last(expr),
        };
    }
}

fn own_last(expr: &Expr) -> Span {
    match expr {
        Expr::Array(e) => e.bracket_token.span.close(),
        Expr::Async(syn::ExprAsync { block, .. })
        | Expr::Block(syn::ExprBlock { block, .. })
        | Expr::ForLoop(syn::ExprForLoop { body: block, .. })
        | Expr::If(syn::ExprIf { then_branch: block, .. })
        | Expr::Loop(syn::ExprLoop { body: block, .. })
        | Expr::Unsafe(syn::ExprUnsafe { block, .. })
        | Expr::While(syn::ExprWhile { body: block, .. }) => block.brace_token.span.close(),
        Expr::Await(e) => e.await_token.span,
        Expr::Call(e) => e.paren_token.span.close(),
        Expr::Cast(e) => ends(&e.ty).1,
        Expr::Field(e) => match &e.member {
            Member::Named(name) => name.span(),
            Member::Unnamed(index) => index.span,
        },
        Expr::Index(e) => e.bracket_token.span.close(),
        Expr::Lit(e) => e.lit.span(),
        Expr::Macro(e) => e.mac.delimiter.span().close(),
        Expr::Match(e) => e.brace_token.span.close(),
        Expr::MethodCall(e) => e.paren_token.span.close(),
        Expr::Paren(e) => e.paren_token.span.close(),
        Expr::Path(e) => match e.path.segments.last() {
            Some(segment) if segment.arguments.is_none() => segment.ident.span(),
            _ => ends(&e.path).1,
        },
        Expr::Range(e) => ends(&e.limits).1,
        Expr::Repeat(e) => e.bracket_token.span.close(),
        Expr::Struct(e) => e.brace_token.span.close(),
        Expr::Try(e) => e.question_token.span,
        Expr::Tuple(e) => e.paren_token.span.close(),
        _ => ends(expr).1,
    }
}
