//! The flags and settings of cargo, libtest and nextest that change what the tool sees.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::projects::verdicts;
use crate::sandbox::{self, Ran, Sandbox};

const BOTH: [&str; 2] = ["error refund tests::run", "note share tests::expected"];

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("runtime");
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n");
    let manifest = format!(
        "{}[dependencies]\ndiagnose.path = {runtime:?}\nshared.path = 'shared'\n\
         [features]\ntest = []\n[workspace]\nexclude = ['shared']\n[profile.dev]\ndebug = false",
        package("settings")
    );
    let example = "fn main() {} #[test] #[should_panic] fn shown() { settings::share(0); }";
    let files = [
        (".git/HEAD", String::new()),
        (".config/nextest.toml", "[profile.strict]\nflaky-result = 'fail'".into()),
        ("Cargo.toml", manifest),
        ("src/lib.rs", include_str!("settings/lib.rs").into()),
        ("examples/sharing.rs", example.into()),
        ("shared/Cargo.toml", package("shared") + "[lib]\ncrate-type = ['dylib']"),
        ("shared/src/lib.rs", "pub fn zero() -> u32 { 0 }".into()),
    ];
    sandbox::project("settings", files)
});

fn tool(arguments: &str, variables: &[(&str, &str)]) -> Ran {
    sandbox::run_on(&PROJECT, arguments, variables).0
}

#[test]
fn a_value_or_a_filter_is_no_subcommand() {
    assert_eq!(verdicts(&tool("report -- --features test --lib", &[])), BOTH);
    assert_eq!(verdicts(&tool("report -- --lib run", &[])), BOTH[..1]);
    assert_eq!(verdicts(&tool("report -- --offline --color never t --lib", &[])), BOTH);
}

#[test]
fn the_form_of_the_output_changes_no_verdict() {
    for flags in ["-qp settings --lib", "--lib -vv", "--lib -- --show-output --format terse"] {
        assert_eq!(verdicts(&tool(&format!("report -- {flags}"), &[])), BOTH);
    }
    for variable in ["CARGO_TERM_QUIET", "CARGO_TERM_VERBOSE", "RUST_TEST_NOCAPTURE"] {
        assert_eq!(verdicts(&tool("report -- --lib", &[(variable, "true")])), BOTH);
    }
    assert_eq!(verdicts(&tool("report -- -v --examples", &[])), ["note share shown"]);
}

#[cfg(unix)]
#[test]
fn wrappers_and_a_build_folder_change_no_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("config.toml", "target.'cfg(unix)'.runner = ['env', 'A=a b']");
    let (config, unused) = (sandbox.path("config.toml"), sandbox.path("unused"));
    let variables = [("RUSTC_WRAPPER", "env"), ("CARGO_BUILD_BUILD_DIR", unused.to_str().unwrap())];
    let ran = tool(&format!("report -- --config {} -v --lib", config.display()), &variables);
    assert_eq!(verdicts(ran.said(101, "Running `env 'A=a b'")), BOTH);
    assert!(!unused.join("debug").exists());

    let ran = tool(&format!("report -- --config {} --doc", config.display()), &[]);
    let names =
        ["error refund src/lib.rs - share (line 5)", "note share src/lib.rs - share (line 1)"];
    assert_eq!(verdicts(&ran), names);
}

#[test]
fn the_output_of_another_cargo_passes_no_test() {
    let ran = tool("report -- --lib -- --ignored starts_cargo", &[]);
    assert_eq!(ran.each("/level")[0], "error");
}

#[test]
fn a_failed_build_is_known_behind_a_progress_bar() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[package]\nname = 'broken'\nedition = '2024'");
    sandbox.write("src/main.rs", "fn main() {}");
    sandbox.write(
        "build.rs",
        "fn main() { std::thread::sleep(core::time::Duration::from_secs(1)); panic!() }",
    );
    sandbox.write(".cargo/config.toml", "term.progress = { when = 'always', width = 60 }");
    sandbox.run("report").said(101, "no report was written: failed to run custom build command");
}

#[test]
fn a_retry_can_pass_a_test_and_a_later_round_cannot() {
    if !sandbox::has_nextest() {
        return;
    }
    for (flags, level) in [
        ("--retries 1", "note"),
        ("--retries 1 --profile strict --final-status-level none", "error"),
        ("--stress-count 2 --final-status-level none", "error"),
    ] {
        let command = "nextest run --no-fail-fast --lib --run-ignored all first expected";
        let ran = tool(&format!("report -- {command} {flags}"), &[]);
        assert_eq!(verdicts(&ran), [&format!("{level} refund tests::fails_at_first"), BOTH[1]]);
    }
}

#[test]
fn a_binary_that_needs_shared_libraries_is_listed() {
    let ran = tool("list", &[]);
    assert!(ran.stdout.contains("refund(items: u32)") && !ran.stderr.contains("cannot list"));
}
