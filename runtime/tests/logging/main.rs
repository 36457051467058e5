//! Findings as `tracing` events and `log` records, and the counts that sinks learn.

mod counts;
mod events;
mod isolation;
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

/// Installs the subscriber that most programs have.
fn trace_to_stderr() {
    tracing_subscriber::fmt().without_time().with_writer(std::io::stderr).init();
    install();
}

/// The first line of each event.
fn events(stderr: &str) -> Vec<&str> {
    let is_event = |line: &&str| ["ERROR", " WARN", " INFO"].iter().any(|it| line.starts_with(it));
    stderr.lines().filter(is_event).collect()
}
