//! `report --all`, on workspaces that were not written for it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::sandbox::{Ran, Sandbox, run, tool};

const EVERYTHING: &str = "-- test --tests --no-fail-fast --features bulk";

fn report(sandbox: &Sandbox, arguments: &str) -> Ran {
    let mut command = tool(&sandbox.path("my shop"));
    command.args(["report", "--all"]).args(arguments.split_whitespace());
    command.env("DIAGNOSE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects"));
    command.envs(
        ["OPT_LEVEL", "BUILD_OVERRIDE_OPT_LEVEL"]
            .map(|it| (format!("CARGO_PROFILE_PREBUILT_{it}"), "0")),
    );
    run(&mut command, &sandbox.path("my shop/target/diagnose/report.sarif"))
}

/// The files below `folder`, apart from `target`.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|it| it.file_name() != "target");
    let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    paths.map(|it| (it.strip_prefix(folder).unwrap().to_owned(), fs::read(it).unwrap())).collect()
}

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, content) in files(Path::new("tests/report/projects/unannotated")) {
        sandbox.write(&format!("my shop/{}", path.display()), content);
    }
    sandbox.write("outside/rate.txt", "19\n");
    let parse = "my shop/shop/src/nested/parse.rs";
    sandbox.write(parse, format!("\u{feff}{}", sandbox.read(parse).replace('\n', "\r\n")));
    sandbox
}

fn region(ran: &Ran, file: &str) -> Value {
    let results = ran.sarif["results"].as_array().unwrap().iter();
    let mut places = results.map(|result| &result["locations"][0]["physicalLocation"]);
    let place = places.find(|it| it["artifactLocation"]["uri"] == format!("my%20shop/{file}"));
    let region = &place.unwrap()["region"];
    json!([region["startLine"], region["startColumn"], region["endColumn"]])
}

#[test]
fn explains_failures_without_touching_the_workspace() {
    let sandbox = shop();
    let before = files(&sandbox.path(""));
    let ran = report(&sandbox, EVERYTHING);
    assert_eq!(files(&sandbox.path("")), before);
    assert!(!sandbox.path("my shop/target/debug").exists());
    assert!(ran.stdout.contains("test the_source_looks_unchanged ... ok"));
    assert!(ran.stdout.contains("panicked at shop/src/elsewhere/cart.rs:6:81:"));
    ran.said(101, "quantity(field: \"1O\")")
        .said(101, "divide(total: 12, parts: 0)")
        .said(101, "per_box(items: 12, boxes: 0)")
        .said(101, "digit(number: 10)")
        .said(101, "Cart::take(self: Cart { items: [4, 5] }, index: 2)")
        .said(101, "6 | impl Cart { pub fn take(")
        .said(101, "4 |     let quantity = field.trim().parse::<u32>()?;")
        .said(101, "the second run passed, so the first report stands")
        .said(101, "did not compile with the attribute: `awkward` in shop/src/lib.rs\n");
    assert_eq!(region(&ran, "shop/src/elsewhere/cart.rs"), json!([6, 71, 88]));
    assert!(!ran.sarif.to_string().contains("__diagnose"));

    let again = report(&sandbox, &format!("--no-rerun {EVERYTHING}"));
    assert!(!again.stderr.contains("Compiling") && !again.stderr.contains("rerunning"));
    again.said(101, "Cart::take(self: ");
    assert!(!again.stderr.contains("items: [4, 5]"));

    let tests = "my shop/shop/tests/orders.rs";
    sandbox.write(tests, sandbox.read(tests).replace("\"1O\"", "\"2O\""));
    let edited = report(&sandbox, &format!("--no-rerun {EVERYTHING}"));
    edited.said(101, "Compiling shop").said(101, "quantity(field: \"2O\")");
    assert!(!edited.stderr.contains("Compiling units"));
}

#[test]
fn narrows_to_a_package() {
    let sandbox = shop();
    let ran = report(&sandbox, "-p shop --no-rerun -- --features bulk packs");
    ran.said(101, "per_box(items: 12, boxes: 0)");
    assert!(!ran.stderr.contains("divide(total") && !ran.stdout.contains("has_no_digit"));
    report(&sandbox, "-p shpo").said(2, "no package `shpo`");
    report(&sandbox, "-- publish").said(2, "not `publish`");
}

#[test]
fn an_error_of_the_users_own_is_shown_as_it_is() {
    let sandbox = shop();
    sandbox.write("my shop/units/src/lib.rs", "pub fn divide() -> u32 { \"text\" }\n");
    let ran = report(&sandbox, "-p units");
    ran.said(101, "--> units/src/lib.rs:1:26").said(101, "the build failed");
    assert_eq!(ran.stderr.matches("error[E0308]").count(), 1);
}

#[test]
fn a_second_run_that_dies_or_hangs_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("my shop/Cargo.toml", "[package]\nname = \"alone\"\nedition = \"2024\"\n");
    sandbox.write(
        "my shop/src/lib.rs",
        r#"fn is_rerun() -> bool { std::env::var("DIAGNOSE_CAPTURE").is_ok() }
        fn check(number: u32) { assert!(number == 0); }
        fn verify(number: u32) { assert!(number == 0); }
        #[test] fn dies() { if is_rerun() { std::process::abort() } check(1) }
        #[test] fn hangs() { while is_rerun() { std::thread::park() } verify(2) }"#,
    );
    report(&sandbox, "-- --lib")
        .said(101, "the second run died")
        .said(101, "the second run was ended after")
        .said(101, "check(number: 1)")
        .said(101, "verify(number: 2)");
}

#[test]
fn every_test_binary_is_reported_on_whatever_the_profile_and_the_lints() {
    let sandbox = Sandbox::new();
    let manifest = "[package]\nname = \"both\"\nedition = \"2024\"\n[profile.dev]\nlto = true\n";
    sandbox.write("my shop/Cargo.toml", manifest);
    let lints = "build.rustflags = '-Dunsafe_code -Dmissing_docs -Drust_2018_idioms'";
    sandbox.write("my shop/.cargo/config.toml", lints);
    sandbox.write(
        "my shop/src/lib.rs",
        "#![allow(missing_docs)]\n/// ```\n/// both::share(3, 0);\n/// ```\npub fn share(a: u32, b: u32) -> u32 { a / b }\n\
         pub fn less(a: u32, b: u32) -> u32 { a - b }\n#[test] fn first() { less(1, 2); }",
    );
    report(&sandbox, "--no-rerun").said(101, "less(a: 1, b: 2)").said(101, "share(a: 3, b: 0)");
}
