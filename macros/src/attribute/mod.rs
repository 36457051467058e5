//! Finds the functions that an attribute covers, and what is asked of each.

mod crate_path;
pub mod fragments;
mod options;
mod stacking;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Error, ImplItem, ImplItemFn, Item, ItemFn, Signature, TraitItem, TraitItemFn,
    Type, Visibility,
};

pub use options::Options;
use stacking::Directive;
pub use stacking::Kind;

use crate::emit;
use crate::guard::{Moment, invariant};

/// A function with a body, wherever it stands.
pub struct Function<'a> {
    pub attributes: &'a mut Vec<Attribute>,
    pub signature: &'a mut Signature,
    pub block: &'a mut Block,
    /// Known only when the attribute is on the `impl`.
    pub self_type: Option<&'a Type>,
    /// It could be the default method of a trait.
    pub may_be_default: bool,
}

pub fn expand(kind: Kind, arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(vec![Directive { kind, arguments, span: Span::call_site() }], item)
}

/// Expands a guard without the `#[diagnose]` that it implies.
pub fn expand_bare(kind: Kind, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let directive = |kind, arguments| Directive { kind, arguments, span: Span::call_site() };
    apply(vec![directive(kind, arguments), directive(Kind::Bare, TokenStream::new())], item)
}

/// Expands a marker that no later attribute of ours picked up.
pub fn resume(marker: TokenStream, item: TokenStream) -> TokenStream {
    match syn::parse2(marker) {
        Ok(directive) => apply(vec![directive], item),
        Err(_) => item,
    }
}

fn apply(directives: Vec<Directive>, tokens: TokenStream) -> TokenStream {
    let outcome = match fragments::parse(tokens.clone()) {
        Ok(Item::Verbatim(_)) | Err(_) if !is_declaration(&tokens) => {
            // rustc reports the syntax error better than we can, and editors keep working.
            return tokens;
        }
        Ok(mut item) => {
            fragments::protect(&mut item);
            annotate(directives, &mut item).map(|()| item.into_token_stream())
        }
        Err(_) => Err(misplaced()),
    };
    outcome.unwrap_or_else(|error| {
        let (item, error) = (stacking::without_markers(tokens), error.into_compile_error());
        quote!(#item #error)
    })
}

fn is_declaration(tokens: &TokenStream) -> bool {
    syn::parse2::<TraitItemFn>(tokens.clone()).is_ok_and(|function| function.default.is_none())
}

fn misplaced() -> Error {
    Error::new(
        Span::call_site(),
        "this attribute goes on a function with a body, an `impl`, a trait or an inline module",
    )
}

fn annotate(own: Vec<Directive>, item: &mut Item) -> syn::Result<()> {
    let is_function = matches!(item, Item::Fn(_));
    let fault = own.iter().find_map(|directive| match directive.kind {
        Kind::Requires | Kind::Ensures | Kind::Guard if !is_function => {
            Some("this attribute goes on a function with a body")
        }
        Kind::Invariant if !is_function && !matches!(item, Item::Impl(_)) => {
            Some("`invariant` goes on an `impl`")
        }
        _ => None,
    });
    fault.map_or(Ok(()), |message| Err(Error::new(Span::call_site(), message)))?;
    let attributes = attributes_of(item).ok_or_else(misplaced)?;
    if stacking::has_own(attributes) {
        let crate_path = Options::of(&own, is_function)?.crate_path();
        attributes.extend(own.into_iter().map(|directive| directive.into_marker(&crate_path)));
        return Ok(());
    }
    let directives = stacking::gather(attributes, own);
    let options = Options::of(&directives, is_function)?;
    let inherited: Vec<_> = directives.into_iter().map(Directive::inherited).collect();
    Cover { options: &options, inherited: &inherited }.item(item)
}

fn attributes_of(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Fn(function) => Some(&mut function.attrs),
        Item::Impl(block) => Some(&mut block.attrs),
        Item::Trait(definition) => Some(&mut definition.attrs),
        Item::Mod(module) if module.content.is_some() => Some(&mut module.attrs),
        _ => None,
    }
}

/// Applies one set of options to an item and everything in it.
struct Cover<'a> {
    options: &'a Options,
    inherited: &'a [Directive],
}

impl Cover<'_> {
    fn item(&self, item: &mut Item) -> syn::Result<()> {
        if self.options.ignore && self.options.guards.is_empty() && !self.options.is_named {
            return Ok(());
        }
        attributes_of(item).into_iter().for_each(|own| emit::lints::relax_expectations(own));
        match item {
            Item::Fn(ItemFn { attrs: attributes, vis, sig: signature, block, .. }) => {
                let may_be_default =
                    matches!(vis, Visibility::Inherited) && signature.receiver().is_some();
                self.function(Function {
                    attributes,
                    signature,
                    block,
                    self_type: None,
                    may_be_default,
                })
            }
            Item::Impl(block) => block.items.iter_mut().try_for_each(|member| match member {
                ImplItem::Fn(method) => {
                    let moment = invariant::moment(method, &block.self_ty, block.trait_.is_some());
                    self.method(method, &block.self_ty, moment)
                }
                _ => Ok(()),
            }),
            Item::Trait(definition) => {
                definition.items.iter_mut().try_for_each(|member| match member {
                    TraitItem::Fn(TraitItemFn {
                        attrs: attributes,
                        sig: signature,
                        default: Some(block),
                        ..
                    }) => self.function(Function {
                        attributes,
                        signature,
                        block,
                        self_type: None,
                        may_be_default: true,
                    }),
                    _ => Ok(()),
                })
            }
            Item::Mod(module) => {
                let mut items = module.content.iter_mut().flat_map(|(_, items)| items);
                items.try_for_each(|item| {
                    let covered = attributes_of(item).is_some_and(|own| !self.hand_over(own));
                    if covered { self.item(item) } else { Ok(()) }
                })
            }
            _ => Ok(()),
        }
    }

    /// `moment` is when the method checks the invariants of its `impl`.
    fn method(
        &self,
        method: &mut ImplItemFn,
        self_type: &Type,
        moment: Option<Moment>,
    ) -> syn::Result<()> {
        let adapt = |directive: &Directive| match (directive.kind, moment) {
            (Kind::Invariant, None) => None,
            (Kind::Invariant, Some(Moment::Construction)) => {
                Some(Directive { kind: Kind::Established, ..directive.clone() })
            }
            _ => Some(directive.clone()),
        };
        let inherited: Vec<_> = self.inherited.iter().filter_map(adapt).collect();
        let ImplItemFn { attrs: attributes, sig: signature, block, .. } = method;
        let cover = Cover { options: &Options::of(&inherited, false)?, inherited: &inherited };
        cover.function(Function {
            attributes,
            signature,
            block,
            self_type: Some(self_type),
            may_be_default: false,
        })
    }

    fn function(&self, function: Function<'_>) -> syn::Result<()> {
        if self.hand_over(function.attributes) {
            return Ok(());
        }
        emit::instrument(function, self.options)
    }

    /// Leaves an item with an attribute of its own to that attribute, with our options.
    fn hand_over(&self, attributes: &mut Vec<Attribute>) -> bool {
        let has_own = stacking::has_own(attributes);
        if has_own {
            let crate_path = self.options.crate_path();
            let markers = self.inherited.iter().map(|each| each.clone().into_marker(&crate_path));
            attributes.extend(markers);
        }
        has_own
    }
}
