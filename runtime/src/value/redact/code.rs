//! Finds the secret literals in Rust source, which may be any few lines of a file.

use super::extent::{byte, is_word, skip, string};
use super::harmless::{is_lexeme, looks_random};
use super::names::Secrecy;
use super::{Redaction, Span, scan};
use crate::site;

/// The literals of some code, by their content.
#[derive(Default)]
pub struct Literals {
    /// Secret literals, and secrets inside other literals and comments.
    pub secret: Vec<Span>,
    /// The others, which may still prove to be a hidden argument.
    pub other: Vec<Span>,
}

/// Sorts the literals of `code` by the names that lead up to them.
pub fn literals(code: &str, redaction: &Redaction) -> Literals {
    let mut reader = Reader { code, redaction, found: Literals::default(), lead: Lead::default() };
    let mut at = 0;
    while at < code.len() {
        at = reader.token(at);
    }
    reader.found
}

struct Reader<'a> {
    code: &'a str,
    redaction: &'a Redaction,
    found: Literals,
    lead: Lead,
}

/// What the tokens so far say about the next literal.
#[derive(Default)]
struct Lead {
    /// It would be the value of a name of this secrecy.
    named: Option<Secrecy>,
    /// A secret name stood earlier in the statement, so a fallback value is secret.
    statement: Option<Secrecy>,
    /// The name holds across the next comma: `("password", x)`, `assert_eq!(password, x)`.
    is_pair: bool,
    is_comparison: bool,
    /// Each open bracket, with the name that all its elements belong to.
    groups: Vec<(u8, Option<Secrecy>)>,
    /// Each open call: its depth in `groups`, and a bit for each secret argument from this one on.
    calls: Vec<(usize, u64)>,
}

impl Reader<'_> {
    /// Reads the token at `at` and returns its end.
    fn token(&mut self, at: usize) -> usize {
        let code = self.code;
        match &code.as_bytes()[at..] {
            [b'/', b'/', ..] => {
                let end = skip(code, at, |byte| byte != b'\n');
                self.scan_inside(at + 2..end);
                end
            }
            [b'"', ..] => {
                let (content, end) = string(code, at).unwrap_or((at..at, at + 1));
                self.string(content);
                end
            }
            [b'\'', b'\\', _, b'\'', ..] => at + 4,
            [b'\'', _, b'\'', ..] => at + 3,
            // The arm of a `match` is not the value of its pattern.
            [b'=', b'>', ..] if !self.lead.is_pair => {
                self.lead.named = None;
                at + 2
            }
            [next, ..] if is_word(*next) => self.word(at..skip(code, at, is_word)),
            _ => {
                self.lead.punctuation(byte(code, at));
                code.ceil_char_boundary(at + 1)
            }
        }
    }

    fn word(&mut self, span: Span) -> usize {
        let (code, lead) = (self.code, &mut self.lead);
        let word = &code[span.clone()];
        let hashes = skip(code, span.end, |byte| byte == b'#');
        if matches!(word, "r" | "br" | "cr") && byte(code, hashes) == b'"' {
            let close = format!("\"{}", &code[span.end..hashes]);
            let end = code[hashes + 1..].find(&close).map_or(code.len(), |at| hashes + 1 + at);
            self.string(hashes + 1..end);
            return end + close.len();
        }
        if byte(code, span.end) == b'(' && !code[..span.start].ends_with("fn ") {
            let is_method = code[..span.start].ends_with('.');
            let secret = secret_parameters(word, self.redaction) >> u32::from(is_method);
            lead.calls.extend((secret != 0).then_some((lead.groups.len() + 1, secret)));
        }
        if byte(word, 0).is_ascii_digit() {
            // `[u8; 32]` holds a length, `secret[0]` an index, and a lone hexadecimal number is a flag.
            let is_byte = lead.groups.last() == Some(&(b'[', Some(Secrecy::Certain)))
                && (byte(code, span.end) != b']' || !code[..span.start].ends_with(['[', '.']))
                && !code[..span.start].trim_end().ends_with(';')
                && !code[span.end..].starts_with("..");
            let is_code = lead.named.is_some() && word.len() >= 4 && !word.starts_with("0x");
            let is_secret = is_byte || is_code;
            if is_secret { &mut self.found.secret } else { &mut self.found.other }
                .push(span.clone());
        } else if let Some(secrecy) = self.redaction.secrecy(word) {
            lead.name(secrecy);
            lead.is_pair = lead.is_comparison;
        } else if matches!(word, "unwrap_or" | "unwrap_or_else") {
            lead.named = lead.statement;
        } else if word.ends_with("assert_eq") || word.ends_with("assert_ne") {
            lead.is_comparison = true;
        } else if !passes_value_on(word) {
            (lead.named, lead.is_pair) = (None, false);
        }
        span.end
    }

    fn string(&mut self, content: Span) {
        let text = &self.code[content.clone()];
        let is_secret = match self.lead.named {
            Some(Secrecy::Certain) => !text.is_empty(),
            Some(_) if text.contains(' ') => false,
            Some(_) => text.len() >= 8 || text.len() >= 4 && text.contains(char::is_numeric),
            None => false,
        };
        let is_name = !looks_random(text) && text.bytes().all(|byte| is_word(byte) || byte == b'-');
        if is_secret && !text.contains("{}") {
            self.found.secret.push(content);
        } else if is_name && let Some(secrecy) = self.redaction.secrecy(text) {
            self.lead.name(secrecy);
            self.lead.is_pair = true;
        } else {
            self.found.other.push(content.clone());
            self.scan_inside(content);
        }
    }

    fn scan_inside(&mut self, span: Span) {
        let text = &self.code[span.clone()];
        let is_placeholder = |secret: &Span| {
            let mut lead = text[..secret.start].bytes().rev().take(64);
            if lead.find(|&byte| !is_word(byte) && byte != b':') == Some(b'{') {
                return true;
            }
            let secret = text[secret.clone()].trim_start_matches("Bearer ");
            let secret = secret.trim_start_matches(['\\', '"', '\'', '`']);
            secret.starts_with('{') && !secret.contains(['"', ' ']) || secret.starts_with("{}")
        };
        let secrets = scan::secrets(text, self.redaction).into_iter();
        let secrets = secrets.filter(|secret| !is_placeholder(secret));
        self.found.secret.extend(secrets.map(|at| span.start + at.start..span.start + at.end));
    }
}

