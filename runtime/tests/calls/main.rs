//! What annotated functions report, in the process that runs the tests.

mod arguments;
mod inventory;
mod panics;
mod paths;
mod stacking;
mod stacks;
mod tasks;

use std::panic::{AssertUnwindSafe, catch_unwind};

use diagnose::{Diagnostic, Frame};

/// The one finding of `work`, which may panic.
#[track_caller]
fn finding<T>(work: impl FnOnce() -> T) -> Diagnostic {
    let mut findings = findings(work);
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

fn findings<T>(work: impl FnOnce() -> T) -> Vec<Diagnostic> {
    diagnose::collect(|| drop(catch_unwind(AssertUnwindSafe(work)))).into_iter().collect()
}

#[track_caller]
fn reported<T, E: std::fmt::Display>(work: impl FnOnce() -> Result<T, E>) -> Diagnostic {
    finding(|| work().map_err(|error| diagnose::report(&error)))
}

/// A call without the modules of its name.
fn call(frame: &Frame) -> String {
    let text = frame.to_string();
    let modules =
        frame.function.split("::").take_while(|name| name.starts_with(char::is_lowercase));
    let modules: Vec<_> = modules.collect();
    let prefix: usize = match frame.function.contains(char::is_uppercase) {
        true => 0,
        false => modules[..modules.len() - 1].iter().map(|name| name.len() + 2).sum(),
    };
    text[prefix..].to_owned()
}

fn path(finding: &Diagnostic) -> Vec<String> {
    finding.path().map(call).collect()
}

/// Where each other failure began.
fn others(finding: &Diagnostic) -> Vec<String> {
    finding.also_failed.iter().map(|other| call(&other.frames[0])).collect()
}

/// The source text that a location underlines.
fn underlined(location: &diagnose::Location) -> String {
    let text = &location.snippet.as_ref().expect("a snippet").text;
    let (start, (_, end)) = (location.column.unwrap() as usize, location.end.unwrap());
    text.chars().take(end as usize - 1).skip(start - 1).collect()
}
