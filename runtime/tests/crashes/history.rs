//! The recorder in memory, from inside the process.

use std::future::poll_fn;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use diagnose::ir::Unit;
use diagnose::{History, Installer, Outcome, Recording, diagnose};

fn start() {
    Installer::new().print(false).record(Recording::Memory).record_calls(64).install();
}

fn listed(history: &History) -> Vec<String> {
    let calls = history.calls.iter();
    calls.map(|call| format!("{} {}", call.frame, call.outcome).replace("history::", "")).collect()
}

#[diagnose]
fn quantity(field: &str) -> Result<u32, std::num::ParseIntError> {
    field.parse()
}

#[diagnose(report)]
fn order(row: u32, fields: &[&str]) -> Result<u32, std::num::ParseIntError> {
    let first = quantity(fields[0])?;
    Ok(row + first + quantity(fields[1])?)
}

#[diagnose]
fn mixed(a: i8, text: String, b: char, password: &str, c: Option<u8>) {
    black_box((a, text, b, password, c));
}

#[diagnose]
fn nap(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

async fn pause() {
    let mut has_paused = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

#[diagnose(report)]
async fn handle(request: &str) -> Result<u32, std::num::ParseIntError> {
    let _ = quantity(&request[..1]);
    pause().await;
    quantity(request)
}

fn poll<F: Future>(future: std::pin::Pin<&mut F>) -> bool {
    future.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}

#[test]
fn calls_have_their_values_outcomes_and_callers() {
    start();
    let _ = order(1, &["2", "x"]);
    let _ = std::panic::catch_unwind(|| order(2, &[]));
    mixed(-1, "a text that is longer than its room".into(), 'é', "hunter2", None);
    let history = History::capture();
    let expected = [
        "order(row: 1, fields: [… 2 elements]) failed",
        "quantity(field: \"2\") returned",
        "quantity(field: \"x\") failed",
        "order(row: 2, fields: [… 0 elements]) panicked",
        "mixed(a: -1, text: \"a text that is l…\" (35 bytes), b: 'é', password: [redacted], c: <Option<u8>>) returned",
    ];
    assert_eq!(listed(&history), expected);
    let parents = history.calls.iter().map(|call| call.parent);
    assert_eq!(Vec::from_iter(parents), [None, Some(0), Some(0), None, None]);
    let line = crate::line_of(include_str!("history.rs"), "Ok(row + first");
    assert_eq!(history.calls[2].called_from.as_ref().unwrap().line, line);

    let unit = history.to_unit();
    let statements = unit.statements().iter().map(|it| unit.display_statement(it).to_string());
    assert_eq!(
        Vec::from_iter(statements)[2..4],
        ["call crashes::history::quantity(\"x\")", "ast failed()"]
    );
    assert_eq!(unit.statements()[2].origin.line, line);
    assert_eq!(Unit::from_json(unit.to_json()).unwrap().to_string(), unit.to_string());
}

#[test]
fn strings_of_every_length_keep_their_start() {
    start();
    let whole = "abcdefghijklmnopqrstuvwxyz0123456789";
    for length in 0..whole.len() {
        let _ = quantity(&whole[..length]);
        let shown = History::capture().calls.pop().unwrap().frame.arguments[0].value.to_string();
        let cut = format!("\"{}…\" ({length} bytes)", &whole[..32]);
        assert_eq!(shown, if length <= 32 { format!("{:?}", &whole[..length]) } else { cut });
    }
}

#[test]
fn a_duration_lies_between_the_sleep_and_the_time_around_it() {
    start();
    let before = Instant::now();
    nap(20);
    let (around, took) = (before.elapsed(), History::capture().calls[0].duration);
    assert!(
        took > Duration::from_millis(19) && took < around.mul_f64(1.05),
        "{took:?} of {around:?}"
    );
}

#[test]
fn the_ring_keeps_the_newest_and_counts_the_rest() {
    start();
    (0..1_000).for_each(|number| _ = quantity(&number.to_string()));
    let history = History::capture();
    assert_eq!((history.calls.len(), history.lost), (64, 936));
    assert_eq!(listed(&history)[0], "quantity(field: \"936\") returned");
}

#[test]
fn a_finding_has_the_calls_just_before_with_secrets_hidden() {
    start();
    let findings = diagnose::collect(|| {
        (0..20).for_each(|_| _ = quantity("token=a1b2c3d4e5"));
        let _ = order(1, &["2", "x"]);
    });
    let recent = &findings.assert_fired(diagnose::Rule::ERROR_RETURNED).recent;
    let shown = recent.iter().map(|call| (call.frame.arguments[0].value.to_string(), call.failed));
    let expected = [("\"token=[redacted]\"", true), ("\"2\"", false), ("\"x\"", true), ("1", true)];
    assert_eq!(
        Vec::from_iter(shown)[12..],
        expected.map(|(text, failed)| (text.to_owned(), failed))
    );
}

#[test]
fn the_polls_of_an_async_call_are_one_call() {
    start();
    let mut first = pin!(handle("1"));
    assert!(!poll(first.as_mut()) && !poll(pin!(handle("2"))));
    assert_eq!(History::capture().calls[0].outcome, Outcome::Suspended);
    assert!(poll(first));
    let history = History::capture();
    let expected = [
        "handle(request: \"1\") returned",
        "quantity(field: \"1\") returned",
        "handle(request: \"2\") cancelled",
        "quantity(field: \"2\") returned",
        "quantity(field: \"1\") returned",
    ];
    assert_eq!(listed(&history), expected);
    assert_eq!((history.calls[0].polls.len(), history.calls[4].parent), (2, Some(0)));
}

#[test]
fn a_finding_has_no_values_of_another_task() {
    start();
    let findings = diagnose::collect(|| {
        let (mut failing, mut other) = (pin!(handle("7x")), pin!(handle("8")));
        assert!(!poll(failing.as_mut()) && !poll(other.as_mut()) && poll(other) && poll(failing));
    });
    let recent = &findings.assert_fired(diagnose::Rule::ERROR_RETURNED).recent;
    let values = recent.iter().map(|call| call.frame.arguments[0].value.to_string());
    assert_eq!(Vec::from_iter(values), ["\"7\"", "<&str>", "<&str>", "<&str>", "\"7x\"", "\"7x\""]);
}
