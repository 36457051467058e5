//! A value as a report holds it.

use std::fmt;

/// A value with the name of its parameter, or the text of its expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The parameter or expression.
    pub name: String,
    /// What it held.
    pub value: Value,
}

/// What is known of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Its text, in the manner of `Debug`. A `…` stands where it was cut.
    Shown(String),
    /// It is a secret.
    Redacted,
    /// It was not captured.
    Missing {
        /// Its type.
        type_name: String,
        /// The reason.
        why: Missing,
    },
}

/// Why a value was not captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Missing {
    /// Its type has no `Debug`, as far as the function knows.
    NoDebug,
    /// The attribute says to skip it.
    Skipped,
    /// Formatting it could disturb the program.
    NeedsShow,
    /// It is owned, and this is a release build.
    Owned,
    /// Formatting was shed under load.
    Shed,
    /// `DIAGNOSE_CAPTURE=builtin` is set.
    BuiltinOnly,
    /// Its `Debug` or `Display` panicked or failed.
    FormatterFailed,
    /// Its call had not ended, so only the live stack was available.
    StillRunning,
    /// The call's other values used up the space.
    NoRoom,
    /// It is a part of a guard, and may be moved or changed, or hold a cell.
    NotKept,
    /// It comes from the flight recorder or a signal handler, which keep less.
    NotRecorded,
    /// The code that built the step or guard hid it.
    Hidden,
}

impl Missing {
    /// The reason, and how to get the value called `name`.
    pub fn explain(self, name: &str) -> String {
        match self {
            Self::NoDebug => {
                "its type is not known to implement `Debug`; derive it, or add the bound".into()
            }
            Self::Skipped => "the attribute skips it".into(),
            Self::NeedsShow => {
                format!("formatting it could disturb the program; add `show({name})`")
            }
            Self::Owned => format!("release builds do not format owned values; add `show({name})`"),
            Self::Shed => "formatting was shed under load; set `DIAGNOSE_CAPTURE=all`".into(),
            Self::BuiltinOnly => "`DIAGNOSE_CAPTURE=builtin` is set; unset it".into(),
            Self::FormatterFailed => "its formatter panicked or failed".into(),
            Self::StillRunning => {
                "the call had not ended; a call formats its values when it fails".into()
            }
            Self::Hidden => "it was passed with `.hidden()`".into(),
            Self::NotKept => {
                "it may be moved or changed, or hold a cell; compare it, or name it in the guard's message".into()
            }
            Self::NotRecorded => {
                "a running call keeps only its first scalars and lengths; pass what matters as one"
                    .into()
            }
            Self::NoRoom => "the other values used up the space; `skip` some".into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shown(text) => f.write_str(text),
            Self::Redacted => f.write_str("[redacted]"),
            Self::Missing { type_name, .. } => write!(f, "<{type_name}>"),
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.value)
    }
}
