//! Failure reports with the arguments of every call, cheap enough to leave on in release builds.
//!
//! ```
//! use diagnose::diagnose;
//!
//! #[diagnose(report)]
//! fn quantity(field: &str) -> Result<u32, std::num::ParseIntError> {
//!     field.trim().parse()
//! }
//!
//! let findings = diagnose::collect(|| quantity("1O").is_ok());
//! let frame = &findings.assert_fired("error-returned").stack.frames[0];
//! assert_eq!(frame.arguments[0].to_string(), r#"field: "1O""#);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Annotate functions | [`macro@diagnose`] |
//! | Opt a program in | `#[diagnose] fn main`, [`install()`] or an [`Installer`] |
//! | Report an error that was handled | [`report()`] |
//! | Check conditions | [`macro@requires`], [`macro@ensures`], [`macro@invariant`], [`macro@guard`] |
//! | Make and gather findings of your own | [`rule!`], [`Collector`], [`Sink`] |
//! | Keep a stack across a spawn | [`Spawner`] |
//! | Inspect the program | [`functions()`], [`Stack::capture`], [`ir`] |
//! | Build and cache work at run time | [`plan`] |
//! | Report from generated code | [`origin`] |
//!
//! The manual is the repository's `docs` folder.

#![warn(missing_docs)]

// The files that `tests/loom` includes take their atomics from here.
use std::sync::atomic;

mod errno;
mod local;
mod on_demand;
mod order;
mod stderr;
mod table;

mod location;

pub mod origin;

pub mod ir;

mod site;

mod value;

mod frame;

#[allow(missing_docs)]
mod call;
mod failure;
#[allow(missing_docs)]
mod guard;
mod recorder;

mod diagnostic;

pub mod plan;

#[cfg(all(unix, feature = "output"))]
mod crash;
#[cfg(feature = "output")]
pub mod record;
#[cfg(feature = "output")]
pub mod sarif;
#[cfg(feature = "output")]
pub mod terminal;

#[cfg(any(feature = "log", feature = "opentelemetry", feature = "tracing"))]
mod logging;

mod install;

#[doc(hidden)]
#[allow(missing_docs)]
#[path = "private.rs"]
pub mod __private;

#[cfg(not(diagnose_off))]
pub use diagnose_macros::diagnose;
#[cfg(diagnose_off)]
pub use diagnose_macros::untouched as diagnose;
pub use diagnostic::report::report;
pub use failure::AlsoFailed;
pub use install::{Installer, install};
pub use site::{Function, Parameter, UnknownFunction, function, functions};

pub use diagnostic::{Diagnostic, Edge, Explanation, Graph, Level, Node, Note, Rule, Step};
pub use frame::{Frame, Link, Stack};
pub use location::{Location, Seal, Snippet, Sources};
pub use value::{Argument, Capture, Missing, Value};

pub use diagnose_macros::check;
#[cfg(diagnose_off)]
pub use diagnose_macros::{
    bare_ensures as ensures, bare_guard as guard, bare_invariant as invariant,
    bare_requires as requires,
};
#[cfg(not(diagnose_off))]
pub use diagnose_macros::{ensures, guard, invariant, requires};
#[doc(hidden)]
pub use guard::expansion as __guard;
pub use guard::{Guard, GuardKind, guards};

pub use recorder::{History, Outcome, Poll, RecentCall, RecordedCall, Recording};

pub use diagnose_macros::rule;
pub use diagnostic::Section;
#[doc(hidden)]
pub use diagnostic::expansion as __own;
pub use diagnostic::untold::flush;
pub use diagnostic::{Collector, Findings, Sink, Verbosity, add_sink, collect, collect_async};
pub use diagnostic::{Draft, DuplicateRule, Spawned, Spawner, rules};
#[cfg(feature = "opentelemetry")]
pub use logging::opentelemetry::OpenTelemetrySink;
pub use value::{Brief, redact::Redaction};

/// Lets the tool build this runtime for a workspace that does not depend on it.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
