//! How much is kept.

use std::env;
use std::sync::LazyLock;

use super::{Collector, Level};

/// How much is kept. What is not kept is not formatted either.
///
/// `DIAGNOSE_VERBOSITY` sets it for the process, and a [`Collector`] for its scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verbosity {
    /// Warnings and errors, without notes.
    Quiet,
    /// Every finding, with its notes.
    #[default]
    Normal,
    /// Also the notes that are marked `verbose`.
    Verbose,
}

impl Verbosity {
    pub(super) fn of_process() -> Self {
        static SET: LazyLock<Verbosity> = LazyLock::new(|| {
            match env::var("DIAGNOSE_VERBOSITY").unwrap_or_default().to_lowercase().trim() {
                "quiet" => Verbosity::Quiet,
                "verbose" => Verbosity::Verbose,
                _ => Verbosity::Normal,
            }
        });
        *SET
    }

    pub(super) fn here() -> Self {
        let own = Collector::current().and_then(|collector| collector.own_verbosity());
        own.unwrap_or_else(Self::of_process)
    }

    pub(super) fn shows(self, level: Level) -> bool {
        self > Self::Quiet || level >= Level::Warning
    }
}
