use diagnose::sarif::Log;
use diagnose::{Diagnostic, Edge, Level, Location, Rule};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::samples::{EVERY_TEXT, HOSTILE, bad_quantity, everything, frame, shown};

fn log() -> Log {
    Log::new("shop", "1.2.0")
}

/// The run of a log, after checking what the schema cannot.
fn run(log: &Log, findings: &[Diagnostic]) -> Value {
    let text = log.to_string(findings);
    let run = serde_json::from_str::<Value>(&text).unwrap()["runs"][0].take();
    for result in run["results"].as_array().unwrap() {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert!(result["message"]["text"].as_str().unwrap().chars().count() <= 1_024);
        check(result, "", result["relatedLocations"].as_array().map_or(0, Vec::len));
    }
    run
}

fn check(value: &Value, key: &str, related: usize) {
    match value {
        Value::Null => panic!("{key} is null"),
        Value::Array(items) => {
            assert!(!items.is_empty() || key == "suppressions", "{key} is empty");
            items.iter().for_each(|item| check(item, key, related));
        }
        Value::Object(members) => members.iter().for_each(|(key, it)| check(it, key, related)),
        _ => {}
    }
    if let Some(text) = value["text"].as_str().filter(|_| key != "snippet") {
        assert!(
            !text.is_empty() && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{text}"
        );
        assert!(!text.replace("{{", "").replace("}}", "").contains(['{', '}']), "{text}");
        let own_links = text.rsplit_once("\nSee [").map_or(0, |(_, it)| it.matches("](").count());
        assert!(text.matches("](").count() == own_links && own_links <= related, "{text}");
    }
}

fn at(file: &str, line: u32, level: Level) -> Diagnostic {
    let mut finding = bad_quantity();
    (finding.location.file, finding.location.line, finding.level) = (file.into(), line, level);
    finding.anchor = format!("{file}:{line}");
    finding
}

