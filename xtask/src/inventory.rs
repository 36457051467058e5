//! Builds a workspace, and asks each of its binaries what it holds.

use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use diagnose::record::Inventory;

use crate::output::say;
use crate::workspace::{Workspace, take_option};

/// The inventory of every binary, test, example and benchmark that uses diagnose. `arguments` go
/// to `cargo build`, and may narrow the packages and targets.
pub fn inventories(workspace: &Workspace, arguments: &[String]) -> Result<Vec<Inventory>> {
    inventories_with_ir(workspace, arguments, "")
}

/// The same, with the statements of each function that `name` fits.
pub fn inventories_with_ir(
    workspace: &Workspace,
    arguments: &[String],
    name: &str,
) -> Result<Vec<Inventory>> {
    let mut inventories = Vec::new();
    for executable in build(workspace, arguments)? {
        let inventory = ask(&executable, name);
        match inventory.with_context(|| format!("cannot list {}", executable.display())) {
            Ok(inventory) => inventories.extend(inventory),
            Err(error) => say("warning", format_args!("{error:#}")),
        }
    }
    ensure!(!inventories.is_empty(), "found no binary or test that uses diagnose");
    Ok(inventories)
}

fn build(workspace: &Workspace, arguments: &[String]) -> Result<Vec<PathBuf>> {
    let has =
        |flags: &[&str]| arguments.iter().any(|it| flags.iter().any(|flag| it.starts_with(flag)));
    let mut words = vec!["build", "--message-format=json-render-diagnostics"];
    if !has(&["-p", "--package", "--workspace"]) {
        words.push("--workspace");
    }
    if !has(&["--bin", "--test", "--example", "--bench", "--all-targets"]) {
        words.push("--all-targets");
    }
    let words = Vec::from_iter(words.into_iter().map(String::from).chain(arguments.to_vec()));
    let mut cargo = workspace.cargo(&words);
    // Link-time optimization would reorder constructors, and rules would register too late.
    let chosen = take_option(&mut arguments.to_vec(), "--profile");
    for profile in ["dev", "release"].into_iter().chain(chosen.as_deref()) {
        let profile = profile.to_uppercase().replace('-', "_");
        cargo.env(format!("CARGO_PROFILE_{profile}_LTO"), "false");
    }
    let mut cargo = cargo.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;

    let mut executables = Vec::new();
    for message in Message::parse_stream(BufReader::new(cargo.stdout.take().context("no pipe")?)) {
        // The tests of a proc macro need the compiler's libraries, which only cargo finds.
        if let Message::CompilerArtifact(artifact) = message?
            && !artifact.target.is_proc_macro()
        {
            executables.extend(artifact.executable.map(PathBuf::from));
        }
    }
    ensure!(cargo.wait()?.success(), "the build failed");
    executables.sort();
    Ok(executables)
}

/// `None` for a binary without diagnose, which must not be started.
fn ask(executable: &Path, name: &str) -> Result<Option<Inventory>> {
    if memchr::memmem::find(&fs::read(executable)?, Inventory::HEADER.as_bytes()).is_none() {
        return Ok(None);
    }
    let dump = tempfile::NamedTempFile::new()?;
    let output = Command::new(executable)
        .env(Inventory::VARIABLE, dump.path())
        .env(Inventory::UNIT_VARIABLE, name)
        .output()?;
    ensure!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(Some(Inventory::decode(&fs::read(&dump)?)?))
}
