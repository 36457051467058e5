//! Values that stay readable under a secret name.

use super::extent::{byte, is_word, skip, string};
use super::names::{Lower, Secrecy};

/// A number inside a variant with this many digits could be a code.
const CODE_DIGITS: usize = 6;

/// Whether `value` gives nothing away, under a name of this secrecy.
pub fn is_harmless(value: &str, secrecy: Secrecy) -> bool {
    let is_number = |digits| value.len() < digits && value.bytes().all(|b| b.is_ascii_digit());
    match value {
        "" | "true" | "false" | "None" | "null" | "Null" | "()" | "Some(true)" | "Some(false)"
        | "Bool(true)" | "Bool(false)" => true,
        _ if secrecy == Secrecy::Certain => false,
        // A PIN has at least four digits.
        _ if secrecy == Secrecy::Possible && is_number(4) => true,
        _ => is_syntax(value, secrecy == Secrecy::Possible && value.starts_with('[')),
    }
}

/// Whether `value` is made of variants, punctuation and positions, as a lexer's tokens are.
/// In a list of tokens, short words count too.
fn is_syntax(value: &str, is_list: bool) -> bool {
    let (mut at, mut owner) = (0, "");
    while at < value.len() {
        let next = byte(value, at);
        if matches!(next, b'"' | b'\'' | b'`')
            && let Some((content, after)) = string(value, at)
        {
            let content = &value[content];
            let is_sign = next == b'\'' && content.len() == 1
                || content.len() <= 3 && !content.contains(char::is_alphanumeric);
            let is_short_word = is_list && content.len() <= 6 && !looks_random(content);
            if !is_sign && !is_short_word && !is_lexeme(owner) {
                return false;
            }
            at = after;
        } else if is_word(next) {
            let end = skip(value, at, is_word);
            let word = &value[at..end];
            if next.is_ascii_digit() {
                let is_wrapped = matches!(owner, "" | "Some" | "Ok");
                if is_wrapped || word.len() >= CODE_DIGITS || value[..at].ends_with('[') {
                    return false;
                }
            } else if is_variant(word) || byte(value, end) == b':' {
                owner = word;
            } else if !matches!(word, "true" | "false") {
                return false;
            }
            at = end;
        } else if next.is_ascii() || value[at..].starts_with(super::CUT) {
            at = value.ceil_char_boundary(at + 1);
        } else {
            return false;
        }
    }
    true
}

fn is_variant(word: &str) -> bool {
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    byte(word, 0).is_ascii_uppercase()
        && word.len() <= 24
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (word.len() <= 6 || capitals * 5 <= word.len() * 2)
}

/// Whether a variant of this name holds a piece of a program.
#[rustfmt::skip]
pub fn is_lexeme(variant: &str) -> bool {
    matches!(
        variant,
        "Ident" | "Identifier" | "Keyword" | "Punct" | "Op" | "Operator" | "Symbol" | "Word"
            | "Comment" | "Whitespace"
    )
}

/// Whether `word` looks generated or chosen as a password, and not like a word or a number.
pub fn looks_random(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// Whether the text at `at` goes on as a sentence does: `invalid token: expected ','`.
pub fn is_prose(text: &str, at: usize, secrecy: Secrecy) -> bool {
    let end = skip(text, at, |byte| byte.is_ascii_alphabetic());
    let stops = |at| matches!(byte(text, at), 0 | b' ' | b'\n' | b'"' | b'\\' | b')' | b'`');
    if end == at || !(stops(end) || b",.:;".contains(&byte(text, end)) && stops(end + 1)) {
        return false;
    }
    let word = Lower::new(&text[at..end]);
    let goes_on = byte(text, end) == b' ' && byte(text, end + 1).is_ascii_lowercase();
    let is_scheme = matches!(word.get(), b"basic" | b"bearer" | b"digest" | b"token");
    opens_sentence(word.get()) && (goes_on || !is_scheme)
        || goes_on && !is_scheme && secrecy < Secrecy::Certain && end - at < 12
}

/// The words with which error messages tend to go on after a colon.
#[rustfmt::skip]
fn opens_sentence(word: &[u8]) -> bool {
    matches!(
        word,
        b"a" | b"access" | b"an" | b"at" | b"authentication" | b"bad" | b"can" | b"cannot"
            | b"connection" | b"could" | b"denied" | b"does" | b"empty" | b"end" | b"entity"
            | b"environment" | b"error" | b"expected" | b"expired" | b"failed" | b"field" | b"file"
            | b"found" | b"header" | b"incorrect" | b"input" | b"invalid" | b"is" | b"it"
            | b"length" | b"malformed" | b"mismatch" | b"missing" | b"must" | b"needs" | b"no"
            | b"not" | b"operation" | b"permission" | b"rejected" | b"request" | b"required"
            | b"revoked" | b"scheme" | b"should" | b"string" | b"the" | b"timed" | b"timeout"
            | b"token" | b"tokens" | b"too" | b"unable" | b"unauthorized" | b"unexpected"
            | b"unknown" | b"unsupported" | b"value" | b"was" | b"wrong"
    )
}
