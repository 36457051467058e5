//! Code on one line, spaced as it was written.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;

pub fn of(node: &impl ToTokens) -> String {
    let mut speller = Speller { text: String::new(), last: None, is_joint: true };
    speller.tokens(node.to_token_stream());
    speller.text
}

struct Speller {
    text: String,
    last: Option<Span>,
    /// No space may follow.
    is_joint: bool,
}

impl Speller {
    fn tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match &token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::None => {
                            self.tokens(group.stream());
                            continue;
                        }
                    };
                    self.piece(open, group.span_open(), open != "{");
                    self.tokens(group.stream());
                    self.piece(close, group.span_close(), false);
                }
                TokenTree::Punct(mark) => {
                    let is_joint = mark.spacing() == Spacing::Joint || mark.as_char() == '.';
                    self.piece(&mark.to_string(), mark.span(), is_joint);
                }
                word => self.piece(&word.to_string(), word.span(), false),
            }
        }
    }

    /// Tokens that a macro has put together are not neighbours in any file, so some rules help.
    fn piece(&mut self, piece: &str, span: Span, is_joint: bool) {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let after_word = self.text.ends_with(is_word);
        let is_same_line = self.last.is_some_and(|last| last.end().line == span.start().line);
        let touches = self.last.is_some_and(|last| last.end() == span.start())
            && !(after_word && piece.starts_with(is_word));
        let clings = matches!(piece, "." | "," | ";" | "?" | ")" | "]")
            || (!is_same_line && after_word && matches!(piece, "(" | "["));
        if !(self.is_joint || touches || clings) {
            self.text.push(' ');
        }
        self.text.push_str(piece);
        (self.last, self.is_joint) = (Some(span), is_joint);
    }
}
