//! Blocks, `let`, patterns and assignment.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprLet, Item, Local, Pat, PatIdent, Stmt};

use super::expression::{has_block, ungroup};
use super::{Lowering, Place, ends, names};
use crate::table::{Access, Form, Mention, Range, RegionKind, Storage, is_plain_type};

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &Block, output: Option<u32>) {
        let scope = self.names.open();
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.names.declare_item(item);
            }
        }
        for (index, statement) in block.stmts.iter().enumerate() {
            let output = output.filter(|_| index + 1 == block.stmts.len());
            match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Expr(expr, semicolon) => {
                    self.run(expr, output.filter(|_| semicolon.is_none()));
                }
                Stmt::Macro(call) => {
                    let last = call.mac.delimiter.span().close();
                    let range = self.extent.between(ends::path_start(&call.mac.path), last);
                    let output = output.filter(|_| call.semi_token.is_none());
                    self.macro_call(&call.mac, Place { output, range });
                }
                Stmt::Item(Item::Macro(item)) => self.macro_definition(item),
                Stmt::Item(_) => {}
            }
        }
        self.names.close(scope);
    }

    fn local(&mut self, local: &Local) {
        let range = self.extent.between(local.let_token.span, local.semi_token.span);
        let (pattern, storage) = match &local.pat {
            Pat::Type(typed) if is_plain_type(&typed.ty.to_token_stream().to_string()) => {
                (&*typed.pat, Storage::Plain)
            }
            Pat::Type(typed) => (&*typed.pat, Storage::Local),
            pattern => (pattern, Storage::Local),
        };
        let Some(init) = &local.init else {
            self.bind(&Bindings::irrefutable(pattern), Storage::of(storage.is_plain(), true));
            return;
        };
        if let Some((_, otherwise)) = &init.diverge {
            let bindings = Bindings::of(pattern);
            let value = self.mentions(&init.expr, bindings.access);
            let range = self.extent.between(local.let_token.span, ends::last(&init.expr));
            let matched = self.gather("let", value, range);
            self.enter(RegionKind::Else, Some(matched), self.range(otherwise));
            self.run_inline(otherwise, None);
            self.leave();
            return self.destructure(&bindings, matched, storage, range);
        }
        if local.attrs.iter().any(|attribute| attribute.path().is_ident("cfg")) {
            // It may be compiled out, and then its names keep their meaning.
            let bindings = Bindings::irrefutable(pattern);
            let mut value = self.mentions(&init.expr, bindings.access);
            let hidden = bindings.names.iter().map(|it| self.names.local(&names::text(&it.ident)));
            value.extend(hidden.flatten().map(moved));
            let outputs = self.bind(&bindings, storage);
            self.emit(Form::Pure, "let", vec![value], Place { output: None, range }).outputs =
                outputs;
            return;
        }
        let mut bound = Vec::new();
        self.initialise(pattern, &init.expr, storage, range, &mut bound);
        for variable in bound {
            self.names.bind(self.body.variables[variable as usize].name.clone(), variable);
        }
    }

    /// Adds the new variables to `bound`, as they are not in scope before the statement ends.
    fn initialise(
        &mut self,
        pattern: &Pat,
        value: &Expr,
        storage: Storage,
        range: Range,
        bound: &mut Vec<u32>,
    ) {
        if let (Pat::Tuple(patterns), Expr::Tuple(values)) = (pattern, ungroup(value))
            && patterns.elems.len() == values.elems.len()
            && !values.elems.is_empty()
        {
            for (pattern, value) in patterns.elems.iter().zip(&values.elems) {
                self.initialise(pattern, value, storage, self.range(value), bound);
            }
            return;
        }
        let bindings = Bindings::irrefutable(pattern);
        let start = bound.len();
        for name in &bindings.names {
            bound.push(self.variable(names::text(&name.ident), storage_of(name, storage)));
        }
        let outputs = &bound[start..];
        if outputs.len() <= 1 && bindings.access == Access::Move {
            return self.run_at(value, Place { output: outputs.first().copied(), range });
        }
        let value = self.mentions(value, bindings.access);
        self.emit(Form::Pure, "let", vec![value], Place { output: None, range }).outputs =
            outputs.to_vec();
    }

    /// Lowers the `let` of a condition, and returns whether it matched.
    pub(super) fn test(&mut self, test: &ExprLet, range: Range) -> u32 {
        let bindings = Bindings::of(&test.pat);
        let value = self.mentions(&test.expr, bindings.access);
        let matched = self.gather("let", value, range);
        self.destructure(&bindings, matched, Storage::Local, range);
        matched
    }

    pub(super) fn destructure(
        &mut self,
        bindings: &Bindings<'_>,
        value: u32,
        storage: Storage,
        range: Range,
    ) {
        if !bindings.names.is_empty() {
            let outputs = self.bind(bindings, storage);
            let place = Place { output: None, range };
            self.emit(Form::Pure, "pattern", vec![vec![moved(value)]], place).outputs = outputs;
        }
    }

    pub(super) fn bind(&mut self, bindings: &Bindings<'_>, storage: Storage) -> Vec<u32> {
        bindings
            .names
            .iter()
            .map(|name| self.declare(&name.ident, storage_of(name, storage)))
            .collect()
    }

    pub(super) fn assign(&mut self, target: &Expr, value: &Expr, range: Range) {
        if let Some(variable) = self.named(target).filter(|_| !has_block(value)) {
            return self.run_at(value, Place { output: Some(variable), range });
        }
        let mut value = self.mentions(value, Access::Move);
        let mut targets = Vec::new();
        assignees(target, &mut targets);
        if targets.len() != 1 {
            value = vec![moved(self.gather("=", value, range))];
        }
        for target in targets {
            match self.named(target) {
                Some(variable) => {
                    let place = Place { output: Some(variable), range };
                    self.emit(Form::Pure, "=", vec![value.clone()], place);
                }
                None => self.store("=", target, value.clone(), range),
            }
        }
    }

    /// Lowers `+=` and its kind.
    pub(super) fn update(&mut self, operator: &str, target: &Expr, value: &Expr, range: Range) {
        let value = self.mentions(value, Access::Read);
        let Some(variable) = self.named(target) else {
            return self.store(operator, target, value, range);
        };
        let place = Place { output: Some(variable), range };
        self.emit(Form::Pure, operator, vec![vec![moved(variable)], value], place);
    }

    fn store(&mut self, operator: &str, target: &Expr, value: Vec<Mention>, range: Range) {
        let target = self.mentions(target, Access::BorrowMut);
        self.emit(Form::Store, operator, vec![target, value], Place { output: None, range });
    }

    /// The local that `expr` is, if it is just a name.
    pub(super) fn named(&self, expr: &Expr) -> Option<u32> {
        let Expr::Path(path) = ungroup(expr) else { return None };
        self.names.local(&names::text(path.path.get_ident()?))
    }
}

