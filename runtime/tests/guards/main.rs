//! Guards, through the macros.

#![deny(warnings, clippy::pedantic)]
#![allow(clippy::cast_precision_loss, clippy::missing_errors_doc, clippy::needless_pass_by_value)]

mod declaring;
mod explaining;
mod invariants;
mod meaning;
mod named;

use std::panic::{AssertUnwindSafe, catch_unwind};

use diagnose::{Diagnostic, Explanation, collect};

/// The findings of `work`, which may panic.
fn findings<T>(work: impl FnOnce() -> T) -> Vec<Diagnostic> {
    collect(|| catch_unwind(AssertUnwindSafe(work)).is_ok()).into_iter().collect()
}

/// The one finding of `work`.
#[track_caller]
fn violation<T>(work: impl FnOnce() -> T) -> Diagnostic {
    let [finding] = <[_; 1]>::try_from(findings(work)).unwrap();
    assert_eq!(finding.rule.id, "guard-violated");
    finding
}

/// Why the one guard that `work` violates was false.
#[track_caller]
fn why<T>(work: impl FnOnce() -> T) -> String {
    told(&violation(work).explanation.unwrap())
}

/// Such as `valid(x); x = 0 => n > 0; n = 0`.
fn told(explanation: &Explanation) -> String {
    let operands = explanation.operands.iter().map(|it| format!("; {} = {}", it.name, it.value));
    let inner = explanation.inner.iter().map(|inner| format!(" => {}", told(inner)));
    [explanation.clause.clone()].into_iter().chain(operands).chain(inner).collect()
}

#[track_caller]
fn payload<T>(work: impl FnOnce() -> T) -> String {
    *catch_unwind(AssertUnwindSafe(work)).err().unwrap().downcast().unwrap()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work)
}
