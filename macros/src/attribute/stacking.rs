//! Lets several of our attributes share one item, which is rewritten once.
//!
//! Each but the last leaves a marker behind the others. They stay in place, so that rustc still
//! resolves their names and counts their imports as used.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Ident, Meta, Path, parse_quote};

use crate::guard::Moment;

const MARKER: &str = "__diagnose_pending";

/// One attribute's request.
#[derive(Clone)]
pub struct Directive {
    pub kind: Kind,
    pub arguments: TokenStream,
    /// Of the attribute as it was written.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Diagnose,
    /// `#[diagnose]` on an enclosing item.
    Inherited,
    /// The build has `--cfg diagnose_off`, so only the guards are wanted.
    Bare,
    Requires,
    Ensures,
    Invariant,
    /// The invariant of the enclosing `impl`, for a constructor.
    Established,
    Guard,
}

/// The name of each kind, as an attribute or in a marker.
const KINDS: [(Kind, &str); 8] = [
    (Kind::Diagnose, "diagnose"),
    (Kind::Inherited, "__inherited"),
    (Kind::Bare, "__bare"),
    (Kind::Requires, "requires"),
    (Kind::Ensures, "ensures"),
    (Kind::Invariant, "invariant"),
    (Kind::Established, "__established"),
    (Kind::Guard, "guard"),
];

impl Kind {
    /// When its guard is evaluated, if it declares one.
    pub fn moment(self) -> Option<Moment> {
        match self {
            Self::Requires => Some(Moment::Entry),
            Self::Ensures => Some(Moment::Exit),
            Self::Invariant => Some(Moment::Around),
            Self::Established => Some(Moment::Construction),
            _ => None,
        }
    }
}

impl Directive {
    pub fn inherited(self) -> Self {
        let kind = if self.kind == Kind::Diagnose { Kind::Inherited } else { self.kind };
        Self { kind, ..self }
    }

    pub fn into_marker(self, crate_path: &Path) -> Attribute {
        let name = KINDS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, name)| name);
        let [marker, name] = [MARKER, name].map(|text| Ident::new(text, Span::call_site()));
        let mut arguments = Group::new(Delimiter::Parenthesis, self.arguments);
        arguments.set_span(self.span);
        parse_quote!(#[#crate_path::__private::#marker(#name #arguments)])
    }
}

impl Parse for Directive {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let kind = kind_named(&input.parse()?).ok_or_else(|| input.error("not a marker"))?;
        let arguments: Group = input.parse()?;
        Ok(Self { kind, arguments: arguments.stream(), span: arguments.span() })
    }
}

fn kind_named(name: &Ident) -> Option<Kind> {
    KINDS.iter().find(|(_, known)| name == known).map(|(kind, _)| *kind)
}

/// Whether one of our attributes is still to be expanded, perhaps inside a `cfg_attr`.
pub fn has_own(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => (list.tokens.clone().into_iter())
            .any(|token| matches!(token, TokenTree::Ident(name) if kind_named(&name).is_some())),
        meta => meta.path().segments.last().is_some_and(|last| kind_named(&last.ident).is_some()),
    })
}

/// Removes the markers, and gives all directives: the inherited ones, then the item's own.
pub fn gather(attributes: &mut Vec<Attribute>, last: Vec<Directive>) -> Vec<Directive> {
    let markers = attributes.extract_if(.., |attribute| is_marker(attribute));
    let mut directives: Vec<Directive> =
        markers.filter_map(|marker| marker.parse_args().ok()).chain(last).collect();
    // A marker that is expanded itself comes last, though it was the first to be written.
    let line = |directive: &Directive| directive.kind.moment().map(|_| directive.span.start());
    directives.sort_by_key(|directive| (directive.kind != Kind::Inherited, line(directive)));
    directives
}

/// The item as the user wrote it, so that one mistake is not reported once for each marker.
pub fn without_markers(item: TokenStream) -> TokenStream {
    let strip = |input: ParseStream<'_>| {
        let mut kept = TokenStream::new();
        for attribute in input.call(Attribute::parse_outer)? {
            if !is_marker(&attribute) {
                attribute.to_tokens(&mut kept);
            }
        }
        kept.extend(input.parse::<TokenStream>()?);
        Ok(kept)
    };
    strip.parse2(item.clone()).unwrap_or(item)
}

fn is_marker(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == MARKER)
}