impl Lead {
    fn name(&mut self, secrecy: Secrecy) {
        self.named = Some(secrecy);
        self.statement = self.statement.max(self.named);
    }

    fn punctuation(&mut self, sign: u8) {
        match sign {
            b'(' | b'[' => self.groups.push((sign, self.named)),
            b')' => {
                self.groups.pop();
                self.named = self.named.filter(|_| self.is_pair);
            }
            // The name holds across its type: `const API_KEY: [u8; 4] = ..`.
            b']' => drop(self.groups.pop()),
            b',' if self.is_pair => self.is_pair = false,
            b',' => self.named = self.groups.last().and_then(|group| group.1),
            b';' if matches!(self.groups.last(), Some((b'[', _))) => {}
            b';' | b'{' | b'}' => *self = Self::default(),
            b'+' | b'-' | b'/' | b'%' | b'?' => self.named = None,
            _ => {}
        }
        self.calls.pop_if(|(depth, _)| *depth > self.groups.len());
        if let (b'(' | b',', Some((depth, secret))) = (sign, self.calls.last_mut())
            && *depth == self.groups.len()
        {
            *secret >>= u32::from(sign == b',');
            self.named = self.named.max((*secret & 1 == 1).then_some(Secrecy::Certain));
        }
    }
}

/// A bit for each position at which an annotated function of this name takes a secret.
fn secret_parameters(name: &str, redaction: &Redaction) -> u64 {
    let all = site::with_own_name(name).iter().flat_map(|it| it.parameters().zip(0..u64::BITS));
    let secret = all.filter(|(it, _)| redaction.secrecy_within(it.name) == Some(Secrecy::Certain));
    secret.fold(0, |bits, (_, position)| bits | 1 << position)
}

/// Whether `word` can stand between a name and its value: `password: Some(String::from("x"))`.
#[rustfmt::skip]
fn passes_value_on(word: &str) -> bool {
    byte(word, 0).is_ascii_uppercase() && !is_lexeme(word) && word != "Err"
        || matches!(
            word,
            "_" | "b" | "c" | "mut" | "static" | "str" | "u8" | "u16" | "u32" | "u64" | "u128"
                | "i32" | "i64" | "new" | "from" | "from_static" | "from_str" | "vec" | "into"
                | "to_string" | "to_owned" | "as_str" | "as_bytes" | "as_deref" | "trim" | "eq"
        )
}
