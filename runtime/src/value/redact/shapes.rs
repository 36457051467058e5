//! Secrets that show by their shape, whatever they are called.

use super::extent::{after_quote, byte, escaped_blank, is_word, skip};
use super::harmless::{is_prose, looks_random};
use super::names::Secrecy;
use super::trigrams::Trigrams;
use super::{CUT, Span};

/// How the keys of well-known services begin. `eyJ` begins a JSON web token.
const KEY_PREFIXES: [&str; 16] = [
    "AIza",
    "AKIA",
    "ASIA",
    "eyJ",
    "gho_",
    "ghp_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "rk_live_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "xoxb-",
    "xoxp-",
];
/// Issued keys, and tokens that stand as a URL's user, are at least this long.
const KEY_BYTES: usize = 20;

/// Adds words of which every secret of a known shape holds one.
pub const fn add_telling_words(trigrams: &mut Trigrams) {
    trigrams.add_all(&KEY_PREFIXES);
    trigrams.add_all(&["://", "Basic", "Bearer", "BEGIN"]);
}

/// The secret that `word` is or introduces.
pub fn find(text: &str, word: &Span) -> Option<Span> {
    let name = &text[word.clone()];
    match byte(text, word.end) {
        b':' if text[word.end..].starts_with("://") => url_credentials(text, word.end + 3),
        b' ' if name.ends_with("-----BEGIN") => pem_body(text, word.end),
        b' ' if name.eq_ignore_ascii_case("bearer") => {
            let token = token(text, skip(text, word.end, |byte| byte == b' '));
            (!token.is_empty() && !is_prose(text, token.start, Secrecy::Certain)).then_some(token)
        }
        b' ' if name == "Basic" => {
            let token = token(text, word.end + 1);
            let capitals = text[token.clone()].bytes().filter(u8::is_ascii_uppercase).count();
            let is_base64 = token.len().is_multiple_of(4) || text[..token.end].ends_with(CUT);
            (is_base64 && token.len() >= 8 && (2..token.len()).contains(&capitals)).then_some(token)
        }
        _ => issued_key(text, word),
    }
}

fn issued_key(text: &str, word: &Span) -> Option<Span> {
    let name = &text[word.clone()];
    let is_long = name.len() >= KEY_BYTES || name.len() >= 8 && text[word.end..].starts_with(CUT);
    if !is_long || !KEY_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        return None;
    }
    let is_mixed = looks_random(name) || name.contains(|c: char| c.is_ascii_uppercase());
    is_mixed.then(|| token(text, word.start))
}

/// The run of characters that HTTP allows in a token, with the mark of a cut.
fn token(text: &str, start: usize) -> Span {
    let end = skip(text, start, |byte| is_word(byte) || b"-.~+/=%|:!@#$*".contains(&byte));
    let end = start + text[start..end].trim_end_matches(['.', ':']).len();
    start..if end > start && text[end..].starts_with(CUT) { end + CUT.len() } else { end }
}

/// What stands between the two lines of dashes, or up to where the block was cut.
fn pem_body(text: &str, label: usize) -> Option<Span> {
    let dashes = skip(text, label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let start = text[dashes..].starts_with("-----").then_some(dashes + 5)?;
    let ends = |&at: &usize| byte(text, at) == b'"' || text.as_bytes()[at..].starts_with(b"-----");
    let end = (start..text.len()).find(ends).unwrap_or(text.len());
    let end = if byte(text, end) == b'"' { text[..end].trim_end_matches('\\').len() } else { end };
    (end > start).then_some(start..end)
}

/// The password in `user:password@host`, or a token that stands alone before the `@`.
fn url_credentials(text: &str, start: usize) -> Option<Span> {
    let rest = &text[start..url_end(text, start)];
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    let Some(colon) = authority.find([':', '@']).filter(|&at| byte(rest, at) == b':') else {
        return authority
            .rfind('@')
            .filter(|&at| at >= KEY_BYTES)
            .map(|at| start..start + at)
            .or_else(|| {
                // The user may be an e-mail address.
                let (colon, at) = (authority.find(':')?, authority.rfind('@')?);
                (colon + 1 < at).then_some(start + colon + 1..start + at)
            });
    };
    let after_port = skip(rest, colon + 1, |byte| byte.is_ascii_digit());
    let has_port = after_port > colon + 1 && b"\0/?#,)]".contains(&byte(rest, after_port));
    let end = match authority.rfind('@') {
        Some(at) => at,
        None if has_port || rest.starts_with('[') => return None,
        // People leave `/` and `#` in passwords unescaped, and a cut may have taken the `@`.
        None => rest.find('@').or_else(|| rest.find(CUT).map(|cut| cut + CUT.len()))?,
    };
    (end > colon + 1).then_some(start + colon + 1..start + end)
}

fn url_end(text: &str, mut at: usize) -> usize {
    loop {
        at = skip(text, at, |byte| byte > b' ' && !b"\"\\:".contains(&byte));
        at = match byte(text, at) {
            b':' if !text[at..].starts_with("://") => at + 1,
            b'\\' if after_quote(text, at).or(escaped_blank(text, at)).is_none() => {
                skip(text, at, |byte| byte == b'\\')
            }
            _ => return at,
        };
    }
}
