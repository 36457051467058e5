//! Findings as `tracing` events and `log` records, and the counts that sinks learn.

mod counts;
mod events;
mod isolation;
#[allow(clippy::unnecessary_literal_unwrap)]
#[path = "../../../xtask/tests/report/own/planted.rs"]
mod planted;
mod records;

use std::num::ParseIntError;

use diagnose::{Installer, diagnose};

#[diagnose(report)]
fn quantity(field: &str, password: &str) -> Result<usize, ParseIntError> {
    Ok(field.parse::<usize>()? + password.len())
}

const QUANTITY_LINE: u32 = line!() - 3;

#[diagnose]
fn explode(id: u32) {
    panic!("refused {id}");
}

diagnose::rule!(ODD(text: &str) { level: warning, message: "{text}" });

fn install() {
    Installer::new().print(false).install();
}

/// The one that most programs have.
fn subscriber() -> impl tracing::Subscriber {
    tracing_subscriber::fmt().without_time().with_ansi(false).with_writer(std::io::stderr).finish()
}

fn trace_to_stderr() {
    tracing::subscriber::set_global_default(subscriber()).unwrap();
    install();
}

/// The first line of each event.
fn events(stderr: &str) -> Vec<&str> {
    let is_event = |line: &&str| ["ERROR", " WARN", " INFO"].iter().any(|it| line.starts_with(it));
    stderr.lines().filter(is_event).collect()
}
