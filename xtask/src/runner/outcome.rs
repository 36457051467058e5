//! Which test each finding of a process belongs to, and whether that test passed. It is stored
//! beside the record file, so that `--from` knows what the run knew.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Result, bail};
use diagnose::record::{self, Flight, Process, Reader, Record};
use diagnose::{Diagnostic, Rule};
use serde::{Deserialize, Serialize};

use super::transcript::{Errors, Suite, Transcript};
use crate::output;

/// How the name of an outcome file ends.
pub const EXTENSION: &str = "outcome";
const VERSION: u64 = 1;

/// What the test runner said about one process. It holds none of the runner's text, in which
/// secrets are not hidden.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    version: u64,
    /// Whether each test passed. A test's thread has its name.
    tests: BTreeMap<String, bool>,
    /// For panics on other threads, by fingerprint.
    panics: BTreeMap<u64, Verdict>,
    /// For everything else.
    rest: Verdict,
    /// The fingerprints and threads of the candidates that made a test or the process fail.
    fatal: BTreeSet<(u64, Option<String>)>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Verdict {
    test: Option<String>,
    passed: bool,
}

impl Outcome {
    /// The outcome that belongs to a record file. Without one, nothing is known to have passed.
    pub fn of(records: &Path) -> Result<Self> {
        let outcome: Self = match fs::read(records.with_extension(EXTENSION)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            bytes => serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes?).0)?,
        };
        if outcome.version > VERSION {
            bail!("outcome format {} is newer than this release; update diagnose", outcome.version);
        }
        Ok(outcome)
    }

    /// The test in which a finding happened, and whether it is known to have passed.
    pub fn verdict(&self, fingerprint: u64, thread: Option<&str>) -> (Option<&str>, bool) {
        if let Some((test, passed)) = thread.and_then(|name| self.tests.get_key_value(name)) {
            return (Some(test), *passed);
        }
        let verdict = self.panics.get(&fingerprint).unwrap_or(&self.rest);
        (verdict.test.as_deref(), verdict.passed)
    }

    /// Whether a candidate is a finding.
    pub fn is_fatal(&self, fingerprint: u64, thread: Option<&str>) -> bool {
        !self.fatal.is_empty() && self.fatal.contains(&(fingerprint, thread.map(str::to_owned)))
    }
}

/// Gives each record file in `folder` its outcome. Damaged files are left for the merge to name.
pub(super) fn write_all(folder: &Path, transcript: &Transcript) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_records = path.extension().is_some_and(|it| it == record::EXTENSION);
        if let Some(Ok(reader)) = is_records.then(|| Reader::open(&path))
            && let Some(outcome) = judge(reader, &crashes(&path), transcript)
        {
            let json = serde_json::to_vec(&outcome)?;
            output::replace(&path.with_extension(EXTENSION), |file| file.write_all(&json))?;
        }
    }
    Ok(())
}

/// The findings of the flight files beside a record file.
fn crashes(records: &Path) -> Vec<Diagnostic> {
    let paths = [Flight::EXTENSION, Flight::CRASH_EXTENSION].map(|it| records.with_extension(it));
    paths.iter().flat_map(Flight::open).flat_map(|flight| flight.findings()).collect()
}

/// `None` for a process without findings.
fn judge(mut reader: Reader, crashes: &[Diagnostic], transcript: &Transcript) -> Option<Outcome> {
    let process = reader.process().clone();
    let (rest, errors) = whole_process(&process, transcript);
    // Under a `runner`, rustdoc runs merged doc tests as threads of one process.
    let is_own = |suite: &&Suite| match &suite.program {
        Some(program) => *program == process.program,
        None => process.is_doc_test() && suite.loose.processes.contains(&process.id),
    };
    let suite = transcript.suites.iter().find(is_own);
    let mut outcome = Outcome { version: VERSION, rest, ..Outcome::default() };
    let (mut stray, mut any) = (BTreeMap::new(), !crashes.is_empty());
    // A test that takes its process down is never given a verdict.
    let crashed = crashes.iter().filter_map(|crash| crash.thread.as_ref());
    for name in crashed
        .filter(|name| suite.is_some_and(|it| it.tests.contains_key(*name) || name.contains("::")))
    {
        outcome.tests.insert(name.clone(), false);
    }

    while let Some(record) = reader.read().transpose() {
        let occurrence = match &record {
            Ok(Record::Finding(it, _) | Record::Repeats(it) | Record::Candidate(it, ..)) => it,
            Err(record::Error::Io(_)) => break,
            _ => continue,
        };
        any = true;
        let (fingerprint, thread) = (occurrence.fingerprint, occurrence.thread.as_deref());
        let test = suite.zip(thread).and_then(|(suite, name)| suite.tests.get_key_value(name));
        if let Some((name, test)) = test {
            outcome.tests.insert(name.clone(), test.passed == Some(true));
        }
        match &record {
            Ok(Record::Candidate(_, body, lead)) if !outcome.verdict(fingerprint, thread).1 => {
                let printed = match suite.zip(test) {
                    Some((suite, (_, test))) => vec![&test.output.errors, &suite.loose.errors],
                    // Only the error of a test's own thread or of `main` is printed.
                    None if thread.is_none_or(|it| {
                        it == "main" || process.nextest.as_ref().is_some_and(|test| test.1 == it)
                    }) =>
                    {
                        Vec::from_iter(errors)
                    }
                    None => continue,
                };
                if body
                    .parse()
                    .is_ok_and(|it| printed.iter().any(|all| all.mention(lead, &it.message)))
                {
                    outcome.fatal.insert((fingerprint, thread.map(str::to_owned)));
                }
            }
            Ok(Record::Finding(_, body))
                if test.is_none() && suite.is_some() && !outcome.rest.passed =>
            {
                stray.entry(fingerprint).or_insert_with(|| body.parse().ok());
            }
            _ => {}
        }
    }
    if let Some(suite) = suite {
        outcome.panics = stray_panics(suite, &Vec::from_iter(stray.into_values().flatten()));
    }
    any.then_some(outcome)
}

