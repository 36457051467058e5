//! The crates that the attribute goes in, and what the compiler says about them.

use crate::project::{Project, RUNTIME};

const ORDINARY: &str = include_str!("sources/ordinary.rs");

const LATER: &str = "/// Waits for a number.
#[ATTRIBUTE]
pub async fn later(text: &str, bonus: Total) -> Result<u32, ParseIntError> {
    Ok(core::future::ready(parse(text)).await? + bonus.get())
}";

fn library(project: &Project, text: &str, attribute: &str) {
    project.write("src/lib.rs", &text.replace("ATTRIBUTE", attribute));
}

#[test]
fn every_edition_without_std_gets_no_warning() {
    for edition in ["2015", "2018", "2021", "2024"] {
        let project = Project::new(&format!("edition{edition}"), edition, "");
        let more = if edition == "2015" { "extern crate diagnose;" } else { LATER };
        library(&project, &format!("{ORDINARY}{more}"), "diagnose::diagnose");
        project.cargo("clippy --quiet").was_quiet();
    }
}

#[test]
fn edition_2015_needs_only_macro_use() {
    let project = Project::new("macro_use", "2015", "");
    let text = "#[macro_use] extern crate diagnose;
        mod inner { #[diagnose] pub fn async(dyn: u8) -> Result<u8, ()> { Ok(try!(Ok(dyn))) } }
        #[diagnose] pub fn try(text: &str) -> Option<u8> { inner::async(text.parse().ok()?).ok() }";
    project.write("src/lib.rs", text).cargo("check").ended(0);
}

#[test]
fn the_runtime_may_be_renamed() {
    let renamed = format!("why = {{ package = 'diagnose', path = {RUNTIME:?} }}");
    let project = Project::bare("renamed", "2024", &renamed);
    library(&project, ORDINARY, "why::diagnose");
    project.cargo("check").was_quiet();
}

#[test]
fn the_runtime_may_be_reexported() {
    Project::new("facade", "2024", "").write("src/lib.rs", "pub use diagnose as inside;");
    let project = Project::bare("behind_facade", "2024", "facade.path = '../facade'");
    library(&project, ORDINARY, "facade::inside::diagnose(crate = facade::inside)");
    project.cargo("check").was_quiet();
}

#[test]
fn diagnose_off_leaves_the_function_untouched() {
    let runtime = format!("diagnose = {{ path = {RUNTIME:?}, default-features = false }}");
    let project = Project::bare("off", "2024", &runtime);
    let text = r#"#[diagnose::diagnose]
        fn main() -> Result<(), &'static str> {
            print!("{} {}", diagnose::functions().len(), diagnose::Stack::capture(0, 9).frames.len());
            Err("no")
        }"#;
    // With a named target, the flags do not cause the macros to be built again.
    let flags = "--target host-tuple --config build.rustflags=['--cfg','diagnose_off']";
    let ran = project.write("src/main.rs", text).cargo(&format!("run {flags}"));
    assert_eq!((&*ran.stdout, &*ran.stderr), ("0 0", "Error: \"no\"\n"));
}

/// Each line is one function that the compiler rejects or warns of.
const MISTAKES: &str = r#"fn tail(text: &str) -> u32 { text }
fn early(n: u8) -> u32 { if n > 0 { return "many"; } 0 }
fn binding(n: u8) -> Result<u8, ()> { let text: String = n; Ok(1) }
fn method(n: u8) -> Result<u8, ()> { Ok(n.lenght()) }
fn unknown(n: u8) -> u8 { n + m }
fn misspelt(text: Strng, list: &[Itme]) -> usize { text.len() + list.len() }
fn unwrapped(n: u8) -> Result<u8, ()> { n }
async fn awaited(n: u8) -> u8 { std::future::ready("n").await }
fn arguments(n: u8) -> u8 { unknown(n, n) }
fn no_else(n: u8) -> u8 { if n > 0 { 1 } }
fn moved(text: String) -> usize { drop(text); text.len() }
fn changed(list: &[u8]) { list[0] = 1; }
fn unused(n: u8) -> u8 { let mut m = 1; m }
fn unreachable(n: u8) -> u8 { return n; drop(vec![n]); }
fn syntax(n: u8) -> u8 { n. }"#;

#[test]
fn mistakes_read_as_they_do_without_the_attribute() {
    let project = Project::new("mistakes", "2024", "");
    for (name, attribute) in [("plain", "// plain"), ("ours", "#[diagnose::diagnose]")] {
        let functions = MISTAKES.lines().map(|line| format!("{attribute}\npub {line}\n"));
        let text = functions.collect::<String>() + "fn main() { syntax(1); }";
        project.write(&format!("src/bin/{name}.rs"), &text);
    }
    let [plain, ours] = ["plain", "ours"].map(|name| {
        let said = project.cargo(&format!("check --bin {name} --message-format short")).stderr;
        let places = said.lines().filter_map(|line| line.split_once(".rs:"));
        let mut lines: Vec<_> = places.map(|(_, line)| line.to_owned()).collect();
        lines.sort();
        lines.join("\n")
    });
    assert!(plain.lines().count() >= MISTAKES.lines().count() - 3, "{plain}");
    assert_eq!(ours, plain);
}
