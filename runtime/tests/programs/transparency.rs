//! Programs that must not notice the attribute. Each asserts that itself.

use std::fs;
use std::path::Path;

use crate::project::{Project, RUNTIME, run};

fn every_case_holds(edition: &str, profile: &str) {
    let project = Project::new(&format!("cases{edition}"), edition, "async-trait = '0.1'");
    let mut names = Vec::new();
    for case in fs::read_dir(Path::new(RUNTIME).join("tests/programs/transparent")).unwrap() {
        let path = case.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let only = text.lines().find_map(|line| line.strip_prefix("// edition: "));
        if only.is_none_or(|only| only.starts_with(edition)) {
            // Some cases check their own file's name, and each binary needs a name of its own.
            let name = format!("{}-{edition}", path.file_stem().unwrap().display());
            let opted_in = text.replace("\nfn main() {", "\nfn main() { ::diagnose::install();");
            project.write(&format!("src/bin/{name}/main.rs"), &opted_in);
            names.push(name);
        }
    }
    assert!(names.len() > 40);
    project.cargo(&format!("build --bins --profile {profile}")).ended(0);
    let folder = if profile == "dev" { "debug" } else { profile };
    for name in names {
        run(&mut project.binary(&format!("{folder}/{name}"))).ended(0);
    }
}

#[test]
fn in_a_debug_build_of_edition_2021() {
    every_case_holds("2021", "dev");
}

#[test]
fn in_a_release_build_of_edition_2024() {
    every_case_holds("2024", "release");
}
