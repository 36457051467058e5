//! Reads what `cargo nextest run` prints.

use std::collections::{BTreeMap, BTreeSet};

use super::libtest::Test;
use crate::words::is_among;

/// The tests that nextest has named. It may leave out those that pass.
#[derive(Default)]
pub struct Nextest {
    /// By binary id and name.
    pub tests: BTreeMap<(String, String), Test>,
    /// The test whose output follows.
    latest: Option<(String, String)>,
    round: String,
    /// Each test that failed, with its round if the run is a stress test.
    failed: BTreeSet<((String, String), String)>,
    /// How many tests or rounds failed, by the summary.
    failures: Option<usize>,
}

impl Nextest {
    pub(super) fn read(&mut self, line: &str) {
        match status_line(line) {
            Some(("Summary", counts)) => self.failures = Some(failures_in(counts)),
            Some((status, rest)) => self.status(status, rest),
            None if line.trim_start() == "- test configured to fail if flaky" => {
                self.conclude(false)
            }
            None => {
                if let Some(test) = self.latest.as_ref().and_then(|key| self.tests.get_mut(key)) {
                    test.output.errors.read(line.trim_start());
                }
            }
        }
    }

    /// Whether the test passed in the end. One that was not named did, if all failures were.
    pub fn passed(&self, key: &(String, String)) -> Option<bool> {
        self.tests.get(key).and_then(|test| test.passed).or_else(|| {
            self.failures.is_some_and(|failures| failures <= self.failed.len()).then_some(true)
        })
    }

    fn status<'a>(&mut self, status: &str, rest: &'a str) {
        // Counters come first, such as `[2/5] (3/10)`.
        let after = |rest: &'a str, open, close| {
            rest.trim_start().strip_prefix(open).and_then(|it| it.split_once(close))
        };
        let (round, rest) = after(rest, '[', "] ").unwrap_or(("", rest));
        let rest = after(rest, '(', ") ").map_or(rest, |it| it.1);
        let Some((binary, name)) = rest.trim_start().split_once(' ') else { return };
        let key = (binary.to_owned(), name.to_owned());
        self.tests.entry(key.clone()).or_default();
        (self.latest, self.round) = (Some(key), round.to_owned());
        let has = |words| status.split(' ').any(|word| is_among(word, words));
        if !has("START SLOW RETRY DELAY SKIP TERMINATING TRMNTG") {
            self.conclude(!has("FAIL") && has("PASS LEAK FLAKY TIMEOUT-PASS TMPASS SLOW+TMPASS"));
        }
    }

    /// A later try of the latest test undoes a failure, and a later round does not.
    fn conclude(&mut self, has_passed: bool) {
        let Some(key) = self.latest.clone() else { return };
        let attempt = (key.clone(), self.round.clone());
        _ = if has_passed { self.failed.remove(&attempt) } else { self.failed.insert(attempt) };
        let first_failure = self.failed.range((key.clone(), String::new())..).next();
        let has_failed = first_failure.is_some_and(|(failed, _)| *failed == key);
        self.tests.entry(key).or_default().passed = Some(!has_failed);
    }
}

/// Splits `  TRY 2 FAIL [   0.004s] REST` into the status and the rest.
fn status_line(line: &str) -> Option<(&str, &str)> {
    let (status, rest) = line.split_once(" [")?;
    let is_status = status.trim() == "Summary" || !status.contains(char::is_lowercase);
    let (time, rest) = rest.split_once("] ").filter(|_| is_status && status.len() >= 12)?;
    (time.ends_with('s') || time.trim().is_empty()).then_some((status.trim(), rest))
}

/// Reads `5 tests run: 3 passed (1 flaky), 1 failed, 1 timed out, 0 skipped`.
fn failures_in(counts: &str) -> usize {
    let counts = counts.split(", ").filter_map(|count| count.split_once(' '));
    let failures = counts.filter(|(_, what)| {
        ["failed", "exec failed", "timed out"].iter().any(|it| what.starts_with(it))
    });
    failures.filter_map(|(count, _)| count.parse::<u32>().ok()).map(|count| count as usize).sum()
}
