//! Checks that two trees have the same shape, apart from the brackets that printers add and drop.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Item};

use crate::origin::Error;

/// How much of a node an error quotes.
const MAX_QUOTED_CHARS: usize = 60;

pub fn compare(tree: &syn::File, printed: &syn::File) -> Result<(), Error> {
    let (tree, printed) = (Outline::of(tree), Outline::of(printed));
    let differs = |index: &usize| {
        let [expected, found] = [&tree, &printed].map(|nodes| nodes.get(*index).map(Node::shape));
        expected != found
    };
    let Some(index) = (0..tree.len().max(printed.len())).find(differs) else { return Ok(()) };
    let (mut expected, mut found) = (tree.get(index), printed.get(index));
    // A node that lies deeper is one that the other tree lacks.
    match expected.map(|node| node.depth).cmp(&found.map(|node| node.depth)) {
        std::cmp::Ordering::Less => expected = None,
        std::cmp::Ordering::Greater => found = None,
        std::cmp::Ordering::Equal => {}
    }
    let place = match expected.or(found).and_then(|node| node.function) {
        Some(function) => format!("in `{function}`"),
        None => "outside any function".to_owned(),
    };
    let [expected, found] =
        [expected, found].map(|node| node.map_or("nothing".to_owned(), Node::describe));
    Err(Error::Shape(format!("{place}: expected {expected}, found {found}")))
}

struct Node<'a> {
    kind: &'static str,
    operator: Option<String>,
    depth: usize,
    function: Option<&'a syn::Ident>,
    tokens: &'a dyn ToTokens,
}

impl Node<'_> {
    fn shape(&self) -> (&str, Option<&str>, usize) {
        (self.kind, self.operator.as_deref(), self.depth)
    }

    fn describe(&self) -> String {
        let text = self.tokens.to_token_stream().to_string();
        format!("{} `{}`", self.kind, text.chars().take(MAX_QUOTED_CHARS).collect::<String>())
    }
}

#[derive(Default)]
struct Outline<'a> {
    nodes: Vec<Node<'a>>,
    depth: usize,
    function: Option<&'a syn::Ident>,
}

impl<'a> Outline<'a> {
    fn of(file: &'a syn::File) -> Vec<Node<'a>> {
        let mut outline = Self::default();
        outline.visit_file(file);
        outline.nodes
    }

    fn node(
        &mut self,
        kind: &'static str,
        operator: Option<&dyn ToTokens>,
        tokens: &'a dyn ToTokens,
        children: impl FnOnce(&mut Self),
    ) {
        let (depth, function) = (self.depth, self.function);
        let operator = operator.map(|operator| operator.to_token_stream().to_string());
        self.nodes.push(Node { kind, operator, depth, function, tokens });
        self.depth += 1;
        children(self);
        (self.depth, self.function) = (depth, function);
    }
}

macro_rules! kind {
    ($node:expr, $type:ident: $($variant:ident)*) => {
        match $node {
            $($type::$variant(_) => concat!(stringify!($type), "::", stringify!($variant)),)*
            _ => stringify!($type),
        }
    };
}

impl<'a> Visit<'a> for Outline<'a> {
    fn visit_item(&mut self, item: &'a Item) {
        let kind = kind!(item, Item: Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static
            Struct Trait Type Union Use);
        self.node(kind, None, item, |this| visit::visit_item(this, item));
    }

    fn visit_impl_item(&mut self, item: &'a syn::ImplItem) {
        self.node("ImplItem", None, item, |this| visit::visit_impl_item(this, item));
    }

    fn visit_trait_item(&mut self, item: &'a syn::TraitItem) {
        self.node("TraitItem", None, item, |this| visit::visit_trait_item(this, item));
    }

    fn visit_signature(&mut self, signature: &'a syn::Signature) {
        self.function = Some(&signature.ident);
        visit::visit_signature(self, signature);
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        self.node("Stmt::Local", None, local, |this| visit::visit_local(this, local));
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.node("Macro", None, call, |_| {});
    }

    fn visit_attribute(&mut self, _: &'a syn::Attribute) {}

    fn visit_expr(&mut self, expr: &'a Expr) {
        let operator: Option<&dyn ToTokens> = match expr {
            Expr::Block(_) | Expr::Group(_) | Expr::Macro(_) | Expr::Paren(_) => {
                return visit::visit_expr(self, expr);
            }
            // An arm's `()` is printed as `{}`.
            Expr::Tuple(tuple) if tuple.elems.is_empty() => return,
            Expr::Binary(binary) => Some(&binary.op),
            Expr::Range(range) => Some(&range.limits),
            Expr::Unary(unary) => Some(&unary.op),
            _ => None,
        };
        let kind = kind!(expr, Expr: Array Assign Async Await Binary Break Call Cast Closure Const
            Continue Field ForLoop If Index Infer Let Lit Loop Match MethodCall Path Range RawAddr
            Reference Repeat Return Struct Try Tuple Unary Unsafe While);
        self.node(kind, operator, expr, |this| visit::visit_expr(this, expr));
    }
}
