//! Reads what one test binary prints under `cargo test`.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;

use super::transcript::{Errors, Speaker};

/// A test binary, or the doc tests of one crate.
#[derive(Default)]
pub struct Suite {
    /// The executable's file name. Doc tests have none.
    pub program: Option<String>,
    /// What cargo calls it, such as `tests/import.rs`.
    pub title: String,
    /// Unknown if it was interrupted.
    pub passed: Option<bool>,
    /// By name. A binary with a harness of its own has none.
    pub tests: BTreeMap<String, Test>,
    /// Printed outside the captured output of a test.
    pub loose: Output,
    /// How many tests the harness announced, until it gives its result.
    running: Option<usize>,
    part: Part,
}

/// One test of a suite.
#[derive(Default)]
pub struct Test {
    /// Unknown if its process died first.
    pub passed: Option<bool>,
    /// What the harness captured, if it failed.
    pub output: Output,
}

/// What matters in the output of tests.
#[derive(Default)]
pub struct Output {
    /// The errors that tests returned.
    pub errors: Errors,
    /// The thread, file and line of each panic.
    pub panics: Vec<(String, String, u32)>,
    /// The process ids of doc tests.
    pub processes: Vec<u32>,
}

#[derive(Default)]
enum Part {
    #[default]
    Progress,
    /// Below a heading, with the names listed so far if it is `failures:`.
    List(Option<Vec<String>>),
    OutputOf(String),
}

/// More panics in one test's output are not told apart.
const MAX_PANICS: usize = 1_000;

impl Suite {
    /// The suite that cargo starts with this line.
    pub(super) fn announced_by(line: &str) -> Option<Self> {
        if let Some(name) = line.strip_prefix("   Doc-tests ") {
            return Some(Self { title: name.to_owned(), ..Self::default() });
        }
        let rest = line.strip_prefix("     Running ")?;
        let (title, path) = match rest.strip_prefix('`') {
            // With `--verbose`, cargo gives each command in full, the compiler's too.
            Some(command) => {
                ("", command.split([' ', '`', '\'']).find(|word| is_test_binary(word))?)
            }
            None => rest.strip_suffix(')')?.split_once(" (")?,
        };
        let program = Path::new(path).file_name()?.to_str()?;
        let title = if title.is_empty() { program } else { title.trim_start_matches("unittests ") };
        Some(Self { program: Some(program.to_owned()), title: title.to_owned(), ..Self::default() })
    }

    /// Whether lines now come from a test's captured output, which may look like anything.
    pub(super) fn is_quoting(&self) -> bool {
        !matches!(self.part, Part::Progress)
    }

    /// Cargo went on to the next suite. It says so first if this one failed. In the middle of the
    /// tests, that is another cargo, which one of them started.
    pub(super) fn end(&mut self) {
        if self.running.is_none() {
            self.passed.get_or_insert(self.tests.values().all(|test| test.passed != Some(false)));
        }
    }

    pub(super) fn saw_process(&mut self, id: u32) {
        self.output().processes.push(id);
    }

    pub(super) fn read(&mut self, line: &str) -> Speaker {
        if !self.is_quoting() {
            if ["test", "doctest", "bench"]
                .iter()
                .any(|it| line.starts_with(&format!("error: {it} failed")))
            {
                self.passed = Some(false);
                return Speaker::Cargo;
            }
            if let Some(count) = announced_count(line).filter(|_| self.running.is_none()) {
                self.running = Some(count);
                return Speaker::Test;
            }
        }
        if self.running.is_some() {
            if self.progress(line) == Some(true) {
                return Speaker::TestStatus;
            }
            self.summary(line);
        }
        self.output().read(line);
        Speaker::Test
    }

    /// Reads `test NAME ... ok`. Uncaptured output may stand before it, or in place of the `ok`.
    fn progress(&mut self, line: &str) -> Option<bool> {
        let (start, result) = line.split_once(" ...").filter(|_| !self.is_quoting())?;
        let name = start.split_once("test ")?.1;
        let name = [" - should panic", " - compile fail", " - compile"]
            .iter()
            .fold(name, |name, mode| name.strip_suffix(mode).unwrap_or(name));
        let passed = match result.split_whitespace().next() {
            Some("ok" | "ignored" | "ignored,") => Some(true),
            Some("FAILED") => Some(false),
            _ => None,
        };
        self.tests.entry(name.to_owned()).or_default().passed = passed;
        if passed == Some(false) {
            self.passed = passed;
        }
        passed
    }

    fn summary(&mut self, line: &str) {
        let section = line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"));
        if let Some(name) = section.filter(|name| self.tests.contains_key(*name)) {
            self.part = Part::OutputOf(name.to_owned());
        } else if line == "failures:" || line == "successes:" {
            self.part = Part::List((line == "failures:").then(Vec::new));
        } else if let (Part::List(Some(names)), Some(name)) =
            (&mut self.part, line.strip_prefix("    "))
        {
            names.push(name.to_owned());
        } else if total_of_result(line) == self.running {
            if let Part::List(Some(names)) = mem::take(&mut self.part) {
                names
                    .into_iter()
                    .for_each(|name| self.tests.entry(name).or_default().passed = Some(false));
            }
            self.tests.values_mut().for_each(|test| _ = test.passed.get_or_insert(true));
            // Doc tests give two results: of those that were merged, and of the rest.
            let earlier = self.passed.unwrap_or(true)
                && self.tests.values().all(|it| it.passed == Some(true));
            (self.passed, self.running) =
                (Some(earlier && line.starts_with("test result: ok")), None);
        }
    }

    fn output(&mut self) -> &mut Output {
        match &self.part {
            Part::OutputOf(name) => &mut self.tests.entry(name.clone()).or_default().output,
            _ => &mut self.loose,
        }
    }
}

impl Output {
    fn read(&mut self, line: &str) {
        self.errors.read(line);
        if self.panics.len() < MAX_PANICS {
            self.panics.extend(panic_in(line));
        }
    }
}

/// The name of a test binary ends with a hash. What the compiler is given has a `=` or an extension.
fn is_test_binary(word: &str) -> bool {
    let path = Path::new(word.strip_suffix(".exe").unwrap_or(word));
    let hash = path.to_str().and_then(|path| path.rsplit_once('-')).map_or("", |it| it.1);
    path.parent().is_some_and(|folder| folder.ends_with("deps") || folder.ends_with("examples"))
        && (hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
        && !word.contains('=')
}

/// Reads `running 3 tests`.
fn announced_count(line: &str) -> Option<usize> {
    let (count, noun) = line.strip_prefix("running ")?.split_once(' ')?;
    count.parse().ok().filter(|_| noun.starts_with("test"))
}

/// Adds up `test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; …`.
fn total_of_result(line: &str) -> Option<usize> {
    let counts = line.strip_prefix("test result: ")?.split_once(". ")?.1.split("; ").take(4);
    counts.map(|count| count.split(' ').next()?.parse::<u32>().ok().map(|it| it as usize)).sum()
}

/// Reads `thread 'NAME' (ID) panicked at FILE:LINE:COLUMN:`.
fn panic_in(line: &str) -> Option<(String, String, u32)> {
    let (thread, place) = line.strip_prefix("thread '")?.split_once(" panicked at ")?;
    let mut parts = place.rsplitn(4, ':').skip(2);
    let (line, file) = (parts.next()?.parse().ok()?, parts.next()?);
    Some((thread.rsplit_once('\'')?.0.to_owned(), file.to_owned(), line))
}
