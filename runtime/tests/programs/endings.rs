//! What a process prints as it fails, and what it leaves alone.

use std::sync::LazyLock;

use crate::project::{Project, Ran, run};

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::new("endings", "2024", "");
    project.write("src/main.rs", include_str!("sources/endings.rs"));
    let failing_main = "#[diagnose::diagnose]
        fn port(text: &str) -> Result<u16, Box<dyn std::error::Error>> { Ok(text.parse()?) }
        #[diagnose::diagnose]
        fn main() -> Result<(), Box<dyn std::error::Error>> { port(\"http\")?; Ok(()) }";
    project.write("src/bin/failing_main.rs", failing_main);
    project.cargo("build").was_quiet();
    project.cargo("build --release --bin endings").was_quiet();
    project
});

fn story(profile: &str, story: &str, capture: &str) -> Ran {
    run(PROJECT.binary(&format!("{profile}/endings")).arg(story).env("DIAGNOSE_CAPTURE", capture))
}

#[test]
fn an_error_that_leaves_main_is_reported_before_std_prints_it() {
    let ran = run(&mut PROJECT.binary("debug/failing_main"));
    ran.ended(1).said(r#"in port(text: "http")"#).said("in main()");
    assert!(ran.stderr.starts_with("error[error-returned]: invalid digit found in string"));
    assert!(ran.stderr.ends_with("Error: ParseIntError { kind: InvalidDigit }\n"));
}

#[test]
fn nothing_happens_until_the_program_opts_in() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(PROJECT.binary("debug/endings").arg("quiet").env("DIAGNOSE_DIR", folder.path()));
    assert_eq!(ran.ended(101).never_said("error[").stdout, "0");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_handled_error_prints_nothing() {
    story("release", "handled", "").was_quiet();
}

#[test]
fn a_successful_call_allocates_nothing_and_runs_no_user_code() {
    assert_eq!(story("release", "success", "").was_quiet().stdout, "0 0");
}

#[test]
fn the_programs_own_hook_runs_whenever_it_was_set() {
    for name in ["hook before", "hook after"] {
        let ran = story("release", name, "");
        ran.ended(101)
            .said("own hook")
            .said("in share(total: 9, people: 0)")
            .never_said("panicked");
    }
}

#[test]
fn the_build_and_the_capture_mode_choose_the_values() {
    for (profile, capture, values) in [
        ("release", "builtin", "from: <&Shelf>, to: <Shelf>, spare: <&mut Shelf>"),
        ("release", "default", "from: Shelf(1), to: <Shelf>, spare: <&mut Shelf>"),
        ("debug", "", "from: Shelf(1), to: Shelf(2), spare: <&mut Shelf>"),
        ("debug", "all", "from: Shelf(1), to: Shelf(2), spare: Shelf(3)"),
    ] {
        story(profile, "report", capture).ended(0).said(&format!(r#"(field: "x", {values})"#));
    }
    story("debug", "report", "most").said("expected builtin, default or all").said("Shelf(1)");
}

#[test]
fn a_flood_prints_a_bounded_amount_and_its_count() {
    let ran = story("release", "flood", "");
    assert!(ran.ended(0).said("happened 199980 more times").stderr.len() < 20_000);
}

#[test]
fn an_accessor_leaves_the_live_stack_of_a_release_build_and_stays_on_the_path() {
    for (profile, stack) in [
        ("debug", "Reader::byte Reader::kept Reader::peek"),
        ("release", "Reader::byte Reader::kept"),
    ] {
        let ran = story(profile, "accessor", "");
        assert_eq!(ran.said("in Reader::kept(").said("in Reader::peek(").stdout, stack);
    }
}

#[test]
fn an_accessor_hides_neither_a_recursion_nor_a_conversion() {
    story("release", "conversion", "").said("::try_from(port: ").said("in Port::number(");
    if cfg!(unix) {
        story("release", "recursion", "").said("stack overflow").said("in Port::endless(");
    }
}

#[test]
fn a_panic_through_accessors_is_reported_once_whether_or_not_its_thread_ends() {
    let frames = |ran: &Ran| {
        let names = ran.stderr.lines().filter_map(|line| line.split_once("= in Port::"));
        Vec::from_iter(names.filter_map(|(_, rest)| rest.split('(').next())).join(" ")
    };
    assert_eq!(frames(&story("release", "ended", "")), "low checked doubled next");
    let ran = story("release", "idle", "");
    assert_eq!(ran.ended(0).stdout, r#"Some("pooled") "#.repeat(2));
    assert_eq!(frames(&ran), "low checked low checked doubled");
}

#[test]
fn threads_that_opt_in_at_once_each_find_their_panic() {
    (0..200).for_each(|_| assert_eq!(story("debug", "race", "").stdout, "8"));
}
