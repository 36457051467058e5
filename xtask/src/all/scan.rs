//! Finds what matters in one source file: its functions, and the files that it refers to.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{AttrStyle, Attribute, Block, Signature, Visibility};

use super::tokens::{Tokens, string_value};

/// The compiler's own attributes, which do not mind whether ours comes before them.
const BUILT_IN: &str = "allow cfg cold doc expect ignore inline must_use should_panic test";

/// What one file holds. Positions are byte offsets.
#[derive(Default)]
pub struct Scan {
    /// In source order.
    pub functions: Vec<Function>,
    pub modules: Vec<Module>,
    pub tokens: Tokens,
}

/// A function that has a body and no `#[diagnose]`.
pub struct Function {
    pub name: String,
    /// From where the attribute goes to the end of the body.
    pub range: Range<usize>,
    /// It can have no frame, or runs where a frame must not.
    pub unsuitable: bool,
}

/// A `mod name;`, or an inline module around one.
#[derive(Clone)]
pub struct Module {
    pub name: String,
    /// What `#[path]` says, under any `cfg_attr`.
    pub paths: Vec<String>,
    /// The inline modules around it, outermost first.
    pub inside: Vec<Module>,
}

/// Scans a file that has no byte-order mark. What does not parse is left to the compiler.
pub fn scan(text: &str) -> Scan {
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let shebang = text.lines().next().filter(|_| has_shebang).unwrap_or_default();
    let code = &text.replacen(shebang, &" ".repeat(shebang.len()), 1);
    let Ok(stream) = code.parse::<TokenStream>() else { return Scan::default() };
    let tokens = Tokens::of(stream.clone(), code, has_shebang);
    let scan = Scan { tokens, ..Scan::default() };
    let mut scanner = Scanner { text, scan, inside: Vec::new(), scope: Scope::Plain };
    if let Ok(file) = syn::parse2(stream) {
        scanner.visit_file(&file);
    }
    scanner.scan
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Scope {
    Plain,
    Allocator,
    /// Its author has chosen how it is annotated.
    Annotated,
}

struct Scanner<'a> {
    text: &'a str,
    scan: Scan,
    inside: Vec<Module>,
    scope: Scope,
}

impl Scanner<'_> {
    fn function(
        &mut self,
        attributes: &[Attribute],
        vis: &Visibility,
        sig: &Signature,
        body: &Block,
    ) {
        self.within(attributes, |this| {
            if this.scope != Scope::Annotated {
                let first = vis.to_token_stream().into_iter().chain(sig.to_token_stream()).next();
                let start = first.map_or(0, |token| token.span().byte_range().start);
                let end = body.brace_token.span.close().byte_range().end;
                this.scan.functions.push(Function {
                    name: sig.ident.to_string(),
                    range: this.attribute_place(attributes, start)..end,
                    unsuitable: sig.constness.is_some() || this.scope == Scope::Allocator,
                });
            }
            this.visit_block(body);
        });
    }

    /// Our attribute comes last, so that other macros see the function as it was written. It ends
    /// an earlier line where it can, so that no column moves.
    fn attribute_place(&self, attributes: &[Attribute], start: usize) -> usize {
        let outer = attributes.iter().filter(|it| matches!(it.style, AttrStyle::Outer));
        let start_of = |attribute: &Attribute| attribute.pound_token.span.byte_range().start;
        let last = self.scan.tokens.end_before(start);
        let moves_columns = !self.text[last..start].contains('\n');
        let is_built_in =
            |it: &&Attribute| BUILT_IN.split(' ').any(|name| it.path().is_ident(name));
        let passed = outer.rev().take_while(is_built_in).last().filter(|_| moves_columns);
        passed.map_or(last, |first| self.scan.tokens.end_before(start_of(first)))
    }

    fn within(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        let is_ours = |attribute: &Attribute| match &attribute.meta {
            // Options such as `skip` must hold even where their `cfg` is off.
            syn::Meta::List(list) if list.path.is_ident("cfg_attr") => {
                list.tokens.to_string().replace(' ', "").contains("diagnose(")
            }
            meta => meta.path().segments.last().is_some_and(|last| last.ident == "diagnose"),
        };
        if attributes.iter().any(is_ours) {
            self.scope = Scope::Annotated;
        }
        visit(self);
        self.scope = outer;
    }

    /// Visits the items that a macro is given: all of its input, or each of its braced branches.
    fn macro_items(&mut self, input: TokenStream) {
        if let Ok(file) = syn::parse2(input.clone()) {
            return self.visit_file(&file);
        }
        for token in input {
            if let TokenTree::Group(group) = token
                && group.delimiter() == Delimiter::Brace
            {
                self.macro_items(group.stream());
            }
        }
    }
}

