//! Findings: the one model that feeds every output.

mod collector;
mod emit;
mod emitter;
pub(crate) mod failures;
mod findings;
mod flood;
mod model;
mod notes;
mod registry;
mod remap;
pub(crate) mod repeats;
pub(crate) mod report;
mod rule;
mod scrub;
pub(crate) mod sink;
mod slice;
mod spawner;
mod steps;
mod submit;
pub(crate) mod untold;
mod verbosity;

pub use crate::frame::Note;
pub use crate::guard::Explanation;
pub(crate) use collector::collecting;
pub use collector::{Collector, collect, collect_async};
pub use emit::Draft;
pub use findings::Findings;
pub use model::{Diagnostic, Edge, Graph, Node, Step};
pub use notes::Section;
pub(crate) use registry::duplicate_of;
pub use registry::{DuplicateRule, rules};
pub use rule::{Level, Rule};
pub(crate) use scrub::{hide_secrets_of, scrub};
pub use sink::{Sink, add_sink};
pub use spawner::{Spawned, Spawner};
pub(crate) use submit::{set_output, submit};
pub use verbosity::Verbosity;

/// What the macros for rules, sinks and notes expand to. Not part of the API.
pub mod expansion {
    pub use std::borrow::Cow;
    pub use std::panic::Location as Place;

    pub use inventory::submit;

    pub use super::notes::{NO_SECTION, add_note, keeps_notes, open_section};
    pub use super::registry::{Declared, rule};
    pub use super::sink::LinkedSink;
}
