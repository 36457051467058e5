//! Builds a workspace, and asks each of its binaries what it holds.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use diagnose::record::Inventory;

use crate::output::say;
use crate::words::take_option;
use crate::workspace::Workspace;

const LIBRARY_PATH: &str = cfg_select! {
    windows => "PATH",
    target_os = "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
    _ => "LD_LIBRARY_PATH",
};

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
    let built = build(workspace, arguments)?;
    let libraries = library_path(built.libraries)?;
    for executable in built.executables {
        let inventory = ask(&executable, name, &libraries);
        match inventory.with_context(|| format!("cannot list {}", executable.display())) {
            Ok(inventory) => inventories.extend(inventory),
            Err(error) => say("warning", format_args!("{error:#}")),
        }
    }
    ensure!(!inventories.is_empty(), "found no binary or test that uses diagnose");
    Ok(inventories)
}

#[derive(Default)]
struct Built {
    executables: BTreeSet<PathBuf>,
    /// The folders in which the build may have left shared libraries.
    libraries: BTreeSet<PathBuf>,
}

fn build(workspace: &Workspace, arguments: &[String]) -> Result<Built> {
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

    let mut built = Built::default();
    for message in Message::parse_stream(BufReader::new(cargo.stdout.take().context("no pipe")?)) {
        match message? {
            Message::CompilerArtifact(artifact) => {
                let folders = artifact.filenames.iter().filter_map(|file| file.parent());
                built.libraries.extend(folders.map(PathBuf::from));
                // The tests of a proc macro need the compiler itself as a library.
                let executable = artifact.executable.filter(|_| !artifact.target.is_proc_macro());
                built.executables.extend(executable.map(PathBuf::from));
            }
            Message::BuildScriptExecuted(script) => {
                let paths = script.linked_paths.iter().map(|path| path.as_str());
                let paths = paths.map(|path| path.split_once('=').map_or(path, |(_kind, it)| it));
                let own = paths.map(PathBuf::from).filter(|it| it.starts_with(&workspace.output));
                built.libraries.extend(own);
            }
            _ => {}
        }
    }
    ensure!(cargo.wait()?.success(), "the build failed");
    Ok(built)
}

/// Where cargo lets a program look for shared libraries, std among them.
fn library_path(built: BTreeSet<PathBuf>) -> Result<OsString> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let of_std = rustc.arg("--print=target-libdir").output().ok();
    let of_std = of_std.map(|it| PathBuf::from(String::from_utf8_lossy(&it.stdout).trim_end()));
    let inherited = env::var_os(LIBRARY_PATH).unwrap_or_default();
    let folders = built.into_iter().chain(of_std).chain(env::split_paths(&inherited));
    Ok(env::join_paths(folders.filter(|it| it.is_dir() && env::join_paths([it]).is_ok()))?)
}

/// `None` for a binary without diagnose, which must not be started.
fn ask(executable: &Path, name: &str, libraries: &OsString) -> Result<Option<Inventory>> {
    if memchr::memmem::find(&fs::read(executable)?, Inventory::HEADER.as_bytes()).is_none() {
        return Ok(None);
    }
    let dump = tempfile::NamedTempFile::new()?;
    let output = Command::new(executable)
        .env(LIBRARY_PATH, libraries)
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
