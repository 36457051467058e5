//! The merged result of a run, which every output shows.

use std::path::PathBuf;

use diagnose::{Diagnostic, Location};

/// Everything that the processes of one run found.
#[derive(Debug, Default)]
pub struct Run {
    /// One for each rule and site, most severe first.
    pub findings: Vec<Finding>,
    /// Every guard that some process holds, in source order.
    pub guards: Vec<Guard>,
    /// What was damaged, dropped or cut.
    pub warnings: Vec<String>,
    /// The repository's root. Paths in findings and guards are relative to it, or lie outside it.
    pub repository: PathBuf,
}

/// All occurrences of one rule at one site.
#[derive(Debug)]
pub struct Finding {
    /// The most severe occurrence, with the count and the tests of all.
    pub diagnostic: Diagnostic,
    /// Whether the baseline lacks it, if there is a baseline.
    pub new: Option<bool>,
}

/// A guard, and what became of it in all processes together.
#[derive(Debug)]
pub struct Guard {
    /// Its condition.
    pub text: String,
    /// `requires`, `ensures`, `invariant` or `check`.
    pub kind: String,
    /// The function that it guards.
    pub function: String,
    /// Where it is written.
    pub location: Location,
    /// Whether any process evaluated it.
    pub evaluated: bool,
    /// Whether it was ever false.
    pub failed: bool,
}
