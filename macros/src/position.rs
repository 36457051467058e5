//! Turns spans into ranges within one function.

use proc_macro2::{Span, TokenTree};
use quote::ToTokens;

use crate::table::Range;

/// Where a function's own text lies. Tokens from anywhere else have no range.
pub struct Extent {
    file: String,
    first_line: usize,
    last_line: usize,
}

impl Extent {
    /// The lines from `start` to the end of `body`, in the file of `body`.
    pub fn new(start: Span, body: Span) -> Self {
        let (file, body_line) = (body.file(), body.start().line);
        let own_start = start.file() == file && start.start().line <= body_line;
        let first_line = if own_start { start.start().line } else { body_line };
        Self { file, first_line, last_line: body.end().line }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn first_line(&self) -> u32 {
        self.first_line as u32
    }

    pub fn between(&self, first: Span, last: Span) -> Range {
        let (start, end) = (first.start(), last.end());
        if start.line < self.first_line || end.line > self.last_line || end < start {
            return Range::default();
        }
        if first.file() != self.file {
            return Range::default();
        }
        Range {
            line: (start.line - self.first_line + 1) as u32,
            column: start.column as u32 + 1,
            lines: (end.line - start.line) as u32,
            end_column: end.column as u32 + 1,
        }
    }

    pub fn of(&self, node: &impl ToTokens) -> Range {
        let (first, last) = ends(node);
        self.between(first, last)
    }
}

/// The spans of a node's first and last tokens; stable Rust cannot join them.
pub fn ends(node: &impl ToTokens) -> (Span, Span) {
    let mut spans = node.to_token_stream().into_iter().map(|token: TokenTree| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

pub fn starts_with_attribute(node: &impl ToTokens) -> bool {
    let first = node.to_token_stream().into_iter().next();
    matches!(first, Some(TokenTree::Punct(mark)) if mark.as_char() == '#')
}
