//! Replaces `old(…)` and `self`. It works on tokens, so that it reaches into macro calls too.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

/// Replaces each `old(…)` with what `variable` gives for its content.
pub fn replace_old(
    tokens: TokenStream,
    variable: &mut impl FnMut(&Ident, TokenStream) -> Ident,
) -> TokenStream {
    let mut replaced: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            replaced.push(token);
            continue;
        };
        match &replaced[..] {
            [before @ .., TokenTree::Ident(word)]
                if word == "old"
                    && group.delimiter() == Delimiter::Parenthesis
                    && is_free(before) =>
            {
                let name = variable(word, group.stream());
                replaced.pop();
                replaced.push(name.into());
            }
            _ => replaced.push(regroup(&group, replace_old(group.stream(), variable))),
        }
    }
    replaced.into_iter().collect()
}

pub fn first_old(tokens: TokenStream) -> Option<Span> {
    let mut first = None;
    replace_old(tokens, &mut |word, _| {
        first.get_or_insert(word.span());
        word.clone()
    });
    first
}

/// Whether a name after these tokens is neither a method nor the end of a path.
fn is_free(before: &[TokenTree]) -> bool {
    let mark = |token: Option<&TokenTree>| match token {
        Some(TokenTree::Punct(mark)) => mark.as_char(),
        _ => ' ',
    };
    let mut before = before.iter().rev();
    match (mark(before.next()), mark(before.next())) {
        ('.', '.') => true,
        ('.', _) | (':', ':') => false,
        _ => true,
    }
}

pub fn replace_self(tokens: TokenStream, name: &Ident) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_colon =
        |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == ':');
    let replaced = tokens.iter().enumerate().map(|(at, token)| match token {
        TokenTree::Group(group) => regroup(group, replace_self(group.stream(), name)),
        TokenTree::Ident(word) if word == "self" && !(is_colon(at + 1) && is_colon(at + 2)) => {
            Ident::new(&name.to_string(), name.span().located_at(word.span())).into()
        }
        other => other.clone(),
    });
    replaced.collect()
}

fn regroup(original: &Group, content: TokenStream) -> TokenTree {
    crate::attribute::fragments::regroup(original, original.delimiter(), content)
}
