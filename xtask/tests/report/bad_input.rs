//! Each fault gets a message that names it, and costs nothing else.

use std::fs;

use diagnose::Level;
use serde_json::json;

use crate::sandbox::{Sandbox, finding};

#[test]
fn a_folder_without_a_project_or_without_records_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("report").said(2, "could not find `Cargo.toml`");
    sandbox.run("report --from nowhere").said(2, "cannot read records from nowhere");
    assert!(!sandbox.path("target").exists());
}

#[test]
fn a_failed_build_is_named_and_leaves_the_last_report() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[package]\nname = 'broken'\nedition = '2024'\n[workspace]");
    sandbox.write("src/main.rs", "fn main() { missing() }");
    sandbox.record("in", &[finding("a", 1, Level::Error)]);
    sandbox.run("report --from in");
    for command in ["report", "report -- run -q"] {
        let ran = sandbox.run(command);
        ran.said(101, "cannot find function `missing`");
        ran.said(101, "no report was written: could not compile `broken`");
        assert_eq!(ran.each("/level"), json!(["error"]));
    }
    assert!(!sandbox.path("target/debug").exists());
}

#[test]
fn a_project_without_diagnose_is_told_of_all() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[package]\nname = 'plain'\nedition = '2024'\n[workspace]");
    sandbox.write("src/main.rs", "fn main() {}");
    sandbox.run("report").said(0, "found no records").said(0, "add `--all`");
}

#[test]
fn an_unwritable_output_costs_no_other() {
    let sandbox = Sandbox::new();
    sandbox.record("in", &[finding("a", 1, Level::Error)]);
    sandbox.write("file", "kept");
    for path in ["in", "file/report.sarif"] {
        let ran = sandbox.run(&format!("report --from in --sarif {path}"));
        ran.said(2, &format!("error: cannot write {path}: ")).said(2, "error[panic]: a");
    }
    assert!(sandbox.read("target/diagnose/report.md").contains("1 error"));
    assert_eq!(sandbox.read("file"), "kept");
}

#[test]
fn damaged_foreign_and_newer_files_are_named_and_the_rest_is_read() {
    let sandbox = Sandbox::new();
    let whole =
        sandbox.record("whole", &[finding("a", 1, Level::Error), finding("b", 2, Level::Error)]);
    let text = fs::read_to_string(whole.path()).unwrap();
    sandbox.write("in/cut.jsonl", &text[..text.len() - 20]);
    sandbox.write("in/cut.outcome", "{");
    sandbox.write("in/photo.png", b"\x89PNG\r\n");

    let ran = sandbox.run("report --from in");
    ran.said(0, "warning: cut.jsonl: cut off in the middle of line 3");
    ran.said(0, "warning: cut.outcome: test outcomes are unknown");
    ran.said(0, "warning: photo.png: not a record file");
    assert_eq!(ran.each("/properties/message"), json!(["a"]));
    let notifications = &ran.sarif["invocations"][0]["toolExecutionNotifications"];
    assert_eq!(notifications.as_array().unwrap().len(), 3);

    sandbox.run("report --from in/photo.png").said(2, "some records could not be read");
    sandbox.write("in/later.jsonl", text.replace(r#""version":1"#, r#""version":7"#));
    let ran = sandbox.run("report --from in");
    ran.said(2, "later.jsonl: record format 7 is newer than format 1");
    assert_eq!(ran.each("/properties/message"), json!(["a"]));
}

#[test]
fn a_baseline_that_is_something_else_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.record("in", &[]);
    let report = || sandbox.run("report --from in --baseline old.sarif");
    report().said(2, "cannot use the baseline old.sarif");
    for (text, cause) in [
        ("", "it is not a SARIF log"),
        (r#"{"version": 1}"#, "it is not a SARIF log"),
        (&"[".repeat(100_000), "it is not a SARIF log"),
        (r#"{"runs": [{"results": [{"ruleId": "x"}]}]}"#, "none of its results is from diagnose"),
    ] {
        sandbox.write("old.sarif", text);
        report().said(2, cause);
    }
}
