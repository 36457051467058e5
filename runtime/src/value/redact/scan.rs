//! Finds the secrets in `Debug` text, JSON, settings and messages, in one pass.

use std::cell::Cell;

use super::extent::{
    Until, after_quote, byte, is_boundary, is_word, skip, skip_blank, string, value_end,
};
use super::harmless::{is_harmless, is_lexeme, is_prose, looks_random};
use super::names::{self, Lower, Secrecy};
use super::trigrams::Trigrams;
use super::{CUT, Redaction, Span, shapes};

/// A quoted key with spaces in it is at most this long.
const KEY_BYTES: usize = 64;

static TELLING: Trigrams = {
    let mut trigrams = Trigrams::EMPTY;
    names::add_telling_words(&mut trigrams);
    shapes::add_telling_words(&mut trigrams);
    trigrams
};

/// The secrets in `text`, in order.
pub fn secrets(text: &str, redaction: &Redaction) -> Vec<Span> {
    let mut scan = Scan { text, redaction, brackets: Cell::new((0, 0)), judged: 0 };
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(word) = next_word(text, at, redaction) {
        let secret = shapes::find(text, &word).or_else(|| scan.named(&word));
        at = secret.as_ref().map_or(word.end, |secret| secret.end).max(word.end).max(at + 1);
        found.extend(secret);
    }
    found
}

/// The next name that may be secret, or may introduce a secret. Before `://` it can be empty.
fn next_word(text: &str, from: usize, redaction: &Redaction) -> Option<Span> {
    let from = text.ceil_char_boundary(from);
    let hit = if redaction.secret.is_empty() {
        text.floor_char_boundary(TELLING.find(text.as_bytes(), from)?)
    } else {
        let begins = |at| is_name(text, at) || text[at..].starts_with("://");
        (from..text.len()).find(|&at| text.is_char_boundary(at) && begins(at))?
    };
    let mut start = name_start(text, from, hit);
    let end = name_end(text, hit);
    // The letters of an escape are not part of the name: `\npassword`, `%26token`.
    start += match &text.as_bytes()[start.saturating_sub(1)..end] {
        [b'\\', b'n' | b'r' | b't', ..] => 1,
        [b'%', b'2', b'0' | b'6', ..] | [b'%', b'3', b'F', ..] => 2,
        _ => 0,
    };
    Some(start..end)
}

fn name_start(text: &str, floor: usize, inside: usize) -> usize {
    let outside = text[floor..inside].char_indices().rfind(|&(at, _)| !is_name(text, floor + at));
    outside.map_or(floor, |(at, sign)| floor + at + sign.len_utf8())
}

fn is_name(text: &str, at: usize) -> bool {
    match byte(text, at) {
        // In UTF-8, this byte begins the punctuation, with the mark of a cut.
        0xe2 => false,
        byte => is_word(byte) || byte == b'-' || !byte.is_ascii(),
    }
}

fn name_end(text: &str, start: usize) -> usize {
    (start..text.len()).find(|&at| !is_name(text, at)).unwrap_or(text.len())
}

struct Scan<'a> {
    text: &'a str,
    redaction: &'a Redaction,
    /// A position, and a bit for each bracket that is open there, set for a parenthesis.
    brackets: Cell<(usize, u64)>,
    /// Values before here were read and found harmless. Reading them again would be quadratic.
    judged: usize,
}