/// The verdict on threads that are no test's own, and the errors that the process printed.
fn whole_process<'a>(
    process: &Process,
    transcript: &'a Transcript,
) -> (Verdict, Option<&'a Errors>) {
    let verdict = |test: Option<&String>, passed: Option<bool>| Verdict {
        test: test.cloned(),
        passed: passed.unwrap_or(transcript.all_passed()),
    };
    if let Some((nextest, key)) = transcript.nextest.as_ref().zip(process.nextest.as_ref()) {
        let errors = nextest.tests.get(key).map(|test| &test.output.errors);
        return (verdict(Some(&key.1), nextest.passed(key)), errors);
    }
    if process.is_doc_test() {
        let suites = || transcript.suites.iter().filter(|suite| suite.program.is_none());
        let mut tests = suites().flat_map(|suite| &suite.tests);
        if let Some((name, test)) = tests.find(|(_, it)| it.output.processes.contains(&process.id))
        {
            return (verdict(Some(name), test.passed), Some(&test.output.errors));
        }
        // Rustdoc drops the output of a test that passed, and with it the marker.
        let uncaptured = suites().find(|suite| suite.loose.processes.contains(&process.id));
        let ended = suites().next_back().and_then(|suite| suite.passed).map(|_| true);
        let name = process.package.as_ref().map(|package| format!("a doc test of {package}"));
        let passed = uncaptured.map_or(ended, |suite| suite.passed);
        return (verdict(name.as_ref(), passed), uncaptured.map(|suite| &suite.loose.errors));
    }
    let suite_of = |program| {
        transcript.suites.iter().find(|it| it.program.is_some() && it.program.as_ref() == program)
    };
    match suite_of(Some(&process.program)).or(suite_of(process.parent.as_ref())) {
        Some(suite) => {
            let mut names = suite.tests.keys();
            let only = if names.len() > 1 { None } else { names.next().or(Some(&suite.title)) };
            (verdict(only, suite.passed), Some(&suite.loose.errors))
        }
        None => (verdict(None, None), Some(&transcript.errors).filter(|_| !transcript.succeeded)),
    }
}

/// In a suite that failed, tells the panics of threads that failed tests started from those of
/// threads that passing tests started. A thread's panic shows in the output of its test.
fn stray_panics(suite: &Suite, findings: &[Diagnostic]) -> BTreeMap<u64, Verdict> {
    let mut verdicts = BTreeMap::new();
    let mut all_explained = suite.loose.panics.is_empty();
    for (name, test) in suite.tests.iter().filter(|(_, test)| test.passed != Some(true)) {
        // A test with neither may have resumed the panic of a pool that another test started.
        all_explained &= !test.output.panics.is_empty() || test.output.errors.any();
        for (_, file, line) in test.output.panics.iter().filter(|(thread, ..)| thread != name) {
            let mut own =
                findings.iter().filter(|finding| touches(finding, file, *line)).peekable();
            all_explained &= own.peek().is_some();
            let failed = || Verdict { test: Some(name.clone()), passed: false };
            verdicts.extend(own.map(|finding| (finding.fingerprint(), failed())));
        }
    }
    if all_explained && !suite.tests.is_empty() {
        for panic in findings.iter().filter(|finding| finding.rule.id == Rule::PANIC.id) {
            verdicts.entry(panic.fingerprint()).or_insert(Verdict { test: None, passed: true });
        }
    }
    verdicts
}

fn touches(finding: &Diagnostic, file: &str, line: u32) -> bool {
    let places = finding.stack.frames.iter().map(|frame| &frame.location);
    let mut places =
        places.chain([&finding.location]).map(|at| at.generated.as_deref().unwrap_or(at));
    places.any(|at| at.file == file && (at.line..=at.last_line()).contains(&line))
}
