//! Colours Rust a line at a time. Snippets are cut and masked, so a real lexer would refuse them.

use std::ops::Range;

const KEYWORDS: &[&str] = &[
    "as", "async", "await", "break", "const", "continue", "crate", "dyn", "else", "enum", "extern",
    "fn", "for", "if", "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "type", "unsafe", "use", "where",
    "while",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Keyword,
    Literal,
    Comment,
}

pub struct Highlighter {
    is_rust: bool,
    /// A string or comment that an earlier line left open.
    open: Option<Open>,
}

enum Open {
    String,
    /// A raw string or a block comment, and the text that ends it.
    Until(Colour, String),
}

impl Highlighter {
    pub fn for_file(file: &str) -> Self {
        Self { is_rust: file.ends_with(".rs"), open: None }
    }

    /// Stretches that cover all of `text`, in order.
    pub fn line(&mut self, text: &str) -> Vec<(Colour, Range<usize>)> {
        let mut spans: Vec<(Colour, Range<usize>)> = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let (colour, length) = self.token(&text[at..]);
            match spans.last_mut() {
                Some((last, span)) if *last == colour => span.end += length,
                _ => spans.push((colour, at..at + length)),
            }
            at += length;
        }
        spans
    }

    fn token(&mut self, rest: &str) -> (Colour, usize) {
        if !self.is_rust {
            return (Colour::Plain, rest.len());
        }
        if let Some(open) = self.open.take() {
            let (colour, end) = match &open {
                Open::String => (Colour::Literal, closing(rest, '"')),
                Open::Until(colour, end) => (*colour, rest.find(end).map(|at| at + end.len())),
            };
            self.open = end.is_none().then_some(open);
            return (colour, end.unwrap_or(rest.len()));
        }
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (word, after) = rest.split_at(word);
        let mut characters = rest.chars();
        match (characters.next(), characters.next(), characters.next()) {
            (Some('/'), Some('/'), _) => (Colour::Comment, rest.len()),
            (Some('/'), Some('*'), _) => {
                self.open = Some(Open::Until(Colour::Comment, "*/".into()));
                (Colour::Comment, 2)
            }
            (Some('"'), ..) => {
                self.open = Some(Open::String);
                (Colour::Literal, 1)
            }
            (Some('\''), Some('\\'), _) | (Some('\''), _, Some('\'')) => {
                (Colour::Literal, 1 + closing(&rest[1..], '\'').unwrap_or(0))
            }
            _ if matches!(word, "r" | "br" | "cr")
                && after.trim_start_matches('#').starts_with('"') =>
            {
                let hashes = &after[..after.len() - after.trim_start_matches('#').len()];
                self.open = Some(Open::Until(Colour::Literal, format!("\"{hashes}")));
                (Colour::Literal, word.len() + hashes.len() + 1)
            }
            (Some('0'..='9'), ..) => (Colour::Literal, word.len()),
            _ if matches!(word, "true" | "false") => (Colour::Literal, word.len()),
            _ if KEYWORDS.contains(&word) => (Colour::Keyword, word.len()),
            _ => (Colour::Plain, word.len().max(rest.ceil_char_boundary(1))),
        }
    }
}

/// The offset after the first `quote` that no backslash escapes.
fn closing(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    let is_end = |character| {
        let is_end = character == quote && !escaped;
        escaped = character == '\\' && !escaped;
        is_end
    };
    text.find(is_end).map(|at| at + 1)
}
