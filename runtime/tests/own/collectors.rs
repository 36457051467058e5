//! Which collector takes a finding, and what it does with it.

use std::panic::catch_unwind;
use std::sync::Barrier;
use std::thread;

use diagnose::{
    Collector, Findings, Level, Location, Redaction, Verbosity, collect, collect_async,
};
use tokio::task::yield_now;

diagnose::rule!(SAID(text: &str) { level: warning, message: "{text}" });

fn say(text: &str) {
    SAID.finding(text).emit();
}

fn messages(findings: &Findings) -> Vec<&str> {
    let said = findings.iter().filter(|finding| finding.rule == *SAID);
    said.map(|finding| &*finding.message).collect()
}

#[test]
fn the_innermost_collector_takes_a_finding() {
    let outer = collect(|| {
        say("before");
        assert_eq!(messages(&collect(|| say("inside"))), ["inside"]);
        say("after");
    });
    assert_eq!(messages(&outer), ["before", "after"]);
}

#[test]
fn threads_keep_their_findings_apart() {
    let barrier = &Barrier::new(2);
    thread::scope(|scope| {
        for name in ["one", "two"] {
            scope.spawn(move || {
                let findings = collect(|| (barrier.wait(), say(name), barrier.wait()));
                assert_eq!(messages(&findings), [name]);
            });
        }
    });
}

#[test]
fn a_collector_can_be_passed_to_a_thread() {
    let findings = collect(|| {
        let collector = Collector::current().unwrap();
        thread::spawn(move || collector.run(|| say("worker"))).join().unwrap();
    });
    assert_eq!(messages(&findings), ["worker"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tasks_keep_their_findings_apart() {
    let talk = |name: String| async move {
        let findings = collect_async(async {
            for _ in 0..20 {
                say(&name);
                yield_now().await;
            }
        });
        assert_eq!(messages(&findings.await), [&name; 20]);
    };
    let tasks: Vec<_> = (0..8).map(|task| tokio::spawn(talk(task.to_string()))).collect();
    tokio::join!(talk("left".into()), talk("right".into()));
    for task in tasks {
        task.await.unwrap();
    }
}

#[test]
fn a_panic_passes_its_findings_outward() {
    let fail = || {
        say("clue");
        panic!("stop");
    };
    let outer = collect(|| catch_unwind(|| collect(fail)).unwrap_err());
    assert_eq!(messages(&outer), ["clue"]);
}

#[test]
fn settings_apply_to_one_collector() {
    let collector = Collector::new()
        .warnings_as_errors(true)
        .verbosity(Verbosity::Quiet)
        .redaction(Redaction::default().secret("iban"))
        .limit(1);
    collector.run(|| {
        SAID.finding("minor").level(Level::Note).emit();
        ["iban=DE02", "second", "third"].map(say)
    });
    let findings = collector.take();
    assert_eq!(messages(&findings), ["iban=[redacted]"]);
    assert_eq!((findings[0].level, findings.left_out()), (Level::Error, 2));
    assert!(collector.take().is_empty());
    assert_eq!(messages(&collect(|| say("iban=DE02"))), ["iban=DE02"]);
}

#[test]
fn a_collector_writes_sarif_as_its_own_tool() {
    let collector = Collector::new().tool("importer", "1.4.0").limit(2);
    collector.run(|| {
        for row in 1..=3 {
            SAID.finding("bad row").at(Location::new("data/orders.csv", row)).emit();
        }
    });
    let findings = collector.take();
    let compact = findings.to_sarif().unwrap();
    let log: serde_json::Value = serde_json::from_str(&compact).unwrap();
    let (driver, results) = (&log["runs"][0]["tool"]["driver"], &log["runs"][0]["results"]);
    assert_eq!([&driver["name"], &driver["version"]], ["importer", "1.4.0"]);
    assert_eq!([&results[1]["ruleId"], &results[1]["level"]], ["said", "warning"]);
    assert_eq!(results[1]["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    assert!(compact.contains("past the collector's limit: 1"), "{compact}");
    let pretty = findings.sarif_log().unwrap().pretty(true).to_string(&findings);
    assert!(pretty.lines().count() > 20);
    assert_eq!(pretty.parse::<serde_json::Value>().unwrap(), log);
}
