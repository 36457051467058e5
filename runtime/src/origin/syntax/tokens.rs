//! Pairs the tokens of a tree with those of its printed text.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;

use crate::origin::Error;

pub struct Token {
    pub text: String,
    pub span: Span,
    /// A name or literal, which every printer keeps. Punctuation comes and goes.
    is_anchor: bool,
}

/// The tokens of a file in order, without its documentation, which printers reword.
pub fn of(file: &syn::File) -> Vec<Token> {
    let mut tokens = Vec::new();
    flatten(file.to_token_stream(), &mut tokens);
    tokens
}

fn flatten(stream: TokenStream, tokens: &mut Vec<Token>) {
    for tree in stream {
        let TokenTree::Group(group) = tree else {
            let text = tree.to_string();
            // An empty `where`, and the `in` of `pub(in crate)`, are not printed.
            let is_anchor = !matches!(tree, TokenTree::Punct(_)) && text != "where" && text != "in";
            tokens.push(Token { text, span: tree.span(), is_anchor });
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::None => {
                flatten(group.stream(), tokens);
                continue;
            }
        };
        if open == "["
            && let Some(hash) = attribute_start(tokens)
            && group.stream().into_iter().next().is_some_and(|name| name.to_string() == "doc")
        {
            tokens.truncate(hash);
            continue;
        }
        tokens.push(Token { text: open.into(), span: group.span_open(), is_anchor: false });
        flatten(group.stream(), tokens);
        tokens.push(Token { text: close.into(), span: group.span_close(), is_anchor: false });
    }
}

/// The index of a `#` or `#!` at the end.
fn attribute_start(tokens: &[Token]) -> Option<usize> {
    match tokens {
        [before @ .., hash] if hash.text == "#" => Some(before.len()),
        [before @ .., hash, bang] if hash.text == "#" && bang.text == "!" => Some(before.len()),
        _ => None,
    }
}

/// Each printed token, after the token of the tree that it came from.
pub fn pair<'a>(
    tree: &'a [Token],
    printed: &'a [Token],
) -> Result<Vec<(Option<&'a Token>, &'a Token)>, Error> {
    let (mut pairs, mut rest) = (Vec::new(), tree);
    for token in printed {
        let up_to_anchor = rest.iter().position(|it| it.is_anchor).map_or(rest.len(), |at| at + 1);
        let found = rest[..up_to_anchor].iter().position(|it| it.text == token.text);
        if token.is_anchor && found.is_none() {
            return Err(mismatch(rest, Some(token)));
        }
        // A comma that the printer added must not use up the brackets before the next real one.
        let found = found.filter(|skipped| *skipped == 0 || !matches!(&*token.text, "," | ";"));
        pairs.push((found.map(|at| &rest[at]), token));
        rest = &rest[found.map_or(0, |at| at + 1)..];
    }
    // Tokens that syn supplies while printing have no place in the text.
    pairs.retain(|(_, token)| !token.span.byte_range().is_empty());
    if rest.iter().any(|token| token.is_anchor) { Err(mismatch(rest, None)) } else { Ok(pairs) }
}

fn mismatch(rest: &[Token], found: Option<&Token>) -> Error {
    let place =
        found.map_or("at its end".to_owned(), |it| format!("in line {}", it.span.start().line));
    let [expected, found] = [rest.iter().find(|token| token.is_anchor), found]
        .map(|token| token.map_or("nothing".to_owned(), |token| format!("`{}`", token.text)));
    Error::Shape(format!("{place}: expected {expected}, found {found}"))
}
