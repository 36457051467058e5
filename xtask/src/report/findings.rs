//! The merged result of a run, which every output shows.

use std::cmp::Reverse;
use std::path::PathBuf;

use diagnose::record::Coverage;
use diagnose::{Diagnostic, Level};

use crate::output::counted;

/// Everything that the processes of one run found.
#[derive(Debug, Default)]
pub struct Run {
    /// One for each rule and site, most severe first.
    pub findings: Vec<Finding>,
    /// Every guard that some process holds, in source order, with what became of it in all of them.
    pub guards: Vec<Coverage>,
    /// What was damaged, dropped or cut.
    pub warnings: Vec<String>,
    /// The repository's root. Paths in findings and guards are relative to it, or lie outside it.
    pub repository: PathBuf,
    /// Whether a whole file of records could not be read, so that findings may be missing.
    pub incomplete: bool,
}

/// All occurrences of one rule at one site.
#[derive(Debug)]
pub struct Finding {
    /// The most severe occurrence, with the count and the tests of all.
    pub diagnostic: Diagnostic,
    /// Whether the baseline lacks it, if there is a baseline.
    pub new: Option<bool>,
}

impl Run {
    /// The findings that the source does not suppress.
    pub fn active(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.diagnostic.suppression.is_none())
    }

    /// Puts the most severe findings first, and among those the new ones.
    pub fn sort(&mut self) {
        self.findings.sort_by_cached_key(|Finding { diagnostic: it, new }| {
            let place = (it.location.file.clone(), it.location.line, it.location.column);
            (it.suppression.is_some(), Reverse((it.level, *new)), place, it.fingerprint())
        });
    }

    /// Such as `2 errors, 1 note; 1 new, 2 unchanged; 1 suppressed`.
    pub fn tally(&self) -> String {
        let levels = [Level::Error, Level::Warning, Level::Note, Level::None].map(|level| {
            let count = self.active().filter(|it| it.diagnostic.level == level).count();
            let noun = if level == Level::None { "remark".into() } else { level.to_string() };
            (count > 0).then(|| counted(count, &noun))
        });
        let mut tally = levels.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if tally.is_empty() {
            tally += "no findings";
        }
        let marked = |new| self.active().filter(|finding| finding.new == Some(new)).count();
        if marked(true) + marked(false) > 0 {
            tally += &format!("; {} new, {} unchanged", marked(true), marked(false));
        }
        match self.findings.len() - self.active().count() {
            0 => tally,
            suppressed => format!("{tally}; {suppressed} suppressed"),
        }
    }

    /// Such as `5 held, 1 failed, 2 never ran`, if there are guards.
    pub fn guard_tally(&self) -> Option<String> {
        let failed = self.guards.iter().filter(|guard| guard.failed).count();
        let unreached = self.guards.iter().filter(|guard| !guard.evaluated).count();
        let held = self.guards.len() - failed - unreached;
        (!self.guards.is_empty())
            .then(|| format!("{held} held, {failed} failed, {unreached} never ran"))
    }
}