impl Scan<'_> {
    /// The value that `word` names, if it is a secret.
    fn named(&mut self, word: &Span) -> Option<Span> {
        let text = self.text;
        let mut name = word.clone();
        if text[word.clone()].eq_ignore_ascii_case("key")
            && text[..word.start].ends_with([' ', '.'])
        {
            name.start = name_start(text, 0, word.start - 1);
        }
        let secrecy = self.redaction.secrecy(&text[name.clone()])?;
        if secrecy < Secrecy::Certain && word.start < self.judged {
            return None;
        }
        let value = self.value_of(&name, secrecy)?;
        if is_harmless(text[value.clone()].trim(), secrecy) {
            self.judged = self.judged.max(value.end);
            return None;
        }
        Some(value)
    }

    fn value_of(&self, name: &Span, secrecy: Secrecy) -> Option<Span> {
        let text = self.text;
        let lead = text[..name.start].bytes().next_back().unwrap_or(b'\n');
        if matches!(lead, b'"' | b'\'')
            && let Some(value) = self.after_quoted(name)
        {
            return Some(value);
        }
        if byte(text, name.start).is_ascii_uppercase()
            && let Some(content) = self.content_of_type(name, secrecy)
        {
            return Some(content);
        }
        let after = skip(text, name.end, |byte| byte == b']');
        let sign = skip(text, after, |byte| byte == b' ');
        let spaces = |at| skip(text, at, |byte| byte == b' ' || byte == b'\t');
        match &text.as_bytes()[sign..] {
            [b':', b':', ..] => None,
            // A path or a host: `/etc/passwd: not found`, `http://auth:8080`.
            [b':', ..] if lead == b'/' => None,
            [b'=' | b'!', b'=', ..] => self.quoted(spaces(sign + 2)),
            [b'=', b'>', ..] | [b':', b'=', ..] => Some(self.until(spaces(sign + 2), Until::Space)),
            [b':', ..] => self.after_colon(name, spaces(sign + 1), secrecy),
            [b'=', ..] if sign > after => self.after_assignment(name, spaces(sign + 1)),
            [b'=', ..] => Some(self.until(sign + 1, Until::Space)),
            [b'%', b'3', b'D' | b'd', ..] => Some(self.until(sign + 3, Until::Space)),
            [b'>', ..] if lead == b'<' => {
                let end = skip(text, sign + 1, |byte| byte != b'<');
                let is_closed = byte(text, end + 1) == b'/' || text[sign..end].contains(CUT);
                is_closed.then_some(sign + 1..end)
            }
            [b',', ..] if lead == b'(' && byte(text, name.start).is_ascii_uppercase() => {
                self.quoted(skip_blank(text, sign + 1))
            }
            _ if sign > after => self.after_space(name, sign, secrecy),
            _ => None,
        }
    }

    /// `"password": x`, `("password", x)`, `"--password" "x"`, `name: "password", value: x`.
    fn after_quoted(&self, name: &Span) -> Option<Span> {
        let text = self.text;
        let rest = text.as_bytes()[name.end..].iter().take(KEY_BYTES);
        let key_end = name.end + rest.take_while(|&&byte| is_word(byte) || byte == b' ').count();
        let after = after_quote(text, key_end)?;
        let sign = skip_blank(text, skip(text, after, |byte| byte == b')' || byte == b']'));
        let next = skip_blank(text, sign + 1);
        let is_flag = byte(text, name.start) == b'-';
        let start = match byte(text, sign) {
            b':' => next,
            _ if key_end > name.end => return None,
            b'=' => skip_blank(text, skip(text, sign, |byte| byte == b'=' || byte == b'>')),
            b',' => {
                let opener = text[..name.start - 1].trim_end_matches('\\').bytes().next_back();
                let is_next = is_flag || sign == after && self.is_in_parentheses(name.start);
                match self.value_field(next) {
                    _ if is_next => next,
                    Some(start) => start,
                    None if opener == Some(b'[') && sign == after => {
                        let value = self.quoted(next)?;
                        return (byte(text, value.end) == b']').then_some(value);
                    }
                    None => return None,
                }
            }
            _ if is_flag && sign > after => return self.quoted(sign),
            _ => return None,
        };
        let is_next_flag = is_flag
            && after_quote(text, start).is_some_and(|content| text[content..].starts_with("--"));
        (!is_next_flag).then(|| self.until(start, Until::Comma))
    }

    fn is_in_parentheses(&self, at: usize) -> bool {
        let (from, open) = self.brackets.get();
        let open =
            self.text.as_bytes()[from.min(at)..at].iter().fold(open, |open, sign| match sign {
                b'(' | b'[' | b'{' => open << 1 | u64::from(*sign == b'('),
                b')' | b']' | b'}' => open >> 1,
                _ => open,
            });
        self.brackets.set((at, open));
        open & 1 == 1
    }

    /// Where the value starts, if a field called `value` stands at `at`.
    fn value_field(&self, at: usize) -> Option<usize> {
        let text = self.text;
        let name = after_quote(text, at).unwrap_or(at);
        let end = skip(text, name, is_word);
        let colon = after_quote(text, end).unwrap_or(end);
        (text[name..end].eq_ignore_ascii_case("value") && byte(text, colon) == b':')
            .then(|| skip_blank(text, colon + 1))
    }

    /// The inside of `Password(..)`, `Credentials { .. }` or `Auth::Basic(..)`.
    fn content_of_type(&self, name: &Span, secrecy: Secrecy) -> Option<Span> {
        let text = self.text;
        let mut open = name.end;
        if text[open..].starts_with("::") {
            open = skip(text, open + 2, is_word);
            let variant = &text[name.end + 2..open];
            if secrecy < Secrecy::Certain && (is_lexeme(variant) || variant == "Number") {
                return None;
            }
        }
        open += usize::from(text[open..].starts_with(" {"));
        if !matches!(byte(text, open), b'(' | b'{') {
            return None;
        }
        let end = self.until(open, Until::Space).end;
        let inside = &text[open + 1..end];
        let inside = inside.strip_suffix([')', '}']).unwrap_or(inside).trim_end();
        let end = open + 1 + inside.len();
        Some(end - inside.trim_start().len()..end)
    }

    fn after_colon(&self, name: &Span, start: usize, secrecy: Secrecy) -> Option<Span> {
        let text = self.text;
        let lead = text[..name.start].trim_end_matches(' ');
        let starts_line = lead.ends_with('\n') || lead.ends_with("\\n");
        // In a file of settings, a passphrase may read like a sentence.
        let is_setting = starts_line && secrecy == Secrecy::Certain;
        if !is_setting && is_prose(text, start, secrecy) || text[start..].starts_with("&str") {
            return None;
        }
        let first = &text[start..skip(text, start, is_word)];
        let has_scheme = ["Basic", "Bearer", "Digest", "Token"].contains(&first);
        let key = Lower::new(&text[name.clone()]);
        let is_header = (key.get().ends_with(b"cookie") || key.get().ends_with(b"authorization"))
            && !first.is_empty()
            && !matches!(first, "Some" | "None" | "true" | "false");
        let is_field = lead.is_empty() || lead.ends_with(['{', ',', '(']) || starts_line;
        let until = match () {
            () if is_header && !lead.ends_with(['{', ',']) => Until::LineEnd,
            () if after_quote(text, start).is_some() => Until::Space,
            () if is_field || has_scheme => Until::Comma,
            () => Until::Space,
        };
        (!self.ends_prompt(name, start)).then(|| self.until(start, until))
    }

    /// Whether the mark at `at` closes a string such as `"Your password: "`, and opens no value.
    fn ends_prompt(&self, name: &Span, at: usize) -> bool {
        let text = self.text;
        let Some(after) = after_quote(text, at) else { return false };
        let words = text[..name.start].bytes().rev().take(KEY_BYTES);
        let words = words.take_while(|&byte| is_word(byte) || byte == b' ').count();
        let lead = text[..name.start - words].strip_suffix(&text[at..after]);
        lead.is_some_and(|lead| lead.is_empty() || lead.ends_with([' ', '(', '[']))
            && is_boundary(text, after)
    }

    /// `password = x` is a setting, unless it reads as code.
    fn after_assignment(&self, name: &Span, start: usize) -> Option<Span> {
        let text = self.text;
        let path_end = skip(text, start, |byte| is_word(byte) || b"&.:".contains(&byte));
        let is_call = matches!(byte(text, path_end), b'(' | b'[')
            && byte(text, start).is_ascii_lowercase()
            && !looks_random(&text[start..path_end]);
        let is_binding = ["let ", "mut "].iter().any(|word| text[..name.start].ends_with(word));
        let is_code = after_quote(text, start).is_none() && (is_call || is_binding);
        (!is_code).then(|| self.until(start, Until::Space))
    }

    /// `--password x`, `wrong password "x"`, `token is 9f8e7d6c5b4a`.
    fn after_space(&self, name: &Span, start: usize, secrecy: Secrecy) -> Option<Span> {
        let text = self.text;
        if text[name.clone()].starts_with("--") {
            return (byte(text, start) != b'-').then(|| self.until(start, Until::Space));
        }
        let verb = ["is ", "was "].iter().find(|verb| text[start..].starts_with(**verb));
        let start = start + verb.map_or(0, |verb| verb.len());
        let shortest = if secrecy == Secrecy::Certain { 6 } else { 12 };
        let could_be = |word: &str| word.len() >= shortest && looks_random(word);
        if after_quote(text, start).is_some_and(|content| is_word(byte(text, content))) {
            let first = after_quote(text, start)?;
            let first = &text[first..name_end(text, first)];
            let is_secret = secrecy == Secrecy::Certain && byte(text, start) != b'`';
            return (is_secret || could_be(first)).then(|| self.until(start, Until::Space));
        }
        could_be(&text[start..name_end(text, start)]).then(|| self.until(start, Until::Space))
    }

    fn until(&self, start: usize, until: Until) -> Span {
        let start = start.min(self.text.len());
        start..value_end(self.text, start, until)
    }

    /// The string at `at`, with its marks.
    fn quoted(&self, at: usize) -> Option<Span> {
        string(self.text, at).map(|(_, end)| at..end)
    }
}
