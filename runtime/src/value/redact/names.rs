//! Tells secret names from ordinary ones, by whole words.

use super::Redaction;
use super::trigrams::Trigrams;

/// How sure a name makes it that its value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    /// `tokens`, `pass`, `pin`: a small number under such a name is a count or an index.
    Possible,
    /// `token`, `auth`: a lexer's token or an enum of methods has the same name.
    Likely,
    /// `password`, `api_key`.
    Certain,
}

/// No word of ours is longer, so only this much of a word's end is looked at.
const WORD_BYTES: usize = 16;

impl Redaction {
    /// Judges one name: `apiKey`, `X-Auth-Token`, `DB_PASSWORD`.
    pub(super) fn secrecy(&self, name: &str) -> Option<Secrecy> {
        let found = if self.has_own_secret(name) { Secrecy::Certain } else { built_in(name)? };
        let is_exempt = |exempt: &Vec<String>| {
            let mut words = words(name);
            starts_with(&mut words, exempt) && words.next().is_none()
        };
        (!self.exempt.iter().any(is_exempt)).then_some(found)
    }

    /// Judges a pattern or an expression by the most secret name in it.
    pub(super) fn secrecy_within(&self, code: &str) -> Option<Secrecy> {
        code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
            .filter_map(|name| self.secrecy(name))
            .max()
    }

    fn has_own_secret(&self, name: &str) -> bool {
        self.secret.iter().any(|secret| {
            let mut rest = words(name);
            loop {
                let mut after = rest.clone();
                if starts_with(&mut after, secret) {
                    return after.last().is_none_or(|last| !describes(Lower::new(last).get()));
                }
                if rest.next().is_none() {
                    return false;
                }
            }
        })
    }
}

fn built_in(name: &str) -> Option<Secrecy> {
    let (mut found, mut last) = (None, Lower::new(""));
    for word in words(name) {
        let word = Lower::new(word);
        found = found.max(of_word(last.get(), word.get()));
        last = word;
    }
    let found = found?;
    let is_exempt = describes(last.get())
        || found < Secrecy::Certain && matches!(last.get(), b"url" | b"uri" | b"stream" | b"tree")
        || words(name).next().is_some_and(|first| {
            matches!(Lower::new(first).get(), b"max" | b"min" | b"num" | b"unexpected")
        });
    (!is_exempt).then_some(found)
}

#[rustfmt::skip]
const CERTAIN: &[&str] = &[
    "authorisation", "authorization", "bearer", "cookie", "cookies", "credential", "credentials",
    "creds", "cvc", "cvv", "jsessionid", "jwt", "otp", "passcode", "passphrase", "passwords",
    "phpsessid", "psk", "pw", "pwd", "secrets", "sessionid", "ssn", "totp",
];
/// Secret also at the end of a word: `PGPASSWORD`.
const CERTAIN_ENDS: &[&str] = &["passwd", "password", "secret"];
const LIKELY: &[&str] = &["auth", "oauth", "token"];
const POSSIBLE: &[&str] = &["pass", "pin", "tokens"];
/// Words that are secret only together.
#[rustfmt::skip]
const PAIRS: &[(&str, &str)] = &[
    ("amz", "signature"), ("card", "number"), ("credit", "card"), ("pass", "phrase"),
    ("pin", "code"), ("recovery", "code"), ("recovery", "codes"), ("recovery", "phrase"),
    ("seed", "phrase"), ("session", "id"),
];

/// Adds words of which every secret name of ours holds one.
pub const fn add_telling_words(trigrams: &mut Trigrams) {
    trigrams.add_all(CERTAIN);
    trigrams.add_all(CERTAIN_ENDS);
    trigrams.add_all(LIKELY);
    trigrams.add_all(POSSIBLE);
    trigrams.add(b"key");
    let mut pairs = PAIRS;
    while let [(first, _), rest @ ..] = pairs {
        trigrams.add(first.as_bytes());
        pairs = rest;
    }
}