fn storage_of(name: &PatIdent, base: Storage) -> Storage {
    Storage::of(base.is_plain(), base.is_mutable() || name.mutability.is_some())
}

pub(super) fn moved(variable: u32) -> Mention {
    Mention { variable, access: Access::Move }
}

/// The places on the left of a destructuring assignment.
fn assignees<'a>(target: &'a Expr, out: &mut Vec<&'a Expr>) {
    match ungroup(target) {
        Expr::Array(syn::ExprArray { elems, .. })
        | Expr::Call(syn::ExprCall { args: elems, .. })
        | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().for_each(|part| assignees(part, out));
        }
        Expr::Struct(parts) => parts.fields.iter().for_each(|field| assignees(&field.expr, out)),
        Expr::Infer(_) | Expr::Range(_) => {}
        place => out.push(place),
    }
}

/// The names that patterns bind, and how they take them from the matched value.
pub(super) struct Bindings<'a> {
    pub names: Vec<&'a PatIdent>,
    pub access: Access,
    can_fail: bool,
}

impl<'a> Bindings<'a> {
    pub fn of(pattern: &'a Pat) -> Self {
        Self::of_all([pattern])
    }

    /// In a pattern that cannot fail, even a capitalised name is a variable.
    pub fn irrefutable(pattern: &'a Pat) -> Self {
        let mut bindings = Self { names: Vec::new(), access: Access::Move, can_fail: false };
        bindings.visit_pat(pattern);
        bindings
    }

    pub fn of_all(patterns: impl IntoIterator<Item = &'a Pat>) -> Self {
        let mut bindings = Self { names: Vec::new(), access: Access::Move, can_fail: true };
        patterns.into_iter().for_each(|pattern| bindings.visit_pat(pattern));
        bindings
    }
}

impl<'a> Visit<'a> for Bindings<'a> {
    fn visit_pat_ident(&mut self, pattern: &'a PatIdent) {
        self.access = self.access.max(match (pattern.by_ref, pattern.mutability) {
            (Some(_), Some(_)) => Access::BorrowMut,
            (Some(_), None) => Access::Borrow,
            (None, _) => Access::Move,
        });
        // Only convention tells `None` from a binding. One letter is more likely a variable.
        let name = names::text(&pattern.ident);
        if !self.can_fail || name.len() == 1 || !name.starts_with(char::is_uppercase) {
            self.names.push(pattern);
        }
        visit::visit_pat_ident(self, pattern);
    }

    // Every alternative binds the same names.
    fn visit_pat_or(&mut self, pattern: &'a syn::PatOr) {
        pattern.cases.iter().take(1).for_each(|case| self.visit_pat(case));
    }

    fn visit_expr(&mut self, _: &'a Expr) {}

    fn visit_block(&mut self, _: &'a Block) {}
}
