//! Reads what `cargo nextest run` prints.

use std::collections::BTreeMap;

use super::libtest::Test;

/// The tests that nextest has named. It may leave out those that pass.
#[derive(Default)]
pub struct Nextest {
    /// By binary id and name.
    pub tests: BTreeMap<(String, String), Test>,
    /// The test whose output follows.
    latest: Option<(String, String)>,
    /// How many tests failed, by the summary.
    failures: Option<usize>,
}

impl Nextest {
    pub(super) fn read(&mut self, line: &str) {
        match status_line(line) {
            Some(("Summary", counts)) => self.failures = Some(failures_in(counts)),
            Some((status, rest)) => self.status(status, rest),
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
            let named = self.tests.values().filter(|test| test.passed == Some(false)).count();
            self.failures.is_some_and(|failures| failures <= named).then_some(true)
        })
    }

    fn status(&mut self, status: &str, rest: &str) {
        // Counters such as `(3/10)` come first.
        let rest = rest.split_once(") ").filter(|_| rest.starts_with('(')).map_or(rest, |it| it.1);
        let Some((binary, name)) = rest.trim_start().split_once(' ') else { return };
        let has = |words: &[&str]| status.split(' ').any(|word| words.contains(&word));
        let key = self.latest.insert((binary.to_owned(), name.to_owned())).clone();
        let test = self.tests.entry(key).or_default();
        if !has(&["START", "SLOW", "RETRY", "DELAY", "SKIP", "TERMINATING"]) {
            test.passed = Some(!has(&["FAIL"]) && has(&["PASS", "LEAK", "FLAKY", "TIMEOUT-PASS"]));
        }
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
