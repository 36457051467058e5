//! Finds the user's body inside what another attribute has already wrapped around it.

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Item, Local, Pat, Signature, Stmt, Type, parse_quote};

use super::types;

/// The code that the user wrote for a function.
pub struct OwnBody {
    pub block: Block,
    pub returns: Type,
    pub is_async: bool,
    /// It stood inside another attribute's code, which has bound the parameters already.
    pub is_nested: bool,
    /// What `async_trait` calls `self`.
    pub receiver: Option<Ident>,
}

/// Replaces the user's body with what `rewrite` makes of it.
pub fn with_own_body(
    signature: &mut Signature,
    block: &mut Block,
    rewrite: impl FnOnce(&mut Signature, OwnBody) -> Block,
) {
    let mut rewrite = Some(rewrite);
    let mut apply = |signature: &mut Signature, block: &mut Block, mut own: OwnBody| {
        std::mem::swap(&mut own.block, block);
        *block = rewrite.take().expect("a function has one body")(signature, own);
    };
    let plain = |is_async, is_nested, signature: &Signature| OwnBody {
        block: parse_quote!({}),
        returns: types::returned(&signature.output),
        is_async,
        is_nested,
        receiver: None,
    };
    if signature.generics.lifetimes().any(|parameter| parameter.lifetime.ident == "async_trait")
        && let Some((inner, returns, receiver)) = boxed_future(block)
    {
        let own = OwnBody { returns, receiver, ..plain(true, true, signature) };
        return apply(signature, inner, own);
    }
    let is_async = signature.asyncness.is_some();
    let mut found = false;
    if let Some(wrapper) = wrapper(signature, block) {
        let visit = &mut |inner: &mut Block, in_async| {
            if !std::mem::replace(&mut found, true) {
                apply(signature, inner, plain(in_async, true, signature));
            }
        };
        visit_mut::visit_block_mut(&mut Search { wrapper, in_async: is_async, visit }, block);
    }
    if !found {
        apply(signature, block, plain(is_async, false, signature));
    }
}

/// `async_trait` writes `Box::pin(async move { …; let __ret: T = { body }; __ret })`.
fn boxed_future(block: &mut Block) -> Option<(&mut Block, Type, Option<Ident>)> {
    let Stmt::Expr(Expr::Call(pinning), None) = block.stmts.last_mut()? else { return None };
    let Expr::Async(future) = pinning.args.first_mut()? else { return None };
    let mut locals = future.block.stmts.iter_mut().filter_map(|statement| match statement {
        Stmt::Local(local) => Some(local),
        _ => None,
    });
    let Local { pat, init, .. } = locals.next_back()?;
    let receiver = locals.find_map(|local| match &local.pat {
        Pat::Ident(binding) if binding.ident == "__self" => Some(binding.ident.clone()),
        _ => None,
    });
    let Expr::Block(body) = &mut *init.as_mut()?.expr else { return None };
    let returns = if let Pat::Type(typed) = pat { (*typed.ty).clone() } else { parse_quote!(()) };
    Some((&mut body.block, returns, receiver))
}

/// Only these are known to keep the parameters and the return type.
#[derive(Clone, Copy)]
enum Wrapper {
    Tracing,
    /// It runs an async `main` or test to its end, and keeps the span of the user's braces.
    Runtime(Span),
}

fn wrapper(signature: &Signature, block: &Block) -> Option<Wrapper> {
    let opens_span = |block: &Block| declares(block, "__tracing_attr_span");
    let is_tracing = opens_span(block)
        || block.stmts.iter().take(2).any(
            |each| matches!(each, Stmt::Expr(Expr::Block(inner), None) if opens_span(&inner.block)),
        );
    let runs_future =
        signature.inputs.is_empty() && signature.asyncness.is_none() && declares(block, "body");
    let runtime = runs_future.then(|| Wrapper::Runtime(block.brace_token.span.join()));
    is_tracing.then_some(Wrapper::Tracing).or(runtime)
}

fn declares(block: &Block, name: &str) -> bool {
    block.stmts.iter().take(2).any(|statement| {
        let Stmt::Local(Local { pat, .. }) = statement else { return false };
        let pattern = if let Pat::Type(typed) = pat { &*typed.pat } else { pat };
        matches!(pattern, Pat::Ident(binding) if binding.ident == name)
    })
}

struct Search<'a> {
    wrapper: Wrapper,
    in_async: bool,
    visit: &'a mut dyn FnMut(&mut Block, bool),
}

impl VisitMut for Search<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let outer = self.in_async;
        self.in_async |= matches!(expression, Expr::Async(_));
        visit_mut::visit_expr_mut(self, expression);
        self.in_async = outer;
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let own = block.brace_token.span.join();
        match (self.wrapper, block.stmts.as_mut_slice()) {
            (
                Wrapper::Tracing,
                [Stmt::Expr(Expr::If(edge), _), Stmt::Expr(Expr::Block(body), None)],
            ) if declares(&edge.then_branch, "__tracing_attr_fake_return") => {
                (self.visit)(&mut body.block, self.in_async);
            }
            // Generated code may have one span for all its tokens, and then this is not the body.
            (Wrapper::Runtime(braces), [first, ..])
                if self.in_async
                    && (own.start(), own.end()) == (braces.start(), braces.end())
                    && crate::position::ends(first).0.start() > braces.start() =>
            {
                (self.visit)(block, true);
            }
            _ => visit_mut::visit_block_mut(self, block),
        }
    }
}
