//! Takes secrets out of a call before it is written where others can read it.

use super::values::Values;
use crate::site::{Function, Outline};
use crate::value::encode::tag;
use crate::value::layout::Strings;
use crate::value::redact::{Redaction, Scrubber};
use crate::value::{Argument, Value, decode, user};

/// A string is searched so far, to see a secret that begins in the part that is kept.
const SEARCHED_BYTES: usize = 256;

/// What the names of a function's arguments tell, as a bit for each position.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Secrets {
    pub named: u8,
    /// In `set(key: "password", value: ..)`, the argument before names it.
    pub announced: u8,
}

impl Secrets {
    /// For the moment in which the settings change.
    pub const ALL: Self = Self { named: u8::MAX, announced: 0 };

    /// It does not allocate.
    pub fn of(outline: &Outline<'_>, redaction: &Redaction) -> Self {
        let mut secrets = Self::default();
        for (argument, position) in outline.arguments().filter(|it| it.is_held).zip(0..8) {
            secrets.named |= u8::from(redaction.may_hide(argument.name)) << position;
            secrets.announced |= u8::from(redaction.may_be_announced(argument.name)) << position;
        }
        secrets
    }

    /// `announces` judges the call's first, second or later string. It does not allocate.
    pub fn hide(self, values: &mut Values, announces: impl Fn(usize) -> bool) {
        let (mut strings, mut before) = (0, None);
        for kept in values.iter() {
            let is_in = |positions: u8| positions >> kept.position & 1 == 1;
            let follows_string = before.is_some_and(|before| before + 1 == kept.position);
            let is_announced = is_in(self.announced) && follows_string && announces(strings - 1);
            if (is_in(self.named) || is_announced) && kept.kind != tag::BOOL {
                values.hide(kept);
            }
            if kept.kind == tag::STRING {
                (strings, before) = (strings + 1, Some(kept.position));
            }
        }
    }
}

/// Whether a string is the name of a secret. One that we cannot see may be.
pub fn announces(string: Option<&&[u8]>) -> bool {
    let name = string.and_then(|bytes| str::from_utf8(bytes).ok());
    let is_secret = |name: &str| Redaction::try_with_current(|it| it.may_hide(name)) != Some(false);
    name.is_none_or(|name| name.len() <= 64 && is_secret(name))
}

/// Hides each of the first two strings in which a report would hide anything. Tells whether the
/// others are safe to keep.
pub fn search(function: &Function, values: &mut Values, strings: Strings<'_>) -> bool {
    let searched = user::shielded(|| {
        let outline = function.outline();
        let names: Vec<_> = outline.arguments().filter(|it| it.is_held).map(|it| it.name).collect();
        let kept = values.iter().filter(|kept| kept.kind == tag::STRING).zip(strings);
        let (kept, before): (Vec<_>, Vec<_>) = kept
            .map(|(kept, text)| {
                let length = kept.word.max(text.len() as u64);
                let text = decode::quoted(&text[..text.len().min(SEARCHED_BYTES)], length);
                (kept, Argument { name: names[kept.position].into(), value: Value::Shown(text) })
            })
            .unzip();
        let (mut after, redaction) = (before.clone(), Redaction::current());
        let mut scrubber = Scrubber::new(&redaction);
        scrubber.arguments(&mut after);
        scrubber.finish();
        let changed = kept.into_iter().zip(before.iter().zip(&after)).filter(|(_, (a, b))| a != b);
        changed.for_each(|(kept, _)| values.hide(kept));
    });
    searched.is_some() && values.hidden == 0
}
