//! The tool on a real workspace, which lies below the root of its repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::sandbox::{self, Ran};

const MAIN: &str = r#"fn main() -> Result<(), std::num::ParseIntError> {
    let row = std::env::args().nth(1).unwrap();
    println!("reading {row}");
    match row.as_str() {
        "void" => till::void(8),
        "survive" => drop(std::panic::catch_unwind(|| till::tip(99))),
        "quit" => std::process::exit(till::grams("heavy").map_or(42, |_| 0)),
        "lenient" => (0..25).for_each(|_| _ = lenient("heavy")),
        "excused" => drop(std::panic::catch_unwind(excused)),
        _ => drop(till::order(&row, "")?),
    }
    Ok(())
}

#[diagnose::diagnose]
fn lenient(field: &str) -> f32 {
    till::grams(field).unwrap_or(0.0)
}

#[diagnose::diagnose(suppress = "the old till does this")]
fn excused() {
    panic!("out of paper");
}"#;

const CLI_TEST: &str = r#"#[test]
fn refuses() {
    let till = std::process::Command::new(env!("CARGO_BIN_EXE_till")).arg("void").output();
    assert!(!till.unwrap().status.success());
}"#;

/// It catches a panic, which would be a finding if build scripts opted in.
const AT_BUILD_TIME: &str = r#"#[diagnose::diagnose]
fn at_build_time() { panic!("at build time") }
fn work() { std::panic::catch_unwind(at_build_time).unwrap_err(); }"#;

const PROC_MACRO: &str = "#[proc_macro]
pub fn nothing(input: proc_macro::TokenStream) -> proc_macro::TokenStream { work(); input }";

static WORKSPACE: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let uses = format!("diagnose.path = {:?}\n", source.join("runtime"));
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n");
    let till = format!(
        "{}[dependencies]\n{uses}nothing.path = 'nothing'\n[build-dependencies]\n{uses}\
         [[test]]\nname = 'own'\nharness = false\n\
         [workspace]\nmembers = ['plain']\n[profile.dev]\ndebug = false",
        package("till")
    );
    let macros = "[lib]\nproc-macro = true\ntest = false\n[dependencies]\n";
    let files = [
        ("../.git/HEAD", String::new()),
        ("Cargo.toml", till),
        ("build.rs", format!("{AT_BUILD_TIME} fn main() {{ work() }}")),
        ("src/lib.rs", include_str!("till/lib.rs").to_owned() + "nothing::nothing! {}"),
        ("src/main.rs", MAIN.into()),
        ("tests/cli.rs", CLI_TEST.into()),
        ("tests/own.rs", "fn main() { _ = std::panic::catch_unwind(|| till::tip(70)) }".into()),
        ("nothing/Cargo.toml", package("nothing") + macros + &uses),
        ("nothing/src/lib.rs", format!("{AT_BUILD_TIME}\n{PROC_MACRO}")),
        ("plain/Cargo.toml", package("plain")),
        ("plain/src/main.rs", r#"fn main() { std::fs::write("main-ran", "").unwrap() }"#.into()),
    ];
    sandbox::project("till/back end", files)
});

pub fn tool(arguments: &str) -> Ran {
    sandbox::run_on(&WORKSPACE, arguments, &[]).0
}

/// Each result as `level function tests`, sorted.
pub fn verdicts(ran: &Ran) -> Vec<String> {
    let words = |result: &Value| {
        let function = &result["locations"][0]["logicalLocations"][0]["name"];
        let tests = result["properties"]["tests"].as_array().into_iter().flatten();
        let words = [&result["level"], function].into_iter().chain(tests);
        Vec::from_iter(words.map(|word| word.as_str().unwrap_or("?"))).join(" ")
    };
    let mut verdicts = Vec::from_iter(ran.sarif["results"].as_array().unwrap().iter().map(words));
    verdicts.sort();
    verdicts
}

