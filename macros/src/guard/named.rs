//! `#[guard]`: a predicate that can say why it is false.

use std::mem;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Error, Expr, ExprIf, ExprLit, Item, Lit, Meta, Signature, Stmt, parse_quote,
};

use super::condition::{Audience, Splitter};
use super::scope::Scope;
use super::usage::{self, unparenthesised};
use super::{descriptor, replay, text};
use crate::analyse::parameters::parameters;
use crate::attribute::Options;
use crate::position::Extent;
use crate::table::{GuardKind, GuardTable, name_key};

pub fn check_signature(signature: &Signature) -> syn::Result<()> {
    if let Some(keyword) = signature.asyncness {
        return Err(Error::new(keyword.span, "a named guard cannot be `async`"));
    }
    match &signature.output {
        syn::ReturnType::Type(_, ty) if text::of(ty).ends_with("bool") => Ok(()),
        syn::ReturnType::Type(_, ty) => Err(Error::new_spanned(ty, "a named guard returns `bool`")),
        syn::ReturnType::Default => {
            Err(Error::new(signature.ident.span(), "a named guard returns `bool`"))
        }
    }
}

/// Makes each result of `block` explain itself, and gives the descriptor.
pub fn rewrite(
    attributes: &[Attribute],
    signature: &Signature,
    block: &mut Block,
    options: &Options,
) -> TokenStream {
    let (name, braces) = (signature.ident.unraw().to_string(), block.brace_token.span.join());
    let (mut scope, extent) =
        (Scope::of_function(signature, options), Extent::new(signature.fn_token.span, braces));
    let rebound = Rebound::in_block(block);
    scope.shared.retain(|name| !rebound.contains(name));
    let names: Vec<_> = parameters(signature).into_iter().map(|it| it.described.name).collect();
    let mut table = GuardTable {
        kind: GuardKind::Named,
        text: format!("{name}({})", names.join(", ")),
        help: documentation(attributes),
        range: extent.of(&signature.ident),
        ..descriptor::begin(braces, &extent, &scope)
    };
    let mut explain = |block: &mut Block| {
        let (scope, extent, audience) = (&scope, &extent, Audience::Caller(name_key(&name)));
        let mut results =
            Results(Splitter { scope, extent, audience, result: None, clauses: Vec::new() });
        results.visit_block_mut(block);
        results.block(block);
        table.clauses = results.0.clauses;
    };
    let (mut twin, mut extras) = (TokenStream::new(), TokenStream::new());
    if signature.constness.is_none() {
        explain(block);
    } else {
        if replay::can_have_twin(signature, block) {
            let mut block = block.clone();
            explain(&mut block);
            (twin, extras) = replay::twin(signature, &block, &scope);
        }
        extras.extend(quote!(.in_const_fn()));
    }
    let descriptor = descriptor::declare(&table, &extras, &scope);
    quote!(#descriptor #twin)
}

fn documentation(attributes: &[Attribute]) -> Option<String> {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    // Sections and examples are for the manual.
    let lines = lines.map(|line| line.trim().to_owned());
    let lines: Vec<_> =
        lines.take_while(|line| !line.starts_with("# ") && !line.starts_with("```")).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

/// The names that patterns in a body bind, which may hide parameters.
struct Rebound(Vec<String>);

impl Rebound {
    fn in_block(block: &Block) -> Vec<String> {
        let mut rebound = Self(Vec::new());
        syn::visit::visit_block(&mut rebound, block);
        rebound.0
    }
}

impl syn::visit::Visit<'_> for Rebound {
    fn visit_pat(&mut self, pattern: &syn::Pat) {
        self.0.extend(usage::words(pattern));
    }
}

struct Results<'a>(Splitter<'a>);

impl Results<'_> {
    fn block(&mut self, block: &mut Block) {
        if let Some(Stmt::Expr(last, None)) = block.stmts.last_mut() {
            self.result(last);
        } else if let Some(Stmt::Macro(call)) = block.stmts.last()
            && call.semi_token.is_none()
        {
            let mut last = parse_quote!(#call);
            self.result(&mut last);
            block.stmts.last_mut().into_iter().for_each(|it| *it = Stmt::Expr(last.clone(), None));
        }
    }

    /// Rewrites an expression whose value is returned.
    fn result(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Block(inner) => self.block(&mut inner.block),
            Expr::Unsafe(inner) => self.block(&mut inner.block),
            Expr::If(choice) => {
                self.block(&mut choice.then_branch);
                choice.else_branch.iter_mut().for_each(|(_, otherwise)| self.result(otherwise));
            }
            Expr::Match(choice) => {
                choice.arms.iter_mut().for_each(|arm| self.result(&mut arm.body))
            }
            Expr::Macro(call) if !call.mac.path.is_ident("matches") => {}
            Expr::Return(_) | Expr::Loop(_) | Expr::Break(_) | Expr::Continue(_) => {}
            _ if is_literal(expression, true) => {}
            _ => *expression = self.explained(expression),
        }
    }

    fn explained(&mut self, condition: &Expr) -> Expr {
        let (slots, verdict) = self.0.split(condition);
        let runtime = self.0.scope.runtime(proc_macro2::Span::call_site());
        Expr::Verbatim(quote!(#runtime::holds({ #slots #verdict })))
    }

    /// In `if wrong { return false; }`, the clause that fails is `!(wrong)`.
    fn refusal(&mut self, choice: &mut ExprIf) -> bool {
        let refuses = matches!(&choice.then_branch.stmts[..], [Stmt::Expr(Expr::Return(exit), _)]
            if exit.expr.as_deref().is_some_and(|value| is_literal(value, false)));
        if !refuses || usage::words(&choice.cond).iter().any(|word| word == "let") {
            return false;
        }
        let wrong = mem::replace(&mut *choice.cond, Expr::PLACEHOLDER);
        let right = match &wrong {
            Expr::Unary(negation) if matches!(negation.op, syn::UnOp::Not(_)) => {
                self.explained(&negation.expr)
            }
            _ => {
                let (first, bare) = (self.0.clauses.len(), unparenthesised(&wrong));
                let right = self.explained(&parse_quote!(!(#bare)));
                let clause = &mut self.0.clauses[first];
                (clause.text, clause.range) =
                    (format!("!({})", text::of(bare)), self.0.extent.of(bare));
                right
            }
        };
        *choice.cond = parse_quote!(!#right);
        true
    }
}

impl VisitMut for Results<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Expr::If(choice) = expression
            && self.refusal(choice)
        {
            return choice.else_branch.iter_mut().for_each(|(_, it)| self.visit_expr_mut(it));
        }
        match expression {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            Expr::Return(exit) => exit.expr.iter_mut().for_each(|value| self.result(value)),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}

fn is_literal(expression: &Expr, value: bool) -> bool {
    matches!(expression, Expr::Lit(ExprLit { lit: Lit::Bool(literal), .. }) if literal.value == value)
}
