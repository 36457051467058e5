//! The sink over real OTLP, against a receiver that is well, slow or dead.

#[path = "../../../runtime/tests/logging/isolation.rs"]
mod isolation;
mod receiver;

use std::panic::catch_unwind;
use std::time::Duration;

use diagnose::{OpenTelemetrySink, diagnose};
use opentelemetry::Context;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_proto::tonic::logs::v1::{LogRecord, SeverityNumber};
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::logs::{LogBatch, LogExporter};
use tracing::info_span;

use crate::{quantity, telemetry};
use isolation::{isolated, outcome};
use receiver::Receiver;

// Findings that the program makes itself are not folded, so they can fill the queue.
diagnose::rule!(ODD(row: u64) { level: warning, message: "row {row} is odd" });

fn start(endpoint: &str) -> OpenTelemetrySink {
    telemetry::start(endpoint, Duration::from_secs(600)).unwrap()
}

fn get(record: &LogRecord, key: &str) -> Option<String> {
    receiver::attribute(&record.attributes, key)
}

/// The ids of the current trace and span.
fn ids() -> (Vec<u8>, Vec<u8>) {
    let span = Context::current().span().span_context().clone();
    assert!(span.is_valid());
    (span.trace_id().to_bytes().into(), span.span_id().to_bytes().into())
}

fn await_all(sink: &OpenTelemetrySink, records: u64) {
    while sink.exported() + sink.dropped() < records {
        diagnose::flush();
    }
}

#[test]
fn a_finding_arrives_with_its_attributes_and_its_trace() {
    isolated("", |_| {
        let receiver = Receiver::start();
        let sink = start(&receiver.endpoint);
        let (_, trace) = info_span!("request").in_scope(|| (quantity("1O", "hunter2"), ids()));
        await_all(&sink, 1);
        let [record] = &receiver.records()[..] else { panic!("expected one record") };
        assert_eq!((record.trace_id.clone(), record.span_id.clone()), trace);
        assert_eq!(record.severity_number(), SeverityNumber::Error);
        assert_eq!(receiver.service().unwrap(), "shop");
        for (key, value) in [
            ("exception.type", "error-returned"),
            ("exception.message", "invalid digit found in string"),
            ("code.function.name", "fleet::quantity"),
            ("code.file.path", "examples/fleet/main.rs"),
            ("code.line.number", "#20"),
            ("code.column.number", "#5"),
            ("diagnose.count", "#1"),
        ] {
            assert_eq!(get(record, key).as_deref(), Some(value), "{key}");
        }
        let stacktrace = get(record, "exception.stacktrace").unwrap();
        assert!(stacktrace.contains(r#"quantity(field: "1O", password: [redacted])"#));
        assert!(!format!("{record:?}").contains("hunter2"));
        assert_eq!((sink.exported(), sink.dropped()), (1, 0));
    });
}

#[test]
fn a_panic_has_the_trace_in_which_it_began() {
    isolated("", |_| {
        let receiver = Receiver::start();
        let sink = start(&receiver.endpoint);
        let span = info_span!("unwound");
        let trace = span.in_scope(ids);
        catch_unwind(std::panic::AssertUnwindSafe(|| span.in_scope(|| panic!("traced")))).ok();
        catch_unwind(|| panic!("untraced")).ok();
        info_span!("another").in_scope(|| await_all(&sink, 2));
        let traces: Vec<_> = receiver.records().into_iter().map(|it| it.trace_id).collect();
        assert_eq!(traces, [trace.0, Vec::new()]);
    });
}

#[test]
fn the_exit_sends_what_is_queued_and_the_counts_of_a_flood() {
    let receiver = Receiver::start();
    isolated(&receiver.endpoint, |endpoint| {
        start(endpoint);
        (0..10_000).for_each(|_| _ = quantity("x", ""));
    });
    let records = receiver.records();
    let count = |record| get(record, "diagnose.count").unwrap()[1..].parse::<u64>().unwrap();
    assert_eq!(records.iter().map(count).sum::<u64>(), 10_000);
    assert!(records.len() < 30);
    let fingerprint = |record| get(record, "diagnose.fingerprint").unwrap();
    assert!(records.iter().all(|record| fingerprint(record) == fingerprint(&records[0])));
}

#[test]
fn a_panic_that_aborts_is_sent_first() {
    #[diagnose]
    extern "C" fn callback(id: u32) {
        panic!("refused {id}");
    }
    let receiver = Receiver::start();
    let output = outcome(&receiver.endpoint, |endpoint| {
        start(endpoint);
        callback(7);
    });
    assert!(!output.status.success());
    assert_eq!(get(&receiver.records()[0], "exception.message").unwrap(), "refused 7");
}

#[test]
fn a_receiver_that_does_not_answer_blocks_nobody_and_later_learns_of_the_drops() {
    isolated("", |_| {
        let receiver = Receiver::start();
        receiver.answers.send_replace(false);
        let sink = start(&receiver.endpoint);
        (0..1_500).for_each(|row| ODD.finding(row).emit());
        assert_eq!((sink.exported(), sink.dropped()), (0, 476));
        receiver.answers.send_replace(true);
        await_all(&sink, 1_500);
        ODD.finding(0).emit();
        await_all(&sink, 1_501);
        let records = receiver.records();
        assert_eq!((records.len(), sink.exported()), (1_025, 1_025));
        assert_eq!(get(&records[1_024], "diagnose.dropped").unwrap(), "#476");
    });
}

#[test]
fn a_receiver_that_does_not_answer_does_not_hold_up_the_exit() {
    let receiver = Receiver::start();
    receiver.answers.send_replace(false);
    isolated(&receiver.endpoint, |endpoint| {
        start(endpoint);
        quantity("x", "").ok();
    });
    assert!(receiver.records().is_empty());
}

#[test]
fn what_a_dead_receiver_refuses_is_counted() {
    isolated("", |_| {
        // The port is ours, and nothing listens on it.
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let endpoint = format!("http://{}", socket.local_addr().unwrap());
        let sink = telemetry::start(&endpoint, Duration::from_millis(200)).unwrap();
        (0..100).for_each(|row| ODD.finding(row).emit());
        await_all(&sink, 100);
        assert_eq!((sink.exported(), sink.dropped()), (0, 100));
    });
}

#[test]
fn what_an_exporter_loses_by_panicking_is_counted() {
    #[derive(Debug)]
    struct Broken;
    impl LogExporter for Broken {
        async fn export(&self, _: LogBatch<'_>) -> OTelSdkResult {
            panic!("there is no reactor running")
        }
    }
    isolated("", |_| {
        let sink = OpenTelemetrySink::new(Broken, opentelemetry_sdk::Resource::builder().build());
        diagnose::add_sink(sink.clone());
        for row in 0..3 {
            let before = sink.dropped();
            ODD.finding(row).emit();
            await_all(&sink, before + 1);
        }
        assert_eq!(sink.exported(), 0);
    });
}
