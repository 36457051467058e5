//! What only a file's tokens show: where each ends, and the paths in its strings.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream, TokenTree};

/// Positions are byte offsets.
#[derive(Default)]
pub struct Tokens {
    /// The first place after each token at which another can stand, in order.
    ends: Vec<usize>,
    pub includes: Vec<Include>,
    /// The first name of each string that could be a path. It may lie outside the workspace.
    pub mentioned: BTreeSet<String>,
}

/// An `include!`, `include_str!` or `include_bytes!` of a literal path.
pub struct Include {
    pub path: String,
    /// Where the path starts, after its opening quote.
    pub offset: usize,
    pub is_code: bool,
}

impl Tokens {
    pub fn of(stream: TokenStream, text: &str, has_shebang: bool) -> Self {
        let first = if has_shebang { next_line(text, 0) } else { 0 };
        let mut tokens = Self { ends: vec![first], ..Self::default() };
        tokens.walk(stream, text);
        tokens
    }

    /// The first place after the last token before `offset`.
    pub fn end_before(&self, offset: usize) -> usize {
        self.ends[self.ends.partition_point(|end| *end <= offset).saturating_sub(1)]
    }

    fn walk(&mut self, stream: TokenStream, text: &str) {
        let tokens: Vec<_> = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let range = token.span().byte_range();
            // Each token of a doc comment spans all of it.
            if text[range.start..].starts_with("//") {
                self.ends.push(next_line(text, range.start));
                continue;
            }
            match token {
                _ if text[range.start..].starts_with("/*") => {}
                TokenTree::Group(group) => {
                    self.ends.push(range.start + 1);
                    self.includes.extend(include(&tokens[..=index], text));
                    self.walk(group.stream(), text);
                }
                TokenTree::Literal(literal) if text[range.clone()].ends_with('"') => {
                    let value = string_value(literal).unwrap_or_default();
                    let name =
                        value.split(['/', '\\']).find(|it| !matches!(*it, "" | "." | ".." | "{}"));
                    self.mentioned.extend(name.map(str::to_owned));
                }
                _ => {}
            }
            self.ends.push(range.end);
        }
    }
}

fn next_line(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length + 1)
}

/// The include that `tokens` end with.
fn include(tokens: &[TokenTree], text: &str) -> Option<Include> {
    let [.., TokenTree::Ident(name), TokenTree::Punct(_), TokenTree::Group(input)] = tokens else {
        return None;
    };
    ["include", "include_str", "include_bytes"].iter().find(|known| name == known)?;
    let TokenTree::Literal(path) = input.stream().into_iter().next()? else { return None };
    let start = path.span().byte_range().start;
    let offset = start + text[start..].find('"')? + 1;
    Some(Include { path: string_value(&path)?, offset, is_code: name == "include" })
}

pub fn string_value(literal: &Literal) -> Option<String> {
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(text) => Some(text.value()),
        _ => None,
    }
}