fn each(items: &Value, pointer: &str) -> Value {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn a_result_has_its_place_path_and_values() {
    let run = run(&log(), &[bad_quantity()]);
    let result = &run["results"][0];
    let text = "Error in `parse::quantity`.\ninvalid digit found in string\nin parse::quantity(field: \"1O\")";
    assert_eq!(result["message"]["text"], text);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"], json!({"uri": "src/parse.rs", "uriBaseId": "%SRCROOT%"}));
    let region = json!({"startLine": 31, "startColumn": 15, "endLine": 31, "endColumn": 43});
    assert_eq!(place["region"], region);
    let calls = json!([
        "in parse::quantity(field: \"1O\")",
        "in parse::order(line: \"A-17,1O,3.50\", number: 4012)",
        "in import(path: \"orders.csv\", password: [redacted])",
    ]);
    let steps = &result["codeFlows"][0]["threadFlows"][0]["locations"];
    assert_eq!(each(steps, "/location/message/text"), calls);
    assert_eq!(each(&result["stacks"][0]["frames"], "/location/message/text"), calls);
    assert_eq!(result["stacks"][0]["frames"][1]["parameters"][1], "number: 4012");
    let fingerprint = format!("{:016x}", bad_quantity().fingerprint());
    assert_eq!(result["partialFingerprints"], json!({"diagnose/v1": fingerprint}));
    assert_eq!(run["tool"]["driver"]["semanticVersion"], "1.2.0");
}

#[test]
fn no_findings_give_empty_results() {
    assert_eq!(run(&log(), &[])["results"], json!([]));
}

#[test]
fn every_field_is_written_and_other_failures_stay_out_of_flows() {
    let run = run(&log(), &[everything(str::to_owned)]);
    for text in EVERY_TEXT.split_whitespace() {
        assert!(run.to_string().contains(text), "{text} is not in {run:#}");
    }
    assert!(!run["results"][0]["codeFlows"].to_string().contains("sibling"));
}

#[test]
fn values_stay_text_wherever_they_are_cut() {
    let mut random = Rng::with_seed(3);
    for _ in 0..40 {
        let padding =
            ["{", "x", "\u{1b}", "]", "é"][random.usize(..5)].repeat(random.usize(..1_100));
        let finding = everything(|name| format!("({HOSTILE}{padding}({name}]"));
        let run = run(&log(), std::slice::from_ref(&finding));
        assert_eq!(run["results"][0]["properties"]["message"], finding.message);
        assert!(run["results"][0]["message"]["text"].as_str().unwrap().contains("41 times"));
    }
}

#[test]
fn any_part_of_a_finding_may_be_empty() {
    let random = std::cell::RefCell::new(Rng::with_seed(4));
    let sometimes = || random.borrow_mut().usize(..4) == 0;
    let findings = (0..300).map(|number| {
        let mut it = everything(|name| if sometimes() { String::new() } else { name.into() });
        it.anchor = number.to_string();
        it.for_each_location(|at| {
            at.line = if sometimes() { 0 } else { at.line };
            at.column = at.column.filter(|_| !sometimes());
            at.end = at.end.filter(|_| !sometimes());
        });
        it.source.take_if(|_| sometimes());
        it.suppression.take_if(|_| sometimes());
        it.stack.frames.retain(|_| !sometimes());
        for frame in it.stack.frames.iter_mut().chain(&mut it.also_failed[0].frames) {
            frame.arguments.retain(|_| sometimes());
        }
        it.also_failed[0].frames.retain(|_| !sometimes());
        it.steps.retain(|_| !sometimes());
        let graph = it.graph.as_mut().unwrap();
        graph.nodes.retain(|_| !sometimes());
        graph.nodes.iter_mut().for_each(|node| _ = node.location.take_if(|_| sometimes()));
        it
    });
    let run = run(&log(), &Vec::from_iter(findings));
    assert_eq!(run["results"].as_array().unwrap().len(), 300);
    for result in run["results"].as_array().unwrap() {
        let place = &result["locations"][0]["physicalLocation"];
        let whole_line = place["region"] == json!({"startLine": 3, "startColumn": 1});
        assert!(!whole_line || place["contextRegion"]["startLine"] != 3, "{place}");
    }
}

#[test]
fn occurrences_merge_and_the_most_severe_come_first() {
    let mut again = at("b.rs", 1, Level::Error);
    (again.count, again.tests) = (4, vec!["checkout".into()]);
    let unanchored = |line| Diagnostic::new(Rule::PANIC, "-1", Location::new("rows.csv", line));
    let mut findings = vec![at("a.rs", 1, Level::None), at("b.rs", 1, Level::Note), again];
    findings.extend([unanchored(9), unanchored(2)]);
    let results = &run(&log(), &findings)["results"];
    assert_eq!(each(results, "/level"), json!(["error", "error", "error", "none"]));
    assert_eq!(each(results, "/occurrenceCount"), json!([5, 1, 1, 1]));
    assert_eq!(results[0]["properties"]["tests"], json!(["checkout"]));
    let forwards = log().to_string(&findings);
    assert_eq!(log().to_string(findings.iter().rev()), forwards);
}

#[test]
fn paths_become_relative_uris() {
    let cases = [
        ("src/a b#%ü[1].rs", "api/src/a%20b%23%25%C3%BC%5B1%5D.rs", "%SRCROOT%"),
        (r"src\.\bin\..\lib.rs", "api/src/lib.rs", "%SRCROOT%"),
        ("../shared/x:y.rs", "shared/x%3Ay.rs", "%SRCROOT%"),
        ("../../other/lib.rs", "other/lib.rs", "EXTERNAL"),
        (
            "/home/me/.cargo/registry/src/index-1/csv-1.3.0/src/lib.rs",
            "csv-1.3.0/src/lib.rs",
            "EXTERNAL",
        ),
        ("/rustc/abc/library/core/src/option.rs", "library/core/src/option.rs", "EXTERNAL"),
        ("/data/rows.csv", "data/rows.csv", "FILESYSTEM"),
        ("", "api/Cargo.toml", "%SRCROOT%"),
    ];
    for (path, uri, base) in cases {
        let finding = Diagnostic::new(Rule::PANIC, "", Location::new(path, 0));
        let run = run(&log().base("api"), &[finding]);
        let place = &run["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"], json!({"uri": uri, "uriBaseId": base}));
        assert_eq!(place["region"], json!({"startLine": 1}));
    }
}

