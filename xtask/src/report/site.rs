//! Adds up the occurrences of one finding, and chooses the one that is shown.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use diagnose::record::{Body, Error, Occurrence};
use diagnose::{Diagnostic, Level, Note};

use crate::runner::outcome::Outcome;

/// A finding names no more tests.
const MAX_TESTS: usize = 1_000;

#[derive(Default)]
pub struct Site {
    shown: Option<Shown>,
    count: u64,
    /// How many of the occurrences were errors in tests that passed.
    expected: u64,
    /// The highest level among occurrences that were only counted.
    counted_level: Option<Level>,
    tests: BTreeSet<String>,
}

/// An occurrence with all that is known of it.
#[derive(Clone, Copy)]
pub enum Whole<'a> {
    Stored(&'a Body<'a, Diagnostic>),
    Made(&'a Diagnostic),
}

impl<'a> Whole<'a> {
    fn bytes(self) -> &'a [u8] {
        if let Self::Stored(body) = self { body.bytes() } else { &[] }
    }

    fn parse(self) -> Result<Diagnostic, Error> {
        match self {
            Self::Stored(body) => body.parse(),
            Self::Made(finding) => Ok(finding.clone()),
        }
    }
}

/// The occurrence that stands for a site.
struct Shown {
    diagnostic: Diagnostic,
    test: Option<String>,
    bytes: Box<[u8]>,
    /// The last file whose first such occurrence was compared with this one.
    compared_in: usize,
}

/// The lowest rank stands for its site.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank<'a> {
    suppressed: bool,
    level: Reverse<Level>,
    test_is_unknown: bool,
    test: Option<&'a str>,
}

impl<'a> Rank<'a> {
    fn new(suppressed: bool, level: Level, test: Option<&'a str>) -> Self {
        Self { suppressed, level: Reverse(level), test_is_unknown: test.is_none(), test }
    }
}

impl Site {
    pub fn add(
        &mut self,
        occurrence: &Occurrence<'_>,
        body: Option<Whole<'_>>,
        outcome: &Outcome,
        file: usize,
    ) -> Result<(), Error> {
        let (test, passed) = outcome.verdict(occurrence.fingerprint, occurrence.thread.as_deref());
        let expected = passed && occurrence.level == Level::Error;
        let level = if expected { Level::Note } else { occurrence.level };
        match body {
            Some(body) => self.offer(body, Rank::new(occurrence.suppressed, level, test), file)?,
            None => self.counted_level = self.counted_level.max(Some(level)),
        }
        let count = occurrence.count.max(1);
        self.count = self.count.saturating_add(count);
        self.expected = self.expected.saturating_add(if expected { count } else { 0 });
        if let Some(test) = test.filter(|test| !self.tests.contains(*test)) {
            self.tests.insert(test.to_owned());
            if self.tests.len() > MAX_TESTS {
                self.tests.pop_last();
            }
        }
        Ok(())
    }

    /// Keeps the most severe occurrence. Among equals, the first of each process competes by its
    /// text, so that the choice depends neither on file names nor on which test ran first.
    fn offer(&mut self, body: Whole<'_>, rank: Rank<'_>, file: usize) -> Result<(), Error> {
        if let Some(Shown { diagnostic, test, bytes, compared_in }) = &mut self.shown {
            let held =
                Rank::new(diagnostic.suppression.is_some(), diagnostic.level, test.as_deref());
            let competes = rank == held && std::mem::replace(compared_in, file) != file;
            if !(rank < held || competes && body.bytes() < &**bytes) {
                return Ok(());
            }
        }
        let mut diagnostic = body.parse()?;
        diagnostic.level = rank.level.0;
        let (test, bytes) = (rank.test.map(str::to_owned), body.bytes().into());
        self.shown = Some(Shown { diagnostic, test, bytes, compared_in: file });
        Ok(())
    }

    /// Whether it was counted, and no record holds it.
    pub fn is_lost(&self) -> bool {
        self.shown.is_none() && self.count > 0
    }

    pub fn finish(mut self) -> Option<Diagnostic> {
        let Shown { mut diagnostic, test, .. } = self.shown?;
        let mut note = |text: String| diagnostic.notes.push(Note { text, children: Vec::new() });
        if self.expected == self.count {
            note("only tests that passed met this".into());
        } else if self.expected > 0 {
            note(format!(
                "{} of {} occurrences were in tests that passed",
                self.expected, self.count
            ));
        }
        match &test {
            Some(test) if self.tests.len() > 1 => note(format!("the values are from `{test}`")),
            None if !self.tests.is_empty() => note("the values are from an unknown test".into()),
            _ => {}
        }
        if let Some(level) = self.counted_level.filter(|level| *level > diagnostic.level) {
            note(format!(
                "the occurrences at level {level} were only counted, so their values are not shown"
            ));
            diagnostic.level = level;
        }
        self.tests.extend(diagnostic.tests.drain(..));
        self.tests.retain(|other| Some(other) != test.as_ref());
        diagnostic.tests = test.into_iter().chain(self.tests).collect();
        diagnostic.count = self.count;
        Some(diagnostic)
    }
}
