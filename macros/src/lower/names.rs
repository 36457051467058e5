//! What each name means at the current point of a body.

use std::collections::{HashMap, HashSet};

use syn::{Ident, Item, UseTree};

use crate::table::Mention;

#[derive(Default)]
pub struct Names {
    locals: HashMap<String, Vec<u32>>,
    /// Every visible binding, oldest first.
    order: Vec<String>,
    pub globals: HashMap<String, u32>,
    /// Unknown names that were given to a macro, which may have declared them.
    pub from_macros: HashMap<String, u32>,
    /// For each `macro_rules!` of the body, the locals in its rules.
    pub macros: HashMap<String, Vec<Mention>>,
    /// What the items of the body declare or import.
    items: HashSet<String>,
    has_glob: bool,
}

impl Names {
    pub fn local(&self, name: &str) -> Option<u32> {
        self.locals.get(name)?.last().copied()
    }

    pub fn bind(&mut self, name: String, variable: u32) {
        self.locals.entry(name.clone()).or_default().push(variable);
        self.order.push(name);
    }

    /// Starts a scope, which `close` ends.
    pub fn open(&self) -> usize {
        self.order.len()
    }

    pub fn close(&mut self, scope: usize) {
        for name in self.order.drain(scope..) {
            self.locals.get_mut(&name).and_then(Vec::pop);
        }
    }

    /// Whether an item of the body may hide the module's item of this name.
    pub fn is_inner(&self, name: &str) -> bool {
        self.items.contains(name)
            || self.has_glob && !matches!(name, "crate" | "self" | "super" | "Self")
    }

    pub fn declare_item(&mut self, item: &Item) {
        let name = match item {
            Item::Enum(item) => &item.ident,
            Item::Fn(item) => &item.sig.ident,
            Item::Mod(item) => &item.ident,
            Item::Struct(item) => &item.ident,
            Item::Type(item) => &item.ident,
            Item::Use(item) => return self.import(&item.tree),
            _ => return,
        };
        self.items.insert(text(name));
    }

    fn import(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.import(&path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree)),
            UseTree::Name(syn::UseName { ident: name })
            | UseTree::Rename(syn::UseRename { rename: name, .. }) => {
                self.items.insert(text(name));
            }
            UseTree::Glob(_) => self.has_glob = true,
        }
    }
}

/// A name without its `r#`, as a format string writes it.
pub fn text(name: &Ident) -> String {
    let text = name.to_string();
    text.strip_prefix("r#").map(str::to_owned).unwrap_or(text)
}

pub fn is_global(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}
