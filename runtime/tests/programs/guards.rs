//! Guards in every kind of crate and build.

use std::sync::LazyLock;

use crate::project::{Project, RUNTIME, run};

const GUARDED: &str = include_str!("sources/guarded.rs");

#[test]
fn every_edition_without_std_gets_no_warning() {
    for edition in ["2015", "2018", "2021", "2024"] {
        let project = Project::new(&format!("guarded{edition}"), edition, "");
        let more = if edition == "2015" { "extern crate diagnose;" } else { "" };
        project.write("src/lib.rs", &(GUARDED.replace("RUNTIME", "diagnose") + more));
        project.cargo("clippy --quiet").was_quiet();
    }
}

#[test]
fn a_named_guard_is_explained_from_another_crate_with_a_renamed_runtime() {
    let renamed = format!("why = {{ package = 'diagnose', path = {RUNTIME:?} }}");
    let library = Project::bare("guard_library", "2021", &renamed);
    library.write("src/lib.rs", &GUARDED.replace("RUNTIME", "why"));
    let text = r#"#[why::diagnose] fn main() {
        let (n, text) = (1_000, "1x");
        why::check!(guard_library::fits(n), warn);
        why::check!(guard_library::numeric(text), warn);
    }"#;
    let project = Project::new("guard_user", "2024", "guard_library.path = '../guard_library'");
    let ran = project.write("src/main.rs", &text.replace("why", "diagnose")).cargo("run");
    ran.ended(0).said("because: `n < 1_000`").said("help: It fits the display.");
    ran.said("because: `digits.bytes().all(").said("help: It could be a number.");
}

#[test]
fn they_are_enforced_under_diagnose_off() {
    let runtime = format!("diagnose = {{ path = {RUNTIME:?}, default-features = false }}");
    let project = Project::bare("guards_off", "2024", &runtime);
    project.write("src/lib.rs", &GUARDED.replace("RUNTIME", "diagnose"));
    let text = r#"#[diagnose::ensures(|ret| ret.is_some(), else = Some(7))]
        #[diagnose::diagnose]
        fn first(list: &[u32]) -> Option<u32> { Some(*list.first()?) }
        fn main() {
            print!("{} {:?}", diagnose::functions().len(), first(&[]));
            _ = guards_off::Total::new(999).add("1");
        }"#;
    let flags = "--target host-tuple --config build.rustflags=['--cfg','diagnose_off']";
    let ran = project.write("src/main.rs", text).cargo(&format!("run {flags}"));
    ran.ended(101).said("invariant `self.0 == 0 || fits(self.0)` failed after `add`");
    assert_eq!(ran.never_said("warning").stdout, "0 Some(7)");
}

static STORIES: LazyLock<Project> = LazyLock::new(|| {
    let text = r#"use diagnose::{check, guard, requires};
        #[guard] fn even(n: u32) -> bool { n % 2 == 0 }
        #[requires(even(n), warn)] #[inline] fn lenient(n: u32, name: &str) -> usize { name.len() }
        #[requires(n > 0, "n was {n}")] #[requires(n > 5, debug)] fn strict(n: u32) {}
        fn main() {
            let story = std::env::args().nth(1).unwrap();
            if story != "quiet" { diagnose::install() }
            match &*story {
                "flood" => std::thread::scope(|scope| for _ in 0..2 {
                    scope.spawn(|| (0..1_000_000).for_each(|n| _ = lenient(n, "odd")));
                }),
                "own hook" => { std::panic::set_hook(Box::new(|_| ())); check!(story.len() < 3) }
                "debug" => strict(1),
                _ => { lenient(1, ""); strict(0) }
            }
        }"#;
    let project = Project::new("guard_stories", "2024", "");
    project.write("src/main.rs", text).cargo("build --release").was_quiet();
    project
});

fn story(name: &str) -> crate::project::Ran {
    run(STORIES.binary("release/guard_stories").arg(name))
}

#[test]
fn a_program_that_has_not_opted_in_only_panics() {
    let ran = story("quiet");
    ran.ended(101).said("src/main.rs:4:").said("precondition `n > 0` of `strict` failed: n was 0");
    ran.never_said("guard-violated");
}

#[test]
fn a_release_build_explains_each_violation_once() {
    let ran = story("loud");
    ran.ended(101).said("warning[guard-violated]").said(r#"in lenient(n: 1, name: "")"#);
    ran.said("because: `n % 2 == 0`").said("in strict(n: 0)").said("it was called here");
    assert_eq!(ran.stderr.matches("error[").count(), 1);
    story("own hook").ended(101).said("story.len() = 8");
    story("debug").was_quiet();
}

#[test]
fn a_flood_prints_a_bounded_amount_and_its_count() {
    let ran = story("flood");
    let counts = ran.ended(0).stderr.split("happened ").skip(1);
    let counted = counts.map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap());
    assert_eq!(ran.stderr.matches("-->").count() + counted.sum::<usize>(), 1_000_000);
    assert!(ran.stderr.len() < 20_000);
}

#[test]
fn a_false_const_guard_fails_the_build() {
    let text = "#[diagnose::requires(const { N.is_power_of_two() })] fn ring<const N: usize>() {}
        fn main() { ring::<4>(); ring::<6>() }";
    let ran = Project::new("guard_const", "2024", "").write("src/main.rs", text).cargo("build");
    ran.ended(101).said("precondition `const { N.is_power_of_two() }` of `ring` failed");
    ran.said("ring::<6>").never_said("ring::<4>::");
}
