//! Calls as a report holds them.

use std::fmt;

use crate::location::Location;
use crate::value::Argument;

/// Annotated calls, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stack {
    /// The calls.
    pub frames: Vec<Frame>,
}

/// One call of an annotated function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The short name: `Type::method`, or `module::function` without the crate.
    pub function: String,
    /// The full path, from the crate's name on.
    pub path: String,
    /// What the call was running, or where the failure left it.
    pub location: Location,
    /// Its arguments, as they were passed.
    pub arguments: Vec<Argument>,
    /// How it relates to the frame before it.
    pub link: Link,
    /// How many recursive calls between the frame before and this one were left out.
    pub folded: u32,
    /// The error that it returned, where that differs from the error of the frame before.
    pub error: Option<String>,
}

/// How a frame relates to the newer frame before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// The failure began in it or passed through it.
    #[default]
    Failed,
    /// It was still running, and had called the frame before directly.
    Caller,
    /// It was still running, lower on the same thread's stack.
    OnStack,
    /// It started the task or thread that the frame before ran in.
    Spawner,
    /// It was lower on the stack of the thread that spawned the work, as that happened.
    OnSpawnerStack,
}

/// A remark, or a section of remarks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    /// The remark, or the section's title.
    pub text: String,
    /// The section's content.
    pub children: Vec<Note>,
}

impl Note {
    /// A remark with nothing below it.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), children: Vec::new() }
    }
}

impl Link {
    /// In a stack that did not unwind, the link of the next older frame.
    #[cfg(feature = "output")]
    pub(crate) fn before_older(self, has_spawned: bool) -> Self {
        match self {
            _ if has_spawned => Self::Spawner,
            Self::Failed => Self::Failed,
            Self::Spawner | Self::OnSpawnerStack => Self::OnSpawnerStack,
            _ => Self::OnStack,
        }
    }

    /// The words that introduce such a frame.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Failed => "in",
            Self::Caller => "called by",
            Self::OnStack => "also on this thread's stack:",
            Self::Spawner => "spawned from",
            Self::OnSpawnerStack => "also on the spawner's stack:",
        }
    }
}

/// Writes the call: `parse::quantity(field: "1O")`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.function)?;
        for (index, argument) in self.arguments.iter().enumerate() {
            write!(f, "{}{argument}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str(")")
    }
}
