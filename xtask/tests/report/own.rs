//! A program with secrets and with rules of its own, through the real tool.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;

use crate::sandbox::{self, Ran};

pub static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("runtime");
    let manifest = format!(
        "[package]\nname = 'importer'\nedition = '2024'\n[dependencies]\n\
         diagnose.path = {runtime:?}\n[workspace]\n[profile.dev]\ndebug = false"
    );
    let files = [
        (".git/HEAD", String::new()),
        ("Cargo.toml", manifest),
        ("src/lib.rs", include_str!("own/lib.rs").into()),
        ("src/bin/planted.rs", include_str!("own/planted.rs").into()),
        ("src/bin/misuse.rs", include_str!("own/misuse.rs").into()),
        ("src/bin/flight.rs", include_str!("own/flight.rs").into()),
        ("src/bin/clash.rs", include_str!("own/clash.rs").into()),
        ("src/bin/lenient.rs", include_str!("own/lenient.rs").into()),
        ("src/bin/sliced.rs", include_str!("own/sliced.rs").into()),
    ];
    sandbox::project("importer", files)
});

pub fn report(arguments: &str) -> Ran {
    sandbox::run_on(&PROJECT, &format!("report {arguments}"), &[]).0
}

#[test]
fn a_wrong_declaration_does_not_compile() {
    let ran = report("-- build --bin misuse");
    for text in [
        "cannot find value `sheet`",
        "named argument never used",
        "a rule with parameters needs a `message`",
        "expected `none`, `note`, `warning` or `error`",
        "an id is made of",
        "`rule_with_the_id_same_id` is defined multiple times",
        "rule!(FIRST {",
        "rule!(SAME_ID {",
    ] {
        ran.said(101, text);
    }
}

#[test]
fn an_id_that_two_crates_use_is_an_error_that_names_both() {
    let ran = report("-- run --quiet --bin clash");
    let both = "`clash::AGAIN` (src/bin/clash.rs:5) and `importer::BAD_ROW` (src/lib.rs:1)";
    assert!(ran.stdout.contains(both));
}

#[test]
fn a_failure_in_a_doc_tests_own_code_is_placed_at_the_doc_test_in_every_run() {
    let [first, second] = [(); 2].map(|()| report("-- test --doc"));
    let place = |part| first.each(&format!("/locations/0/physicalLocation/{part}"));
    assert_eq!(place("artifactLocation/uri"), json!(["src/lib.rs", "src/lib.rs", "Cargo.toml"]));
    assert_eq!(place("region/startLine"), json!([3, 7, 1]));
    assert_eq!(first.said(101, "2 errors, 1 note").sarif, second.sarif);
}
