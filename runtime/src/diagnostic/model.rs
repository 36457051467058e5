//! One finding, with everything that any output shows of it.

use super::{Level, Rule};
use crate::failure::AlsoFailed;
use crate::frame::{Frame, Link, Note, Stack};
use crate::guard::Explanation;
use crate::location::{Location, Snippet};
use crate::recorder::RecentCall;
use crate::table::content_hash;

/// A finding. Secrets are already hidden when a sink receives it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its kind.
    pub rule: Rule,
    /// How serious it is.
    pub level: Level,
    /// The error, the panic's message or the guard's text. It may hold run-time values.
    pub message: String,
    /// The error's `source()` chain, outermost first.
    pub causes: Vec<String>,
    /// Where the failure began.
    pub location: Location,
    /// Names the place by content, so that it survives moved lines. It holds no values.
    pub anchor: String,
    /// The arguments that can affect the failing statement.
    pub depends_on: Vec<String>,
    /// The whole function around `location`, with secrets masked.
    pub source: Option<Snippet>,
    /// The calls that the failure passed through, then those that were still running.
    pub stack: Stack,
    /// Steps that the author of a custom finding gave, in order.
    pub steps: Vec<Step>,
    /// Other places that matter, such as the caller that broke a precondition.
    pub related: Vec<Step>,
    /// Calls that failed meanwhile, and are not known to be the cause.
    pub also_failed: Vec<AlsoFailed>,
    /// Why a guard was false.
    pub explanation: Option<Explanation>,
    /// The backward slice of the failing statement, or a custom finding's own graph.
    pub graph: Option<Graph>,
    /// What the program attached, and what the report had to leave out.
    pub notes: Vec<Note>,
    /// The flight recorder's calls just before, oldest first.
    pub recent: Vec<RecentCall>,
    /// The name of the thread. Under libtest, that is the name of the test.
    pub thread: Option<String>,
    /// The tests in which it happened. The tool fills this in.
    pub tests: Vec<String>,
    /// How often it happened.
    pub count: u64,
    /// The reason that the source gives for suppressing it.
    pub suppression: Option<String>,
}

/// A place with something to say about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// What happened there.
    pub message: String,
    /// The place.
    pub location: Location,
}

/// A directed graph, such as the flow of data into a statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// What it shows.
    pub description: String,
    /// In execution order, where there is one.
    pub nodes: Vec<Node>,
    /// Between nodes, by index.
    pub edges: Vec<Edge>,
}

/// A node of a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// Its text.
    pub label: String,
    /// The code that it stands for.
    pub location: Option<Location>,
}

/// An edge of a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edge {
    /// The index of the node that it leaves.
    pub from: usize,
    /// The index of the node that it reaches.
    pub to: usize,
    /// Its text, which may be empty.
    pub label: String,
}

impl Diagnostic {
    /// A finding that happened once, at its rule's level.
    pub fn new(rule: Rule, message: impl Into<String>, location: Location) -> Self {
        let (level, message) = (rule.level, message.into());
        Self { rule, level, message, location, count: 1, ..Self::default() }
    }

    /// The calls that the failure passed through, from where it began.
    pub fn path(&self) -> impl Iterator<Item = &Frame> {
        self.stack.frames.iter().filter(|frame| frame.link == Link::Failed)
    }

    /// The same for every occurrence of one rule at one place, in every build.
    pub fn fingerprint(&self) -> u64 {
        let hash = |place: &str| content_hash(&[&self.rule.id, "\n", place].concat());
        if self.anchor.is_empty() { hash(&self.location.to_string()) } else { hash(&self.anchor) }
    }
}
