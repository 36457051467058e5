//! Failures: what is logged as they happen, and what is joined when one becomes a finding.
//!
//! Most errors are handled, so a failing call only appends to its thread's log.

pub(crate) mod aside;
mod drafts;
pub(crate) mod errors;
mod finding;
pub(crate) mod fork;
mod log;
mod panic_finding;
pub(crate) mod panics;
pub(crate) mod parked;
mod paths;
pub(crate) mod setting;
mod state;
pub(crate) mod steps;
mod swallowed;
mod unwrapped;

pub use finding::AlsoFailed;
pub(crate) use finding::{Finding, Kind, Receiver, Source, admits, is_muted, listen};
pub(crate) use log::Exit;
pub(crate) use state::{note_conversion, settle, with_calm_log};