#[test]
fn findings_name_their_tests_and_those_of_passing_tests_are_notes() {
    let ran = tool("report -- test --no-fail-fast");
    let expected = [
        "error discount src/lib.rs - quantity (line 13)",
        "error quantity tests::bad_row",
        "error void tests::failed_in_a_thread refuses",
        "note refund a doc test of till",
        "note share tests::expected",
        "note tip tests/own.rs",
    ];
    // Only Linux tells which test binary started a process.
    let known = |verdict: &&str| cfg!(target_os = "linux") || !verdict.contains("void");
    let verdicts = verdicts(ran.said(101, "findings: 3 errors, 3 notes"));
    assert!(
        verdicts.iter().map(|it| &**it).filter(known).eq(expected.into_iter().filter(known)),
        "{verdicts:#?}"
    );

    ran.said(101, "--> back end/src/lib.rs:18:").said(101, "password: [redacted]");
    ran.said(101, "in tip(percent: 70)");
    let uris = ran.each("/locations/0/physicalLocation/artifactLocation/uri");
    assert_eq!(uris, json!(vec!["back%20end/src/lib.rs"; 6]));
    assert!(ran.stdout.contains("test tests::handled ... ok"));
    assert!(!ran.stdout.contains("error[") && !ran.stdout.contains("diagnose: doc test"));
}

#[test]
fn quiet_and_uncaptured_output_give_the_same_verdicts() {
    for flags in [
        "-q --lib --",
        "--lib -v --color always -- --color always",
        "--lib -- --nocapture --test-threads 1",
    ] {
        let ran = tool(&format!("report -- {flags} --skip thread"));
        assert_eq!(verdicts(&ran), ["error quantity tests::bad_row", "note share tests::expected"]);
        assert_eq!(ran.stdout.contains("test tests::handled ..."), !flags.starts_with("-q"));
    }
}

#[test]
fn nextest_gives_the_test_of_every_thread_and_child() {
    if !sandbox::has_nextest() {
        return;
    }
    let expected = [
        "error quantity tests::bad_row",
        "error void tests::failed_in_a_thread refuses",
        "note share tests::expected",
        "note tip tests::expected_in_a_thread",
    ];
    for flags in ["--retries 1", "--status-level fail", "--no-capture"] {
        let command = "nextest run --no-fail-fast --lib --test cli";
        let ran = tool(&format!("report -- {command} {flags}"));
        assert_eq!(verdicts(ran.said(100, "2 errors, 2 notes")), expected);
    }
}

#[test]
fn a_program_is_reported_and_keeps_its_status_and_output() {
    let run = |flags, row| tool(&format!("report{flags} -- run -q -- {row}"));
    let ran = run("", "1O");
    assert_eq!(verdicts(ran.said(1, "invalid digit found in string")), ["error quantity"]);
    assert_eq!(ran.stdout, "reading 1O\n");
    assert_eq!(verdicts(run("", "survive").said(0, "percent: 99")), ["error tip"]);
    run(" --deny error", "survive").said(1, "`--deny error` fails on 1 finding");
    run("", "quit").said(42, "no findings");
}

#[test]
fn a_suppressed_finding_keeps_its_reason_and_passes_the_gate() {
    let ran = tool("report --deny note -- run -q -- excused");
    let reasons = ran.said(0, "1 suppressed").each("/suppressions/0/justification");
    assert_eq!(reasons, json!(["the old till does this"]));
}

#[test]
fn a_swallowed_error_is_counted_when_asked_for_and_known_after_it_moves() {
    let run = |flags| tool(&format!("report {flags} -- run -q -- lenient"));
    run("--deny note").said(0, "no findings");
    let before = run("--swallowed --deny warning");
    assert_eq!(before.said(1, "warning[error-swallowed]").each("/occurrenceCount"), json!([25]));

    fs::write(WORKSPACE.join("old.sarif"), json!({"runs": [&before.sarif]}).to_string()).unwrap();
    fs::write(WORKSPACE.join("src/main.rs"), format!("\n\n{MAIN}")).unwrap();
    let after = run("--swallowed --deny warning --baseline old.sarif");
    let line = |ran: &Ran| ran.each("/locations/0/physicalLocation/region/startLine")[0].as_u64();
    assert_eq!(line(after.said(0, "0 new, 1 unchanged")), line(&before).map(|line| line + 2));
}

#[test]
fn list_shows_each_item_once_and_runs_no_main() {
    let ran = tool("list");
    assert_eq!(ran.code, Some(0));
    for row in ["src/lib.rs:23   order(line: &str, password: &str)", "no-price", "error-returned"] {
        assert_eq!(ran.stdout.matches(row).count(), 1, "{row}");
    }
    assert!(ran.stdout.starts_with("functions: 10\n") && !ran.stderr.contains("cannot list"));
    assert!(!WORKSPACE.join("main-ran").exists());
}
