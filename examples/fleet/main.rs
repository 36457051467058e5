//! Sends findings to an OpenTelemetry collector, over OTLP/HTTP.
//!
//! ```text
//! cargo run -p diagnose-examples --features fleet --example fleet -- http://127.0.0.1:4318
//! ```

#[cfg(test)]
mod otlp;
mod telemetry;

use std::error::Error;
use std::num::ParseIntError;
use std::time::Duration;

use diagnose::diagnose;

#[diagnose(report)]
fn quantity(field: &str, password: &str) -> Result<u32, ParseIntError> {
    tracing::debug!(is_anonymous = password.is_empty());
    field.parse()
}

fn main() -> Result<(), Box<dyn Error>> {
    let endpoint = std::env::args().nth(1).ok_or("usage: fleet URL_OF_THE_COLLECTOR")?;
    let sink = telemetry::start(&endpoint, Duration::from_secs(3))?;
    for request in 0..1_000 {
        tracing::info_span!("request", request).in_scope(|| quantity("1O", "hunter2").ok());
    }
    diagnose::flush();
    println!("1000 failures: {} records exported, {} dropped", sink.exported(), sink.dropped());
    Ok(())
}
