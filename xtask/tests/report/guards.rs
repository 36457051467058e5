//! Guard coverage, across the processes of a test run.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;

use crate::sandbox::{self, Ran};

const LIBRARY: &str = r#"use diagnose::{check, ensures, guard, invariant, requires};
#[guard] pub fn positive(n: i32) -> bool { n > 0 }
#[requires(positive(n), warn)]
#[ensures(|ret| *ret < 100)]
pub fn double(n: i32) -> i32 { n * 2 }
#[requires(token != "hunter2-hunter2")]
pub fn never_called(token: &str) {}
#[requires(n > 0)]
pub const fn constant(n: u8) {}
pub struct Stock(pub i32);
#[invariant(self.0 >= 0)]
impl Stock {
    pub fn take(&mut self) { self.0 -= 1 }
    pub fn clear(&mut self) { self.0 = 0 }
}
pub fn last_words(n: i32) { check!(n != 0); }
#[test] fn floods() { (0..1_000).for_each(|n| _ = double(-n)) }
#[test] fn takes() { Stock(1).take() }"#;

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("runtime");
    let manifest = format!(
        "[package]\nname = 'guarded'\nedition = '2024'\n[lib]\ndoctest = false\n[dependencies]\n\
         diagnose.path = {runtime:?}\n[workspace]\n[profile.dev]\ndebug = false"
    );
    let aborts = "fn main() { guarded::last_words(1); std::process::abort() }";
    // Its guard never runs, and lies where cargo keeps what it downloads. No count includes it.
    let fetched = "registry/src/index/other-1.0.0/src/lib.rs";
    let source = "#[diagnose::requires(n > 0)] pub fn other(n: u8) {}";
    let fetched = sandbox::project("guarded-home", [(fetched, source.into())]).join(fetched);
    let files = [
        (".git/HEAD", String::new()),
        ("Cargo.toml", manifest),
        ("src/lib.rs", format!("{LIBRARY}\n#[path = {fetched:?}] pub mod other;")),
        ("src/main.rs", aborts.into()),
    ];
    sandbox::project("guarded", files)
});

fn tool(arguments: &str) -> Ran {
    sandbox::run_on(&PROJECT, arguments, &[]).0
}

#[test]
fn a_report_counts_violations_and_lists_the_guards_that_never_ran() {
    let ran = tool("report --unreached");
    ran.said(0, "2 held, 1 failed, 2 never ran").said(0, "because: `n > 0`");
    assert_eq!(
        ran.each("/ruleId"),
        json!(["guard-violated", "guard-unreached", "guard-unreached"])
    );
    assert_eq!(ran.each("/level"), json!(["warning", "note", "note"]));
    assert_eq!(ran.each("/occurrenceCount")[0], 1_000);
    assert_eq!(ran.each("/locations/0/physicalLocation/region/startLine"), json!([3, 6, 16]));
    assert!(!format!("{}{}", ran.sarif, ran.stderr).contains("hunter2"));
    assert_eq!(tool("report").each("/ruleId"), json!(["guard-violated"]));
}

#[test]
fn coverage_outlives_an_abort() {
    let ran = tool("report -- run --quiet");
    assert!(ran.stderr.contains("1 held, 0 failed, 4 never ran"));
}

#[test]
fn list_shows_each_guard_once() {
    let listed = tool("list").stdout;
    let listed = listed.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for line in [
        "guards: 8\n",
        "src/lib.rs:2 guard positive(n)\n",
        "src/lib.rs:3 requires(positive(n)) of double\n",
        "src/lib.rs:11 invariant(self.0 >= 0) of Stock\n",
        "src/lib.rs:16 check(n != 0) of last_words\n",
    ] {
        assert!(listed.contains(line), "`{line}` is missing");
    }
}