#[test]
fn a_failure_in_a_dependency_is_placed_at_its_caller() {
    let run = run(&log(), &[at("/rustc/abc/library/core/src/option.rs", 9, Level::Error)]);
    let uri = "/physicalLocation/artifactLocation/uri";
    assert_eq!(each(&run["results"][0]["locations"], uri), json!(["src/parse.rs"]));
    assert_eq!(
        each(&run["results"][0]["relatedLocations"], uri),
        json!(["library/core/src/option.rs"])
    );
}

#[test]
fn edges_without_both_ends_are_dropped() {
    let mut finding = everything(str::to_owned);
    finding.graph.as_mut().unwrap().edges.push(Edge { from: 1, to: 2, label: String::new() });
    let run = run(&log(), &[finding]);
    assert_eq!(each(&run["results"][0]["graphs"][0]["edges"], "/targetNodeId"), json!(["n1"]));
}

#[test]
fn baseline_states_and_suppressions_are_on_all_results_or_none() {
    let mut findings = [1, 2, 3].map(|line| at("a.rs", line, Level::Error));
    findings[0].suppression = Some("known".into());
    let compared = log().baseline([findings[1].fingerprint()]);
    let results = &run(&compared, &findings)["results"];
    assert_eq!(each(results, "/baselineState"), json!(["new", "unchanged", "new"]));
    let suppressed = json!([{"kind": "inSource", "justification": "known"}]);
    assert_eq!(each(results, "/suppressions"), json!([[], [], suppressed]));
    let results = &run(&log().omit_suppressed(true), &findings)["results"];
    assert_eq!(each(results, "/suppressions"), json!([null, null]));
    assert_eq!(each(results, "/baselineState"), json!([null, null]));
}

#[test]
fn an_upload_keeps_the_most_severe_and_says_what_it_cut() {
    let mut findings: Vec<_> = (1..=5_020).map(|line| at("a.rs", line, Level::Warning)).collect();
    findings[5_019].level = Level::Error;
    findings[0].stack.frames.push(frame("big", "a.rs", 1, vec![shown("x", &"y".repeat(1 << 20))]));
    let mut bytes = Vec::new();
    let cuts = log().upload_limits(true).write(&findings, &mut bytes).unwrap();
    assert!((9_000_000..10_000_000).contains(&bytes.len()), "{}", bytes.len());
    let run = &serde_json::from_slice::<Value>(&bytes).unwrap()["runs"][0];
    let results = run["results"].as_array().unwrap();
    assert_eq!((results.len(), &results[0]["level"]), (5_000, &json!("error")));
    assert!(results[1]["stacks"].is_array() && results[4_999]["stacks"].is_null());
    assert!(cuts[0].starts_with("The 20 least severe results are left out"), "{cuts:?}");
    let notifications = &run["invocations"][0]["toolExecutionNotifications"];
    assert_eq!(each(notifications, "/message/text"), json!(cuts));
    assert_eq!(run["properties"]["omittedResults"]["warning"].as_array().unwrap().len(), 20);
}

#[test]
fn a_pretty_log_has_the_same_content() {
    let findings = [everything(|name| format!("{name}{HOSTILE}\\")), bad_quantity()];
    assert_eq!(run(&log().pretty(true), &findings), run(&log(), &findings));
    let pretty = log().pretty(true).to_string(&findings);
    assert!(
        pretty.contains("\n  \"runs\": [\n    {\n") && pretty.contains("\"suppressions\": [],")
    );
    assert!(pretty.ends_with("\n  ]\n}\n"));
}

#[cfg(feature = "gzip")]
#[test]
fn a_compressed_log_has_the_same_content() {
    let mut bytes = Vec::new();
    log().write_gzip([&bad_quantity()], &mut bytes).unwrap();
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(&*bytes)).unwrap();
    assert_eq!(text, log().to_string([&bad_quantity()]));
}
