//! The static that lists a function in the inventory.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Block, ReturnType, Signature, Stmt};

use super::shape::{FrameKind, Shape};
use crate::analyse::parameters::Parameter;
use crate::analyse::types;
use crate::attribute::Options;
use crate::position::Extent;
use crate::table::{self, Point, Table};

/// Whether the function was rewritten before, by our attribute under another name.
pub fn is_present(block: &Block) -> bool {
    block.stmts.iter().any(|statement| {
        matches!(statement, Stmt::Macro(call)
            if call.mac.path.segments.last().is_some_and(|last| last.ident == "__describe")
                && call.mac.tokens.clone().into_iter().next().is_some_and(|list| list.to_string() == "SITES"))
    })
}

/// What must be read before the signature is rewritten.
pub fn header(signature: &Signature, block: &Block, options: &Options) -> Table {
    let braces = block.brace_token.span.join();
    let text = braces.source_text().filter(|text| text.starts_with('{'));
    Table {
        name: signature.ident.unraw().to_string(),
        braces: Extent::new(signature.fn_token.span, braces).between(braces, braces),
        hash: text.as_deref().map(|text| table::content_hash(text) as u32),
        has_receiver: signature.receiver().is_some(),
        returns: match &signature.output {
            ReturnType::Default => String::new(),
            ReturnType::Type(_, ty) => types::text(ty),
        },
        level: options.level.clone(),
        suppression: options.suppression.clone(),
        source: text.filter(|_| cfg!(feature = "embed-source")),
        ..Table::default()
    }
}

pub fn describe(
    table: &mut Table,
    signature: &Signature,
    parameters: &[Parameter],
    extent: &Extent,
) {
    (table.file, table.line) = (extent.file().to_owned(), extent.first_line());
    table.parameters = parameters.iter().map(|parameter| parameter.described.clone()).collect();
    table.points.push(Point { range: extent.of(&signature.ident), ..Point::default() });
}

/// `shape` is `None` for a function that gets no frame.
pub fn declare(
    table: &Table,
    parameters: &[Parameter],
    shape: Option<&Shape>,
    options: &Options,
    private: &TokenStream,
) -> TokenStream {
    let bytes = Literal::byte_string(&table::encode(table));
    let is_main = table.name == "main" && parameters.is_empty() && shape.is_some();
    let (mut fields, mut extras) = (TokenStream::new(), TokenStream::new());
    if options.report {
        extras.extend(quote!(.reporting()));
    } else if parameters.is_empty() && shape.is_some_and(|shape| shape.may_fail) {
        extras.extend(quote!(.entry_point(#is_main, ::core::cfg!(test))));
    }
    if shape.is_some_and(|shape| shape.frame == FrameKind::Inline) {
        extras.extend(quote!(.inlined()));
    }
    if let Some(rule) = &options.rule {
        fields.extend(quote!(rule (|| #private::filed_under(&#rule));));
    }
    if parameters.iter().any(|parameter| !parameter.conditions().is_empty()) {
        let indices = parameters.iter().zip(0u16..).map(|(parameter, index)| {
            let conditions = parameter.conditions();
            quote!(#(#conditions)* #index)
        });
        fields.extend(quote!(present &[#(#indices),*];));
    }
    let install = is_main.then(|| quote!(#private::start_main(&__DIAGNOSE_SITE);));
    // The name `__dgn` is short since the binary holds it once for each function.
    quote!(#private::__describe!(SITES Function __DIAGNOSE_SITE __dgn #bytes [#fields] #extras); #install)
}
