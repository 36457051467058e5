//! Hard deaths and the flight recorder, in real processes.

#![cfg(unix)]

mod damage;
mod deaths;
mod files;
mod history;
#[allow(dead_code)]
#[path = "../programs/project.rs"]
mod project;

use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Once};

use diagnose::Diagnostic;
use diagnose::record::Flight;
use project::Project;

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let more = "libc = '0.2'\n[profile.aborting]\ninherits = 'dev'\npanic = 'abort'\n\
                debug-assertions = false";
    let project = Project::new("crashes", "2024", more);
    project.write("src/main.rs", include_str!("program/main.rs"));
    project.write("src/deaths.rs", include_str!("program/deaths.rs"));
    project.write("src/flights.rs", include_str!("program/flights.rs"));
    project.write("src/bin/allocator.rs", include_str!("program/allocator.rs"));
    project.cargo("build").was_quiet();
    project
});

/// The program, about to act out the story called `name`.
fn story(profile: &str, name: &str) -> Command {
    static RELEASE: Once = Once::new();
    if profile == "release" {
        RELEASE.call_once(|| _ = PROJECT.cargo("build --release --bin crashes").was_quiet());
    }
    let mut command = PROJECT.binary(&format!("{profile}/crashes"));
    command.arg(name);
    command
}

/// The mapped files and crash files in a folder.
fn flights(folder: &Path) -> Vec<Flight> {
    folder.read_dir().unwrap().flat_map(|entry| Flight::open(entry.unwrap().path())).collect()
}

fn findings(folder: &Path) -> Vec<Diagnostic> {
    flights(folder).iter().flat_map(Flight::findings).collect()
}

fn stack(finding: &Diagnostic) -> Vec<String> {
    finding.stack.frames.iter().map(ToString::to_string).collect()
}

/// The line of a file of the program that holds `text`.
fn line_of(source: &str, text: &str) -> u32 {
    source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
}
