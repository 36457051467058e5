//! Runs failing tests once more, each alone, with every argument captured.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::{Artifact, Target};
use diagnose::{Diagnostic, Note};

use super::arguments::Arguments;
use super::shadow::Shadow;
use crate::output::{counted, say};
use crate::report::{Checkout, Run, merge};
use crate::runner::Cargo;
use crate::runner::transcript::{Suite, Transcript};

/// More failures than this have causes in common.
const MAX_TESTS: usize = 20;
/// A test gets this many times as long as the whole first run took, and never less than `LEAST`.
const SLOWDOWN: u32 = 3;
const LEAST: Duration = Duration::from_secs(10);

/// What the first run did.
pub struct FirstRun<'a> {
    pub shadow: &'a Shadow,
    pub checkout: &'a Checkout,
    pub arguments: &'a Arguments,
    pub executables: &'a [Artifact],
    pub transcript: &'a Transcript,
    pub duration: Duration,
}

/// Gives each finding the values of a second run, if its test failed in the same place again.
pub fn rerun(first: &FirstRun<'_>, run: &mut Run) -> Result<()> {
    let shown: BTreeSet<_> =
        run.active().filter_map(|it| it.diagnostic.tests.first().cloned()).collect();
    let mut failed = Vec::new();
    for suite in &first.transcript.suites {
        let is_suite = |it: &&Artifact| {
            it.executable.as_ref().is_some_and(|path| path.file_name() == suite.program.as_deref())
        };
        // Doc tests have no executable of their own.
        let Some(executable) = first.executables.iter().find(is_suite) else { continue };
        failed.extend(
            shown.iter().filter(|test| has_failed(suite, test)).map(|test| (executable, test)),
        );
    }
    for (executable, test) in failed.iter().take(MAX_TESTS) {
        say("rerunning", diagnose::terminal::escape(test));
        for again in alone(first, executable, test)? {
            let is_same = |it: &&mut Diagnostic| {
                it.fingerprint() == again.fingerprint() && it.tests.first() == Some(test)
            };
            if let Some(finding) =
                run.findings.iter_mut().map(|it| &mut it.diagnostic).find(is_same)
            {
                replace(finding, again);
            }
        }
    }
    if failed.len() > MAX_TESTS {
        say("not rerun", counted(failed.len() - MAX_TESTS, "more failing test"));
    }
    Ok(())
}

fn has_failed(suite: &Suite, test: &str) -> bool {
    suite.tests.get(test).is_some_and(|test| test.passed == Some(false))
}

/// The findings of `test`, or none if it did not fail in an orderly way.
fn alone(first: &FirstRun<'_>, executable: &Artifact, test: &str) -> Result<Vec<Diagnostic>> {
    let workspace = &first.shadow.workspace;
    // Naming the package can change features and cost a build, so only a namesake calls for it.
    let suites = first.transcript.suites.iter().filter(|suite| suite.tests.contains_key(test));
    let package = (suites.count() > 1).then_some(executable.package_id.repr.as_str());
    let mut words = first.arguments.without_targets(package);
    words.push(selector(&executable.target));
    if package.is_some() {
        workspace.cargo(&words).arg("--no-run").output()?;
    }
    words.extend(["--", "--include-ignored", "--exact", test].map(String::from));
    let mut cargo = super::cargo(first.shadow, &words);
    cargo.command.env("DIAGNOSE_CAPTURE", "all");

    let records = tempfile::Builder::new().prefix("rerun-").tempdir_in(&workspace.output)?;
    let limit = LEAST.max(first.duration * SLOWDOWN);
    let outcome = match Cargo::run_unseen(cargo, records.path(), limit)? {
        Some(it) if it.suites.iter().any(|suite| has_failed(suite, test)) => {
            let run = merge(&[records.path().to_owned()], first.checkout, false)?;
            return Ok(run.findings.into_iter().map(|finding| finding.diagnostic).collect());
        }
        Some(it) if it.succeeded => "passed".to_owned(),
        Some(_) => "died".to_owned(),
        None => format!("was ended after {} s", limit.as_secs()),
    };
    say("note", format_args!("the second run {outcome}, so the first report stands"));
    Ok(Vec::new())
}

fn selector(target: &Target) -> String {
    let kinds = ["bin", "test", "example", "bench"];
    let kind = target.kind.iter().map(ToString::to_string).find(|it| kinds.contains(&it.as_str()));
    kind.map_or("--lib".to_owned(), |kind| format!("--{kind}={}", target.name))
}

/// All values come from one run. Only the tally of the first is kept.
fn replace(finding: &mut Diagnostic, again: Diagnostic) {
    if (&again.stack, &again.also_failed) == (&finding.stack, &finding.also_failed) {
        return;
    }
    let first = std::mem::replace(finding, again);
    (finding.level, finding.count, finding.tests) = (first.level, first.count, first.tests);
    finding.notes.retain(|note| !note.text.ends_with("tests that passed"));
    finding
        .notes
        .extend(first.notes.into_iter().filter(|note| note.text.ends_with("tests that passed")));
    let text = format!("the values are from a second run of `{}`", finding.tests[0]);
    finding.notes.push(Note { text, children: Vec::new() });
}
