//! Maps for generators that transform Rust with syn. Origins travel in the spans of tokens.

mod functions;
mod outline;
mod tokens;

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

use self::functions::Functions;
use self::tokens::Token;
use super::builder::Builder;
use super::map::{Origin, OriginMap, Piece};
use super::source::Source;
use super::{Error, Generated};

/// Remembers where tokens came from while a build script or tool transforms them.
///
/// ```
/// # fn main() -> Result<(), diagnose::origin::Error> {
/// let mut tracker = diagnose::origin::Tracker::new();
/// let mut tree = tracker.parse("src/model.rs", "fn half(n: u32) -> u32 { n / 2 }")?;
/// tree.items.insert(0, syn::parse_quote!(const ADDED: bool = true;));
/// let generated = tracker.print(&tree)?;
///
/// assert_eq!(generated.text.lines().nth(2), Some("    n / 2"));
/// let origin = generated.map.lookup(3, 5).unwrap();
/// assert_eq!((origin.line, origin.column, origin.function), (1, 26, Some("half")));
/// # Ok(()) }
/// ```
#[derive(Debug, Default)]
pub struct Tracker {
    builder: Builder,
    /// By the name that proc-macro2 gives each text that it parses.
    texts: HashMap<String, Text>,
}

#[derive(Debug)]
enum Text {
    File { path: String, functions: Functions },
    Marker(Piece),
}

impl Tracker {
    /// A tracker that knows no tokens yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Parses the `text` of `file`. Every token of the tree keeps its place there as its origin.
    pub fn parse(&mut self, file: &str, text: &str) -> Result<syn::File, Error> {
        let tree = parse(file, text)?;
        self.builder.add_source(Source::sealed(file, text));
        if let Some(token) = tokens::of(&tree).first() {
            let text = Text::File { path: file.to_owned(), functions: Functions::of(&tree) };
            self.texts.insert(token.span.file(), text);
        }
        Ok(tree)
    }

    /// A span that gives `origin` to new tokens, as in `quote_spanned!`.
    pub fn span(&mut self, origin: Origin<'_>) -> Span {
        let tokens = "_".parse::<TokenStream>().into_iter().flatten();
        let span = tokens.last().map_or_else(Span::call_site, |token| token.span());
        self.texts.insert(span.file(), Text::Marker(self.builder.piece(origin, false)));
        span
    }

    /// Prints `tree` with prettyplease, and maps the text to the origins of its tokens.
    pub fn print(&self, tree: &syn::File) -> Result<Generated, Error> {
        let tree = settle(tree)?;
        let text = prettyplease::unparse(&tree);
        Ok(Generated { map: self.align(&tree, &text)?, text })
    }

    /// Maps `text`, which another printer made from `tree`, to the origins of the tree's tokens.
    pub fn printed_as(&self, tree: &syn::File, text: String) -> Result<Generated, Error> {
        Ok(Generated { map: self.align(&settle(tree)?, &text)?, text })
    }

    fn align(&self, tree: &syn::File, text: &str) -> Result<OriginMap, Error> {
        let printed = parse("the printed code", text)?;
        outline::compare(tree, &printed)?;
        let (tokens, printed) = (tokens::of(tree), tokens::of(&printed));
        let mut pairs = tokens::pair(&tokens, &printed)?;
        pairs.sort_by_cached_key(|(_, printed)| printed.span.start());
        pairs.dedup_by_key(|(_, printed)| printed.span.start());
        let mut builder = self.builder.clone();
        for (token, printed) in pairs {
            let piece = token.and_then(|token| self.piece(&mut builder, token));
            let start = printed.span.start();
            let (line, column) = (start.line as u32, start.column as u32 + 1);
            let mut piece = piece.unwrap_or(Piece::UNMAPPED);
            builder.push(line, column, piece);
            // A string literal can span lines.
            for line in line + 1..=printed.span.end().line as u32 {
                piece = piece.next_line();
                builder.push(line, 1, piece);
            }
        }
        Ok(builder.finish(text))
    }

    fn piece(&self, builder: &mut Builder, token: &Token) -> Option<Piece> {
        let (path, functions) = match self.texts.get(&token.span.file())? {
            Text::Marker(piece) => return Some(*piece),
            Text::File { path, functions } => (path, functions),
        };
        let (start, end) = (token.span.start(), token.span.end());
        let origin = Origin::new(path, start.line as u32).at_column(start.column as u32 + 1);
        // A new token that borrowed a span is no copy of the text there.
        let after = |(line, column), character| match character {
            '\n' => (line + 1, 0),
            _ => (line, column + 1),
        };
        let own_end = token.text.chars().fold((start.line, start.column), after);
        let verbatim = own_end == (end.line, end.column);
        Some(builder.piece(Origin { function: functions.around(start), ..origin }, verbatim))
    }
}

fn parse(name: &str, text: &str) -> Result<syn::File, Error> {
    syn::parse_file(text).map_err(|error| {
        let start = error.span().start();
        Error::Syntax(format!("{name}:{}:{}: {error}", start.line, start.column + 1))
    })
}

/// Parses a tree's own tokens again, which keeps their spans and turns `Verbatim` into nodes.
fn settle(tree: &syn::File) -> Result<syn::File, Error> {
    syn::parse2(tree.to_token_stream())
        .map_err(|error| Error::Syntax(format!("the tree is not valid Rust: {error}")))
}
