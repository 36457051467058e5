//! Sinks belong to the whole process, so these listen to one rule alone.

use std::sync::Mutex;

use diagnose::{Diagnostic, add_sink, collect};

diagnose::rule!(FOR_SINKS(text: &str) { message: "{text}" });

static RECEIVED: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn receive(sink: &str, finding: &Diagnostic) {
    if finding.rule == *FOR_SINKS {
        RECEIVED.lock().unwrap().push(format!("{sink}: {}", finding.message));
    }
}

fn linked(finding: &Diagnostic) {
    receive("linked", finding);
}

diagnose::sink!(linked);

#[test]
fn every_sink_gets_a_finding_once_whatever_the_others_do() {
    add_sink(|finding: &Diagnostic| {
        if finding.rule == *FOR_SINKS {
            FOR_SINKS.finding("from a sink").emit();
            add_sink(|_: &Diagnostic| ());
            panic!("a broken sink");
        }
    });
    add_sink(|finding: &Diagnostic| receive("added", finding));
    FOR_SINKS.finding("password=x").emit();
    collect(|| FOR_SINKS.finding("collected").emit());
    FOR_SINKS.finding("again").emit();
    assert_eq!(
        *RECEIVED.lock().unwrap(),
        [
            "linked: password=[redacted]",
            "added: password=[redacted]",
            "linked: again",
            "added: again"
        ]
    );
}
