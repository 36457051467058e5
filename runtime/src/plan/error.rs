//! What can go wrong in building, compiling and running.

use std::fmt;

use super::callable::Failure;
use super::machine::WrongType;
use crate::ir::{Kind, Unit, printable};
use crate::location::Location;
use crate::value::Argument;

/// A fault of a unit or a run, with the statement that it concerns.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    unit: String,
    statement: Option<StatementRef>,
    location: Location,
}

/// Names one statement of a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatementRef {
    /// Its index in [`Unit::statements`].
    pub index: usize,
    /// Its kind.
    pub kind: Kind,
    /// What it calls.
    pub callee: String,
}

/// What went wrong.
#[derive(Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named by their variants")]
pub enum ErrorKind {
    /// A symbol has no value here: it was rolled back, belongs to another unit, or is never set.
    UndefinedSymbol { name: String },
    /// A symbol came from another builder.
    ForeignSymbol,
    /// No unit has this name.
    UnknownUnit { name: String },
    /// A unit calls itself. The names go round the cycle and end with the first.
    CyclicUnit { cycle: Vec<String> },
    /// No op, definition or scope has this name, or several ops do.
    UnknownOperation { name: String, candidates: Vec<String> },
    /// Too few or too many inputs.
    InputCount { expected: usize, found: usize },
    /// Too few or too many outputs.
    OutputCount { expected: usize, found: usize },
    /// The value called `name` has the wrong type.
    Type { name: String, expected: String, found: String },
    /// Nothing is bound to a parameter.
    UnboundParameter { name: String },
    /// A parameter was held weakly, and is gone.
    DeadParameter { name: String },
    /// A step returned `error`. Secrets are hidden in `message`, its text, and in `inputs`.
    StepFailed { error: Failure, message: String, inputs: Vec<Argument> },
    /// The checkpoint is of another unit or scope, or was itself rolled back.
    StaleCheckpoint,
    /// The unit holds something that a plan cannot do, or is too large.
    Unsupported { reason: String },
}

impl Error {
    pub(super) fn new(kind: ErrorKind, unit: &str, location: Location) -> Self {
        Self(Box::new(Details { kind, unit: unit.to_owned(), statement: None, location }))
    }

    #[cold]
    #[inline]
    pub(super) fn at(kind: ErrorKind, unit: &Unit, index: Option<usize>) -> Self {
        let mut error = Self::new(kind, &unit.name, unit.origin.clone());
        if let Some((index, statement)) = index.and_then(|at| Some((at, unit.statements.get(at)?)))
        {
            let (kind, callee) = (statement.kind, statement.callee.to_string());
            error.0.statement = Some(StatementRef { index, kind, callee });
            error.0.location = statement.origin.clone();
        }
        error.0.location = crate::origin::follow(std::mem::take(&mut error.0.location));
        error
    }

    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// What went wrong, by value.
    pub fn into_kind(self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the unit.
    pub fn unit(&self) -> &str {
        &self.0.unit
    }

    /// The statement, unless the fault is in the unit's own inputs or outputs.
    pub fn statement(&self) -> Option<&StatementRef> {
        self.0.statement.as_ref()
    }

    /// The line that built the statement, or else the unit.
    pub fn location(&self) -> &Location {
        &self.0.location
    }
}

impl ErrorKind {
    pub(super) fn wrong_type(name: impl fmt::Display, wrong: WrongType) -> Self {
        let (expected, found) = (wrong.expected.into(), wrong.found.into());
        Self::Type { name: name.to_string(), expected, found }
    }

    pub(super) fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported { reason: reason.into() }
    }
}

impl fmt::Display for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, unit, statement, location } = &*self.0;
        let statement = statement.as_ref().map_or(String::new(), |statement| {
            format!("statement {} (`{} {}`) of ", statement.index, statement.kind, statement.callee)
        });
        printable(&format!("{statement}`{unit}`, built at {location}: {kind}")).fmt(f)
    }
}

impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for ErrorKind {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UndefinedSymbol { name } => write!(f, "symbol `{name}` is not defined here"),
            Self::ForeignSymbol => f.write_str("a symbol belongs to another builder"),
            Self::UnknownUnit { name } => write!(f, "no unit is called `{name}`"),
            Self::CyclicUnit { cycle } => write!(f, "a unit calls itself: {}", cycle.join(" → ")),
            Self::UnknownOperation { name, candidates } if candidates.is_empty() => write!(
                f,
                "nothing is called `{name}`; mark a function `#[diagnose(op)]`, or define it on \
                 the builder"
            ),
            Self::UnknownOperation { name, candidates } => {
                write!(f, "`{name}` does not name one op; there is `{}`", candidates.join("`, `"))
            }
            Self::InputCount { expected, found } => {
                write!(f, "wrong number of inputs: expected {expected}, found {found}")
            }
            Self::OutputCount { expected, found } => {
                write!(f, "wrong number of outputs: expected {expected}, found {found}")
            }
            Self::Type { name, expected, found } => {
                write!(f, "wrong type for `{name}`: expected `{expected}`, found `{found}`")
            }
            Self::UnboundParameter { name } => write!(f, "parameter `{name}` is not bound"),
            Self::DeadParameter { name } => write!(f, "parameter `{name}` was dropped"),
            Self::StepFailed { message, inputs, .. } => {
                f.write_str(message)?;
                let inputs: Vec<_> = inputs.iter().map(Argument::to_string).collect();
                if inputs.is_empty() { Ok(()) } else { write!(f, " ({})", inputs.join(", ")) }
            }
            Self::StaleCheckpoint => {
                f.write_str("the checkpoint is of another unit or scope, or was rolled back")
            }
            Self::Unsupported { reason } => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.kind() {
            // The step's own error is part of the message already.
            ErrorKind::StepFailed { error, .. } => error.source(),
            _ => None,
        }
    }
}
