//! The inventory is whole however the program is linked.

use std::fs;
use std::path::Path;

use crate::project::{Project, RUNTIME, run};

const LIBRARY: &str = "#[diagnose::diagnose]
impl Scale {
    pub fn never_called<T>(&self, _load: T) {}
    pub fn tare(grams: u32) -> u32 { 100 / grams }
}
pub struct Scale;";

const LISTING: &str = r#"use LIBRARY as _;
#[diagnose::diagnose]
#[expect(dead_code)]
fn dead(_id: u8) {}
#[diagnose::diagnose]
fn main() {
    diagnose::functions().for_each(|function| print!("{} ", function.name()));
}"#;

const LISTED: &str = "dead main Scale::never_called Scale::tare ";

fn listing(name: &str, features: &str) -> Project {
    let runtime = format!("diagnose = {{ path = {RUNTIME:?}, {features} }}");
    let library = format!("{name}_scale");
    Project::bare(&library, "2024", &runtime).write("src/lib.rs", LIBRARY);
    let project =
        Project::bare(name, "2024", &format!("{runtime}\n{library}.path = '../{library}'"));
    project.write("src/main.rs", &LISTING.replace("LIBRARY", &library));
    project
}

#[test]
fn under_fat_lto_with_stripping() {
    let project = listing("lto", "default-features = false");
    let settings = "--config profile.release.lto='fat' --config profile.release.strip=true";
    assert_eq!(project.cargo(&format!("run --release {settings}")).was_quiet().stdout, LISTED);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn with_gnu_ld_and_with_lld() {
    let project = listing("linkers", "default-features = true");
    for (flags, is_lld) in [("-Clinker-features=-lld", false), ("-Cforce-frame-pointers", true)] {
        project.cargo(&format!("rustc -- {flags}")).was_quiet();
        let binary = fs::read(crate::project::target().join("debug/linkers")).unwrap();
        assert_eq!(binary.windows(11).any(|bytes| bytes == b"Linker: LLD"), is_lld);
        assert_eq!(run(&mut project.binary("debug/linkers")).stdout, LISTED);
    }
}

#[test]
fn through_constructors_instead_of_a_section() {
    let project =
        listing("constructors", "default-features = false, features = ['inventory-backend']");
    assert_eq!(project.cargo("run").was_quiet().stdout, LISTED);
}

#[test]
fn a_library_pulls_in_no_output_code() {
    let tree = listing("lean", "default-features = false").cargo("tree --edges normal").stdout;
    assert!(tree.contains("linkme"));
    assert!(["serde", "annotate-snippets", "anstream"].iter().all(|name| !tree.contains(name)));
}

#[test]
fn two_incompatible_runtimes_share_a_binary() {
    shares_a_binary_with("next", &["runtime", "macros"], &|text| {
        let text = text.replace("\nversion.workspace = true", "\nversion = '9.0.0'");
        text.replace(concat!("\"=", env!("CARGO_PKG_VERSION")), "\"=9.0.0")
    });
}

/// As when one comes from a registry and one from git.
#[test]
fn two_copies_of_one_release_share_a_binary() {
    shares_a_binary_with("fork", &["runtime"], &|text| {
        let text = text.replace("\nname = \"diagnose\"\n", "\nname = 'fork'\n");
        let text = text.replace("\n[features]", "\n[lib]\nname = 'diagnose'\n[features]");
        text.replace("path = \"../macros\"", &format!("path = '{RUNTIME}/../macros'"))
    });
}

/// The other runtime is an edited copy of `packages`.
fn shares_a_binary_with(name: &str, packages: &[&str], edit: &dyn Fn(String) -> String) {
    let other = Project::bare(&format!("{name}_runtime"), "2024", "");
    for package in packages {
        copy_sources(&Path::new(RUNTIME).join("..").join(package), &other, package, edit);
    }
    let workspace = fs::read_to_string(Path::new(RUNTIME).join("../Cargo.toml")).unwrap();
    let shared = &workspace[workspace.find("[workspace.package]").unwrap()..];
    other.write("Cargo.toml", &format!("[workspace]\nresolver = '3'\n{shared}"));
    let package = if name == "fork" { name } else { "diagnose" };
    let uses_other = format!(
        "diagnose = {{ package = '{package}', path = '../{name}_runtime/runtime', default-features = false }}"
    );
    Project::bare(&format!("on_{name}"), "2024", &uses_other).write("src/lib.rs", &format!(
        "{LIBRARY} pub fn names() -> Vec<&'static str> {{ diagnose::functions().map(|it| it.name()).collect() }}"
    ));
    let library = format!("newer = {{ package = 'on_{name}', path = '../on_{name}' }}");
    let project = Project::new(&format!("beside_{name}"), "2024", &library);
    let text = r#"#[diagnose::diagnose]
        fn weigh(grams: u32) -> u32 { newer::Scale::tare(grams) }
        #[diagnose::diagnose]
        fn main() {
            assert_eq!(diagnose::guards().count(), 0);
            print!("{} {:?}", diagnose::functions().len(), newer::names());
            weigh(0);
        }"#;
    let ran = project.write("src/main.rs", text).cargo("run");
    assert_eq!(ran.stdout, r#"2 ["Scale::never_called", "Scale::tare"]"#);
    ran.ended(101).said("in weigh(grams: 0)");
}

/// Copies a package without its tests.
fn copy_sources(folder: &Path, to: &Project, name: &str, edit: &dyn Fn(String) -> String) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{name}/{}", entry.file_name().display());
        if entry.path().is_file() {
            to.write(&name, &edit(fs::read_to_string(entry.path()).unwrap()));
        } else if entry.file_name() != "tests" {
            copy_sources(&entry.path(), to, &name, edit);
        }
    }
}

#[test]
fn source_is_in_the_binary_only_on_request() {
    let text =
        "#[diagnose::diagnose]\nfn main() -> Result<(), u8> {\n    Err(7) // a trade secret\n}";
    for (name, features, is_embedded) in
        [("bodiless", "", false), ("embedded", "'embed-source'", true)]
    {
        let runtime = format!("diagnose = {{ path = {RUNTIME:?}, features = [{features}] }}");
        let project = Project::bare(name, "2024", &runtime);
        project.write("src/main.rs", text).cargo("run").said("trade secret");
        // A snippet of edited source would be a lie.
        project.write("src/main.rs", &text.replace("a trade secret", "edited since"));
        let ran = run(&mut project.binary(&format!("debug/{name}")));
        ran.said("src/main.rs:3").never_said("edited since");
        assert_eq!(ran.stderr.contains("trade secret"), is_embedded);
    }
}
