//! Findings: the one model that feeds every output.

mod model;
mod remap;
mod rule;

pub use model::{AlsoFailed, Diagnostic, Edge, Explanation, Graph, Node, Note, RecentCall, Step};
pub use rule::{Level, Rule};
