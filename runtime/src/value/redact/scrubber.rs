//! Hides the secrets of all the texts of one finding together.

use super::echo::Hidden;
use super::harmless::is_harmless;
use super::names::Secrecy;
use super::{CUT, Redaction, Span, code, scan};
use crate::location::{Location, Snippet};
use crate::value::{Argument, Value};

/// A value is cut to this many bytes, once its secrets are hidden.
const VALUE_BYTES: usize = 2048;
/// A message, cause, note or label is cut to this many bytes.
const MESSAGE_BYTES: usize = 8192;

/// Gathers texts, so that a value hidden in one is hidden in all. `finish` rewrites them.
pub(crate) struct Scrubber<'a> {
    redaction: &'a Redaction,
    hidden: Hidden,
    texts: Vec<Text<'a>>,
}

struct Text<'a> {
    text: &'a mut String,
    secrets: Vec<Span>,
    /// Literals that are secret if they prove to be a hidden value.
    literals: Vec<Span>,
    form: Form,
}

enum Form {
    /// Secrets become `[redacted]`, and then the text is cut to this many bytes.
    Within(usize),
    /// Secrets become as many asterisks as they have code points.
    SameWidth,
}

impl<'a> Scrubber<'a> {
    pub fn new(redaction: &'a Redaction) -> Self {
        Self { redaction, hidden: Hidden::default(), texts: Vec::new() }
    }

    /// Takes free text, which may embed `Debug` text.
    pub fn text(&mut self, text: &'a mut String) {
        self.text_within(text, MESSAGE_BYTES);
    }

    fn text_within(&mut self, text: &'a mut String, limit: usize) {
        let secrets = self.scan(text);
        self.texts.push(Text { text, secrets, literals: Vec::new(), form: Form::Within(limit) });
    }

    /// Takes Rust source, of which only literals and comments can hold secrets.
    pub fn code(&mut self, text: &'a mut String) {
        if self.redaction.off {
            return;
        }
        let found = code::literals(text, self.redaction);
        for secret in &found.secret {
            self.hidden.learn_string(&text[secret.clone()]);
        }
        let (secrets, literals) = (found.secret, found.other);
        self.texts.push(Text { text, secrets, literals, form: Form::SameWidth });
    }

    /// Takes free text that may be a piece of Rust source.
    pub fn text_or_code(&mut self, text: &'a mut String) {
        let mut secrets = self.scan(text);
        let mut literals = Vec::new();
        if !self.redaction.off {
            let found = code::literals(text, self.redaction);
            secrets.extend(found.secret);
            literals = found.other;
        }
        self.texts.push(Text { text, secrets, literals, form: Form::Within(MESSAGE_BYTES) });
    }

    /// Takes lines of `file`, whose columns must still hold afterwards.
    pub fn snippet(&mut self, file: &str, snippet: &'a mut Snippet) {
        let text = &mut snippet.text;
        if file.ends_with(".rs") {
            return self.code(text);
        }
        let secrets = self.scan(text);
        self.texts.push(Text { text, secrets, literals: Vec::new(), form: Form::SameWidth });
    }

    pub fn location(&mut self, location: &'a mut Location) {
        let mut next = Some(location);
        while let Some(Location { file, snippet, generated, .. }) = next {
            if let Some(snippet) = snippet {
                self.snippet(file, snippet);
            }
            if file.contains("://") {
                self.text(file);
            }
            next = generated.as_deref_mut();
        }
    }

    /// Takes the arguments of a call, or the operands of a guard.
    pub fn arguments(&mut self, arguments: &'a mut [Argument]) {
        // In `set(key: "password", value: ..)`, one argument names the next.
        let mut announced = None;
        for Argument { name, value } in arguments {
            let own = self.redaction.secrecy_within(name);
            let secrecy =
                own.max(announced.take().filter(|_| self.redaction.may_be_announced(name)));
            let is_secret = is_secret(value, secrecy);
            // An operand that is a literal has its value for a name.
            if name.contains('"') {
                self.code(name);
            }
            if is_secret && !self.redaction.off {
                if let Value::Shown(text) = &*value {
                    self.hidden.learn(text);
                }
                *value = Value::Redacted;
            } else if let Value::Shown(text) = value {
                if text.starts_with('"') && text.len() <= 64 && !text.contains(' ') {
                    announced = self.redaction.secrecy(text);
                }
                self.text_within(text, VALUE_BYTES);
            }
        }
    }

    /// Whether `arguments` would hide the whole of its value.
    pub fn hides(&self, Argument { name, value }: &Argument) -> bool {
        let secrecy = self.redaction.secrecy_within(name).filter(|_| !self.redaction.off);
        *value == Value::Redacted || is_secret(value, secrecy)
    }

    fn scan(&mut self, text: &str) -> Vec<Span> {
        if self.redaction.off {
            return Vec::new();
        }
        let secrets = scan::secrets(text, self.redaction);
        for secret in &secrets {
            self.hidden.learn(&text[secret.clone()]);
        }
        secrets
    }

    /// `text` without its secrets, at its full length. It is copied only once, as it may be large.
    pub(super) fn apply(mut self, text: &str) -> String {
        let mut secrets = self.scan(text);
        self.hidden.index().find(text, &mut secrets);
        hide(text, secrets, &Form::Within(usize::MAX))
    }

    /// Rewrites every text that was taken.
    pub fn finish(mut self) {
        let echoes = self.hidden.index();
        for Text { text, mut secrets, literals, form } in self.texts {
            secrets
                .extend(literals.into_iter().filter(|at| echoes.is_short_value(&text[at.clone()])));
            echoes.find(text, &mut secrets);
            if !secrets.is_empty() {
                *text = hide(text, secrets, &form);
            }
            if let Form::Within(limit) = form
                && text.len() > limit
            {
                text.truncate(text.floor_char_boundary(limit - CUT.len()));
                text.push_str(CUT);
                text.shrink_to_fit();
            }
        }
    }
}

fn is_secret(value: &Value, secrecy: Option<Secrecy>) -> bool {
    secrecy.is_some_and(|secrecy| match value {
        Value::Shown(text) => !is_harmless(text, secrecy),
        _ => secrecy > Secrecy::Possible,
    })
}

fn hide(text: &str, mut secrets: Vec<Span>, form: &Form) -> String {
    secrets.retain(|secret| !secret.is_empty());
    crate::order::sort_by_key(&mut secrets, |secret| secret.start);
    secrets.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    let (mut shown, mut at) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        shown.push_str(&text[at..secret.start]);
        at = secret.end;
        match form {
            Form::Within(_) => shown.push_str("[redacted]"),
            Form::SameWidth => {
                shown.extend(text[secret].chars().map(|c| if c == '\n' { c } else { '*' }));
            }
        }
    }
    shown + &text[at..]
}
