//! `report --from`, on records that are written by hand.

use diagnose::record::Coverage;
use diagnose::{Level, Location};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finding};

const SARIF: &str = "target/diagnose/report.sarif";

#[test]
fn shards_merge_into_one_run_whatever_their_order() {
    let sandbox = Sandbox::new();
    let mut other_values = finding("a", 1, Level::Warning);
    other_values.message = "z".into();
    let writer = sandbox.record("one", &[other_values, finding("b", 9, Level::Note)]);
    writer
        .repeats(finding("a", 1, Level::Warning).fingerprint(), Level::Warning, None, 98)
        .unwrap();
    sandbox.record("two/nested", &[finding("a", 1, Level::Warning), finding("b", 9, Level::Error)]);

    let ran = sandbox.run("report --from one two");
    ran.said(0, "findings: 1 error, 1 warning\n").said(0, "happened 100 times");
    assert_eq!(ran.each("/occurrenceCount"), json!([2, 100]));
    assert_eq!(ran.each("/properties/message"), json!(["b", "a"]));

    let first = sandbox.read(SARIF);
    std::fs::rename(sandbox.path("two"), sandbox.path("earlier")).unwrap();
    sandbox.run("report --from one --from earlier ./one");
    assert_eq!(sandbox.read(SARIF), first);
}

#[test]
fn deny_fails_from_its_level_up_and_spares_suppressed_findings() {
    let sandbox = Sandbox::new();
    let mut excused = finding("b", 2, Level::Error);
    excused.suppression = Some("a known fault".into());
    sandbox.record("in", &[finding("a", 1, Level::Warning), excused]);

    let ran = sandbox.run("report --from in --deny error");
    ran.said(0, "findings: 1 warning; 1 suppressed");
    assert_eq!(ran.each("/suppressions/0/justification"), json!([null, "a known fault"]));
    let ran = sandbox.run("report --from in --deny warning --omit-suppressed");
    assert_eq!(
        ran.said(1, "`--deny warning` fails on 1 finding").each("/level"),
        json!(["warning"])
    );
}

#[test]
fn a_baseline_survives_moved_lines_and_being_saved_again() {
    let sandbox = Sandbox::new();
    sandbox
        .record("before", &[finding("moved", 1, Level::Error), finding("worse", 2, Level::Note)]);
    sandbox.run("report --from before --sarif old.sarif");
    sandbox.record("same", &[finding("moved", 50, Level::Error)]);
    sandbox.record("more", &[finding("worse", 2, Level::Error), finding("added", 3, Level::Error)]);

    let sorted =
        format!("{:#}", serde_json::from_str::<Value>(&sandbox.read("old.sarif")).unwrap());
    let windows = format!("\u{feff}{}", sorted.replace('\n', "\r\n"));
    sandbox.write("windows.sarif", &windows);
    sandbox.write("wide.sarif", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    for baseline in ["old.sarif", "windows.sarif", "wide.sarif"] {
        let report =
            |from| sandbox.run(&format!("report --deny error --baseline {baseline} --from {from}"));
        report("same").said(0, "0 new, 1 unchanged");
        let states = report("same more").said(1, "fails on 2 new findings").each("/baselineState");
        assert_eq!(states, json!(["new", "new", "unchanged"]));
    }
}

#[test]
fn results_that_were_cut_are_named_and_still_count_in_a_baseline() {
    let sandbox = Sandbox::new();
    sandbox.record(
        "in",
        &Vec::from_iter((1..=5_003).map(|n| finding(&n.to_string(), n, Level::Error))),
    );
    let cut = "The 3 least severe results are left out";
    sandbox.run("report --from in --sarif old.sarif").said(0, cut).said(0, "4953 more findings");
    let summary = sandbox.read("target/diagnose/report.md");
    assert!(summary.contains(cut) && summary.contains("4903 less severe findings"));
    let ran = sandbox.run("report --from in --baseline old.sarif --deny note --sarif old.sarif");
    ran.said(0, "0 new, 5003 unchanged");
}

#[test]
fn a_guard_ran_if_any_process_ran_it() {
    let sandbox = Sandbox::new();
    let guard = |id: u32, evaluated, failed| Coverage {
        id: id.into(),
        text: format!("n > {id}"),
        kind: "requires".into(),
        function: "price".into(),
        location: Location::new("src/lib.rs", id),
        evaluated,
        failed,
    };
    let first = [guard(1, true, false), guard(2, true, true), guard(3, false, false)];
    sandbox.record("in", &[]).guards(first).unwrap();
    sandbox.record("in", &[]).guards([guard(1, false, false), guard(2, true, false)]).unwrap();

    let tally = "guards: 1 held, 1 failed, 1 never ran";
    assert_eq!(sandbox.run("report --from in").said(0, tally).each("/ruleId"), json!([]));
    let ran = sandbox.run("report --from in --unreached");
    ran.said(0, "note[guard-unreached]: `requires(n > 3)` of `price` never ran");
    assert_eq!(ran.each("/ruleId"), json!(["guard-unreached"]));
}

#[test]
fn values_stay_text_in_the_summary_and_on_the_terminal() {
    let sandbox = Sandbox::new();
    let text = "\u{1b}[2J`````\n# <img src=x> [a](command:b) {0} |";
    let mut hostile = finding(text, 1, Level::Error);
    (hostile.location.file, hostile.rule.id) = (text.into(), text.into());
    sandbox.record("in", &[hostile]);
    #[cfg(target_os = "linux")]
    {
        let name =
            <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff\x1b`<b>\n# x");
        std::fs::write(sandbox.path("in").join(name), "other").unwrap();
    }
    assert!(!sandbox.run("report --from in").said(0, "1 error").stderr.contains('\u{1b}'));

    let (summary, mut in_code) = (sandbox.read("target/diagnose/report.md"), String::new());
    for event in pulldown_cmark::Parser::new(&summary) {
        use pulldown_cmark::{Event, Tag};
        match event {
            Event::Code(code) | Event::Text(code) => in_code += &code,
            Event::Start(Tag::Paragraph | Tag::CodeBlock(_)) | Event::End(_) => {}
            Event::Start(Tag::Heading { level, .. }) if level as u8 > 1 => {}
            other => panic!("{other:?} in {summary}"),
        }
    }
    assert_eq!(in_code.matches("<img src=x> [a](command:b) {0} |").count(), 5, "{summary}");
}

#[test]
fn snippets_come_only_from_inside_the_workspace() {
    let (sandbox, outside) = (Sandbox::new(), Sandbox::new());
    sandbox.write("src/lib.rs", "{} let inside = 1; let password = \"hunter2\";");
    outside.write("private.rs", "{} let outside = 1;");
    let private = outside.path("private.rs");
    let climbing = format!("src/../../../../../../..{}", private.display());
    #[cfg(unix)]
    std::os::unix::fs::symlink(&private, sandbox.path("src/link.rs")).unwrap();

    let findings =
        ["src/lib.rs", private.to_str().unwrap(), &climbing, "src/link.rs"].map(|file| {
            let mut finding = finding(file, 1, Level::Error);
            finding.location.file = file.into();
            // The hash is that of `{}`.
            finding.location.seal =
                Some(diagnose::Seal { start: (1, 1), end: (1, 3), hash: 0xb590_1a25 });
            finding
        });
    sandbox.record("in", &findings);
    let ran = sandbox.run("report --from in");
    for output in [&ran.said(0, "4 errors").stderr, &sandbox.read(SARIF)] {
        assert!(output.contains("let inside") && !output.contains("let outside"));
        assert!(!output.contains("hunter2"));
    }
}
