//! Finds the function around a position of a parsed file.

use proc_macro2::LineColumn;
use syn::visit::{self, Visit};

/// The positions at which the innermost function changes, in order.
#[derive(Debug, Default)]
pub struct Functions {
    changes: Vec<(LineColumn, Option<String>)>,
    /// The type or trait whose methods are being visited.
    owner: Option<String>,
}

impl Functions {
    pub fn of(file: &syn::File) -> Self {
        let mut functions = Self::default();
        functions.visit_file(file);
        functions
    }

    pub fn around(&self, position: LineColumn) -> Option<&str> {
        let passed = self.changes.partition_point(|(start, _)| *start <= position);
        self.changes[..passed].last()?.1.as_deref()
    }

    fn function(&mut self, owner: Option<String>, signature: &syn::Signature, body: &syn::Block) {
        let name = &signature.ident;
        let name = owner.map_or_else(|| name.to_string(), |owner| format!("{owner}::{name}"));
        let outer = self.changes.last().and_then(|(_, name)| name.clone());
        self.changes.push((signature.fn_token.span.start(), Some(name)));
        self.visit_block(body);
        self.changes.push((body.brace_token.span.close().end(), outer));
    }

    fn owned_by(&mut self, owner: Option<&syn::Ident>, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.owner, owner.map(ToString::to_string));
        visit(self);
        self.owner = outer;
    }
}

impl Visit<'_> for Functions {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(None, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(self.owner.clone(), &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.function(self.owner.clone(), &item.sig, body);
        }
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let owner = match &*item.self_ty {
            syn::Type::Path(name) => name.path.segments.last().map(|segment| &segment.ident),
            _ => None,
        };
        self.owned_by(owner, |this| visit::visit_item_impl(this, item));
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.owned_by(Some(&item.ident), |this| visit::visit_item_trait(this, item));
    }
}
