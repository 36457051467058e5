//! The kinds of finding.

use std::borrow::Cow;
use std::fmt;

/// How serious a finding is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Information, not a problem.
    None,
    /// A minor or expected problem.
    Note,
    /// A problem that the program got past.
    Warning,
    /// A failure.
    #[default]
    Error,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A kind of finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Stable and unique, such as `error-returned`.
    pub id: Cow<'static, str>,
    /// For people, such as `ErrorReturned`.
    pub name: Cow<'static, str>,
    /// The level of its findings, unless they set their own.
    pub level: Level,
    /// One sentence.
    pub summary: Cow<'static, str>,
    /// What it means and what to do.
    pub description: Cow<'static, str>,
    /// Where to read more.
    pub help_url: Option<Cow<'static, str>>,
    /// Labels for filtering.
    pub tags: Cow<'static, [Cow<'static, str>]>,
}

impl Rule {
    /// An `Err` left `main`, a `report` function or a test, or was passed to `report`.
    pub const ERROR_RETURNED: Self = Self::built_in(
        "error-returned",
        "ErrorReturned",
        Level::Error,
        "A function returned an error.",
        "An error left `main`, a `report` function or a test, or was passed to `diagnose::report`. \
         The finding is located where the error began, and lists each call that it passed through.",
    );
    /// A thread panicked.
    pub const PANIC: Self = Self::built_in(
        "panic",
        "Panic",
        Level::Error,
        "A thread panicked.",
        "The finding lists the annotated calls that the panic unwound, with their arguments.",
    );
    /// A guard was false.
    pub const GUARD_VIOLATED: Self = Self::built_in(
        "guard-violated",
        "GuardViolated",
        Level::Error,
        "A guard was false.",
        "A precondition, postcondition, invariant or check did not hold. The finding names the \
         clause that failed and the values of its parts.",
    );
    /// No process evaluated a guard.
    pub const GUARD_UNREACHED: Self = Self::built_in(
        "guard-unreached",
        "GuardUnreached",
        Level::Note,
        "A guard was never evaluated.",
        "No process of this run reached the guard, so nothing shows that it holds.",
    );
    /// An error was thrown away.
    pub const ERROR_SWALLOWED: Self = Self::built_in(
        "error-swallowed",
        "ErrorSwallowed",
        Level::Warning,
        "An error was thrown away.",
        "An annotated function returned an error, and its caller discarded it unread.",
    );
    /// A process died.
    pub const CRASH: Self = Self::built_in(
        "crash",
        "Crash",
        Level::Error,
        "The process died without unwinding.",
        "A signal, a stack overflow or an abort ended the process, or it had not ended when its \
         record was read. The finding lists the annotated calls that were running.",
    );
    /// A cache of plans keeps missing.
    pub const PLAN_RECOMPILED: Self = Self::built_in(
        "plan-recompiled",
        "PlanRecompiled",
        Level::Warning,
        "A plan was compiled again and again.",
        "The guards of a cached plan keep failing, or its cache is full. Loosen the guard that the \
         finding names, for example with a wildcard dimension, or give the cache more room.",
    );

    /// A rule that is known only at run time. Declare others with [`rule!`](crate::rule).
    pub fn new(id: impl Into<String>, level: Level, summary: impl Into<String>) -> Self {
        let (id, summary): (Cow<_>, Cow<_>) = (id.into().into(), summary.into().into());
        Self {
            name: id.clone(),
            id,
            level,
            description: summary.clone(),
            summary,
            ..Self::default()
        }
    }

    const fn built_in(
        id: &'static str,
        name: &'static str,
        level: Level,
        summary: &'static str,
        description: &'static str,
    ) -> Self {
        Self {
            id: Cow::Borrowed(id),
            name: Cow::Borrowed(name),
            level,
            summary: Cow::Borrowed(summary),
            description: Cow::Borrowed(description),
            help_url: None,
            tags: Cow::Borrowed(&[]),
        }
    }
}

/// The id, so that a rule and its id are accepted alike.
impl AsRef<str> for Rule {
    fn as_ref(&self) -> &str {
        &self.id
    }
}
