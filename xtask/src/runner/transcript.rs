//! What the output of a cargo command says about its tests and errors.

use std::collections::VecDeque;

use diagnose::record::Process;

pub use super::libtest::Suite;
pub use super::nextest::Nextest;

/// The facts in the lines so far.
#[derive(Default)]
pub struct Transcript {
    /// The test binaries and doc tests of `cargo test`, in order.
    pub suites: Vec<Suite>,
    /// Set under `cargo nextest`.
    pub nextest: Option<Nextest>,
    /// Printed outside any test, as by the `main` of `cargo run`.
    pub errors: Errors,
    /// The last error of cargo or the compiler, if nothing ran.
    pub build_error: Option<String>,
    /// Whether the command succeeded.
    pub succeeded: bool,
    built: bool,
}

/// Who wrote a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    /// Cargo, the compiler, or a program that is no test.
    Cargo,
    /// Cargo, about its progress.
    CargoStatus,
    /// A test binary.
    Test,
    /// A test binary, about a test that did not fail.
    TestStatus,
    /// A doc test, to the tool.
    Marker,
}

impl Transcript {
    pub(super) fn new(is_nextest: bool) -> Self {
        Self { nextest: is_nextest.then(Nextest::default), ..Self::default() }
    }

    /// Who is writing, as far as one can tell before the line ends.
    pub(super) fn speaker(&self) -> Speaker {
        if self.suites.is_empty() { Speaker::Cargo } else { Speaker::Test }
    }

    /// Takes a line without colours and line end.
    pub(super) fn read(&mut self, line: &str) -> Speaker {
        if !self.built {
            // A progress bar may have been drawn where the line begins.
            let line = line.rsplit('\r').next().unwrap_or(line);
            if line.starts_with("error") {
                self.build_error = Some(line.to_owned());
            }
            self.built = line.starts_with("    Finished `");
        }
        if let Some(nextest) = &mut self.nextest {
            nextest.read(line);
            return Speaker::Cargo;
        }
        let quoting = self.suites.last().is_some_and(Suite::is_quoting);
        if let Some(suite) = Suite::announced_by(line).filter(|_| !quoting) {
            self.suites.last_mut().into_iter().for_each(Suite::end);
            self.suites.push(suite);
            return Speaker::CargoStatus;
        }
        let Some(suite) = self.suites.last_mut() else {
            self.errors.read(line);
            return before_tests(line);
        };
        if let Some(id) = Process::id_in_doc_test_marker(line) {
            suite.saw_process(id);
            return Speaker::Marker;
        }
        suite.read(line)
    }

    pub(super) fn finish(&mut self, succeeded: bool) {
        self.succeeded = succeeded;
        if succeeded {
            self.build_error = None;
        }
    }

    /// Whether the command ran tests, and all of them passed.
    pub fn all_passed(&self) -> bool {
        self.succeeded && (self.nextest.is_some() || !self.suites.is_empty())
    }
}

fn before_tests(line: &str) -> Speaker {
    // Cargo ends the verb of a status line in the twelfth column.
    let is_verb =
        |verb: &str| verb.starts_with(' ') && verb.trim_start().chars().all(char::is_alphabetic);
    match line.split_at_checked(12) {
        _ if line.starts_with(r#"{"reason":"#) => Speaker::Test,
        Some((verb, rest)) if is_verb(verb) && !verb.ends_with(' ') && rest.starts_with(' ') => {
            Speaker::CargoStatus
        }
        _ => Speaker::Cargo,
    }
}

/// The latest errors that std printed for a test or a `main`, without their `Error: `.
#[derive(Default)]
pub struct Errors(VecDeque<String>);

impl Errors {
    const MAX_ERRORS: usize = 256;
    const MAX_BYTES: usize = 8 << 10;

    /// Lines that follow an error count as part of it, since `Debug` may write several.
    pub(super) fn read(&mut self, line: &str) {
        // Output without a line end may come before it.
        let start = line.find("Error: ").map(|at| &line[at + "Error: ".len()..]);
        if let Some(start) = start.or((line == "Error:").then_some("")) {
            if self.0.len() == Self::MAX_ERRORS {
                self.0.pop_front();
            }
            self.0.push_back(start.to_owned());
        } else if let Some(error) = self.0.back_mut().filter(|it| it.len() < Self::MAX_BYTES) {
            error.extend(["\n", line]);
        }
    }

    /// Whether there is one.
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    /// Whether one starts with `debug_lead` or contains `message`.
    pub fn mention(&self, debug_lead: &str, message: &str) -> bool {
        let first_line =
            |text| str::lines(text).next().map(|it| it.trim_end_matches('…').trim_end());
        let [lead, message] =
            [debug_lead, message].map(|it| first_line(it).filter(|it| !it.is_empty()));
        self.0.iter().any(|error| {
            lead.is_some_and(|lead| error.starts_with(lead))
                || message.is_some_and(|message| error.contains(message))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shuffled_and_cut_lines_never_pass_a_failed_suite() {
        let lines = [
            "     Running unittests src/lib.rs (target/debug/deps/é-1)",
            "   Doc-tests é",
            "running 2 tests",
            "test é ... FAILED",
            "test b - should panic ... ok",
            "failures:",
            "---- é stdout ----",
            "thread 'é' (7) panicked at é.rs:1:2:",
            "Error: é",
            "    é",
            "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out",
            "        FAIL [   0.1s] (1/2) é b",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2_000 {
            let mut transcript = Transcript::new(round % 4 == 0);
            for _ in 0..30 {
                let line = lines[random.usize(..lines.len())];
                transcript.read(&line[..line.floor_char_boundary(random.usize(..line.len() * 4))]);
            }
            for suite in transcript.suites.iter().filter(|suite| suite.passed == Some(true)) {
                assert!(suite.tests.values().all(|test| test.passed != Some(false)));
            }
        }
    }
}