fn of_word(before: &[u8], word: &[u8]) -> Option<Secrecy> {
    let is_in = |words: &[&str]| words.iter().any(|known| known.as_bytes() == word);
    // What kind of key or token it is stands in the word before, or in the same: `apikey`.
    let kind_of =
        |end: &[u8]| word.strip_suffix(end).map(|it| if it.is_empty() { before } else { it });
    let is_certain = CERTAIN_ENDS.iter().any(|end| word.ends_with(end.as_bytes()))
        || is_in(CERTAIN)
        || PAIRS.iter().any(|pair| (pair.0.as_bytes(), pair.1.as_bytes()) == (before, word))
        || kind_of(b"key").or_else(|| kind_of(b"keys")).is_some_and(is_secret_kind_of_key)
        || kind_of(b"token").is_some_and(is_secret_kind_of_token)
        || is_in(POSSIBLE) && is_secret_kind_of_token(before);
    match () {
        () if is_certain => Some(Secrecy::Certain),
        () if is_in(LIKELY) => Some(Secrecy::Likely),
        () => is_in(POSSIBLE).then_some(Secrecy::Possible),
    }
}

#[rustfmt::skip]
fn is_secret_kind_of_token(word: &[u8]) -> bool {
    matches!(
        word,
        b"access" | b"api" | b"auth" | b"card" | b"csrf" | b"db" | b"id" | b"refresh" | b"session"
            | b"user"
    )
}

#[rustfmt::skip]
fn is_secret_kind_of_key(word: &[u8]) -> bool {
    matches!(
        word,
        b"api" | b"private" | b"priv" | b"secret" | b"access" | b"signing" | b"encryption"
            | b"decryption" | b"master" | b"session" | b"license" | b"licence" | b"ssh" | b"hmac"
            | b"aes" | b"account" | b"shared" | b"auth" | b"subscription"
    )
}

/// Whether a name that ends in `word` tells about a secret without holding it.
#[rustfmt::skip]
fn describes(word: &[u8]) -> bool {
    matches!(
        word,
        b"count" | b"len" | b"kind" | b"length" | b"size" | b"type" | b"index" | b"limit"
            | b"offset" | b"position" | b"span" | b"name" | b"path" | b"file" | b"dir"
            | b"endpoint" | b"ttl" | b"timeout" | b"expiry" | b"at" | b"policy" | b"method"
            | b"mode" | b"scheme" | b"provider" | b"error" | b"attempts"
    )
}

/// The words of a name that the user gave, unless it has none.
pub fn owned_words(name: &str) -> Option<Vec<String>> {
    Some(words(name).map(str::to_owned).collect::<Vec<_>>()).filter(|words| !words.is_empty())
}

fn starts_with<'a>(words: &mut impl Iterator<Item = &'a str>, start: &[String]) -> bool {
    start.iter().all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted)))
}

/// Splits at separators, digits and changes of case: `myAPIKey2` is `my`, `API` and `Key`.
fn words(mut name: &str) -> impl Iterator<Item = &str> + Clone {
    let is_small = |byte: &u8| byte.is_ascii_lowercase() || !byte.is_ascii();
    std::iter::from_fn(move || {
        name =
            &name[name.bytes().position(|byte| is_small(&byte) || byte.is_ascii_uppercase())?..];
        let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = name.bytes().skip(capitals).take_while(is_small).count();
        let length = if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small };
        let word;
        (word, name) = name.split_at(length);
        Some(word)
    })
}

/// The end of a word in lower case, without an allocation.
pub struct Lower {
    bytes: [u8; WORD_BYTES],
    length: usize,
}

impl Lower {
    pub fn new(word: &str) -> Self {
        let end = &word.as_bytes()[word.len().saturating_sub(WORD_BYTES)..];
        let mut bytes = [0; WORD_BYTES];
        for (lower, byte) in bytes.iter_mut().zip(end) {
            *lower = byte.to_ascii_lowercase();
        }
        Self { bytes, length: end.len() }
    }

    pub fn get(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}
