//! Crashes in `report`, and `trace`.

use serde_json::{Value, json};

use crate::own::{PROJECT, report};
use crate::sandbox::{self, Ran, Sandbox};

/// Runs `diagnose ARGUMENTS` in the project, with a file of this sandbox for `OUT`.
fn tool(sandbox: &Sandbox, arguments: &str, record: &str) -> Ran {
    let arguments = arguments.replace("OUT", sandbox.path("out").to_str().unwrap());
    sandbox::run_on(&PROJECT, &arguments, &[("DIAGNOSE_RECORD", record)]).0
}

#[test]
fn a_test_that_overflows_its_stack_is_a_finding() {
    let ran = report("-- test --bin flight");
    assert_eq!(ran.each("/ruleId"), json!(["crash"]));
    assert!(
        ran.said(101, "error[crash]: stack overflow").stdout.contains("has overflowed its stack")
    );
    ran.said(101, "in descend(level: 0)")
        .said(101, "recursive calls left out")
        .said(101, "bottomless");
}

#[test]
fn a_kill_is_a_finding_and_a_clean_exit_is_none() {
    let sandbox = Sandbox::new();
    let ran = tool(&sandbox, "report -- run --quiet --bin flight kill", "file");
    assert_eq!(ran.each("/ruleId"), json!(["crash"]));
    ran.said(137, "in give_up(attempt: 3)").said(137, "fn give_up(").said(137, "calls just before");
    tool(&sandbox, "report -- run --quiet --bin flight", "file").said(0, "no findings");
}

#[test]
fn a_flight_file_is_read_without_binary_or_source() {
    let (sandbox, fixture) =
        (Sandbox::new(), include_bytes!("../../../runtime/tests/crashes/format-1.flight"));
    sandbox.write("run/1.flight", fixture);
    sandbox.run("report --from run").said(0, "in flights::wait(ticket: 5)");
    sandbox.run("trace --from run --format ir").said(0, "wrote 5 calls");
    assert!(
        sandbox
            .read("target/diagnose/history.txt")
            .contains("call crashes::flights::step(2, \"orders.csv\")")
    );

    sandbox.write("run/1.flight", &fixture[..90]);
    sandbox.run("report --from run").said(2, "1.flight: its header is damaged");
    sandbox.run("trace --from run").said(2, "found no flight file");
}

#[test]
fn a_trace_gives_tasks_their_own_tracks_on_which_calls_nest() {
    let sandbox = Sandbox::new();
    tool(&sandbox, "trace --strings --output OUT -- run --quiet --bin flight", "")
        .said(0, "wrote 8 calls");
    let trace: Value = serde_json::from_str(&sandbox.read("out")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let track = |slice: &Value| {
        let name =
            events.iter().find(|it| it["name"] == "thread_name" && it["tid"] == slice["tid"]);
        name.unwrap()["args"]["name"].as_str().unwrap()
    };
    let slices = Vec::from_iter(events.iter().filter(|event| event["ph"] == "X"));
    let calls = slices.iter().filter(|slice| slice["cat"] != "poll").map(|slice| {
        let number = slice["args"].get("parcel").unwrap_or(&slice["args"]["order"]);
        format!("{} {} {} {}", track(slice), slice["name"], number, slice["args"]["call:outcome"])
            .replace('"', "")
    });
    let expected = [
        "main weigh 1 failed",
        "task 1: ship ship 10 returned",
        "task 1: ship fetch 11 returned",
        "task 1: ship (2) fetch 12 returned",
        "task 2: fetch fetch 20 returned",
        "task 1: ship weigh 11 returned",
        "task 1: ship (2) weigh 12 returned",
        "task 2: fetch weigh 20 returned",
    ];
    assert_eq!(Vec::from_iter(calls), expected);
    assert_eq!(slices.iter().filter(|it| it["cat"] == "poll" && track(it) == "main").count(), 6);
    assert!(slices.iter().any(|slice| slice["args"]["label"] == r#""heavy \"\u{1b}""#));

    let span = |slice: &Value| {
        let [start, length] = ["ts", "dur"].map(|key| (slice[key].as_f64().unwrap() * 1e3).round());
        (start, start + length)
    };
    for (first, second) in slices.iter().flat_map(|a| slices.iter().map(move |b| (a, b))) {
        let ((start, end), (next_start, next_end)) = (span(first), span(second));
        assert!(
            first["tid"] != second["tid"]
                || !(start < next_start && next_start < end && end < next_end)
        );
    }
}