impl Visit<'_> for Scanner<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.vis, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.vis, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.function(&item.attrs, &Visibility::Inherited, &item.sig, body);
        }
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        self.within(&item.attrs, |this| {
            let name = item.trait_.as_ref().and_then(|(path, _)| path.segments.last());
            if this.scope == Scope::Plain && name.is_some_and(|name| name.ident == "GlobalAlloc") {
                this.scope = Scope::Allocator;
            }
            visit::visit_item_impl(this, item);
        });
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.within(&item.attrs, |this| visit::visit_item_trait(this, item));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let paths = item.attrs.iter().flat_map(|it| paths(it.meta.to_token_stream())).collect();
        let module = Module { name: item.ident.unraw().to_string(), paths, inside: Vec::new() };
        if item.content.is_none() {
            return self.scan.modules.push(Module { inside: self.inside.clone(), ..module });
        }
        self.inside.push(module);
        self.within(&item.attrs, |this| visit::visit_item_mod(this, item));
        self.inside.pop();
    }

    /// Macros such as `cfg_if!` pass items on as they are. Any other may read its functions as
    /// data, so only its modules count.
    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let (outer, name) = (self.scope, item.mac.path.segments.last());
        if !name.is_some_and(|name| name.ident.to_string().starts_with("cfg_")) {
            self.scope = Scope::Annotated;
        }
        self.macro_items(item.mac.tokens.clone());
        self.scope = outer;
    }
}

/// The values of `path = "…"` in an attribute.
fn paths(meta: TokenStream) -> Vec<String> {
    let tokens: Vec<_> = meta.into_iter().collect();
    let found = tokens.split(|token| matches!(token, TokenTree::Punct(it) if it.as_char() == ','));
    let found = found.flat_map(|part| match part {
        [TokenTree::Ident(name), _, TokenTree::Literal(value)] if name == "path" => {
            string_value(value).into_iter().collect()
        }
        [TokenTree::Ident(name), TokenTree::Group(inner)] if name == "cfg_attr" => {
            paths(inner.stream())
        }
        _ => Vec::new(),
    });
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::scan;

    const SAMPLE: &str = "#!/bin/run\n//! é\r\n/// doc\nfn a() { fn b() {} } // c\n\
        mod m { /*! d */ #[test] /** e */ pub(crate) async fn c() { include!(r\"é.rs\") } }\n\
        trait T { #![allow(x)] fn d(); #[other]\n#[inline] fn e() {} } cfg_x! { unsafe fn f() {} }";

    /// The text with an attribute wherever the scan puts one.
    fn annotate(text: &str) -> String {
        let mut annotated = text.to_owned();
        for function in scan(text).functions.iter().rev() {
            annotated.insert_str(function.range.start, "#[ours]");
        }
        annotated
    }

    #[test]
    fn attributes_never_land_in_comments_nor_break_the_syntax() {
        assert_eq!(scan(SAMPLE).functions.len(), 5);
        let pieces = ["", "\n", "//", "///", "/*", "*/", "\"", "é", "{", "}", "#!", " fn g() {} "];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1_500 {
            let (mut text, start) = (SAMPLE.to_owned(), random.usize(..SAMPLE.len()));
            let damaged = text.floor_char_boundary(start)
                ..text.floor_char_boundary(start + random.usize(..4));
            text.replace_range(damaged, pieces[random.usize(..pieces.len())]);
            let (functions, annotated) = (scan(&text).functions.len(), annotate(&text));
            let ours = annotated.replace("#[ours]", "#[diagnose]");
            assert_eq!(scan(&annotated).functions.len(), functions, "{annotated}");
            assert_eq!(scan(&ours).functions.len(), 0, "{annotated}");
        }
    }
}
