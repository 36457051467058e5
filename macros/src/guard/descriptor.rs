//! The static that lists a guard in the inventory.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::scope::Scope;
use crate::position::Extent;
use crate::table::{self, GuardTable};

/// The table of a guard that is written within `span`, with what its place tells.
pub fn begin(span: Span, extent: &Extent, scope: &Scope) -> GuardTable {
    GuardTable {
        file: extent.file().to_owned(),
        line: extent.first_line(),
        sealed: extent.between(span, span),
        hash: span.source_text().map(|text| table::content_hash(&text) as u32),
        skipped: scope.skipped.clone(),
        ..GuardTable::default()
    }
}

pub fn declare(table: &GuardTable, extras: &TokenStream, scope: &Scope) -> TokenStream {
    let (runtime, bytes) = (scope.runtime(Span::call_site()), table::encode(table));
    let bytes = Literal::byte_string(&bytes);
    quote!(#runtime::__describe!(GUARDS Site __DIAGNOSE_GUARD __dgg #bytes [] #extras);)
}
