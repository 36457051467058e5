//! `report --all` on published crates, beside their plain tests. Both start without a cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, ensure};
use cargo_metadata::MetadataCommand;

use crate::process::cpu_time;
use crate::scratch::{self, Package, cargo, copy_folder, fresh_folder, optimised_tool};
use crate::table::{Measure, Unit};

const TEST: [&str; 3] = ["test", "--tests", "--no-fail-fast"];

pub fn small_crates() -> anyhow::Result<Vec<Measure>> {
    compare(&[("async-channel", "2.5.0"), ("bytes", "1.12.2"), ("regex-syntax", "0.8.12")])
}

pub fn large_crates() -> anyhow::Result<Vec<Measure>> {
    compare(&[("indexmap", "2.15.0"), ("semver", "1.0.28"), ("serde_json", "1.0.158")])
}

fn compare(crates: &[(&str, &str)]) -> anyhow::Result<Vec<Measure>> {
    let (tool, mut measures) = (optimised_tool()?, Vec::new());
    let report = |folder: &Path| {
        let mut command = Command::new(&tool);
        command.args(["report", "--all", "--"]).args(TEST).current_dir(folder);
        command.env("DIAGNOSE_CACHE_DIR", Package::cache()).env("CARGO_TARGET_DIR", "target");
        command
    };
    // All workspaces share one build of the runtime, unless their lock file names it.
    let Package(first) = Package::new("first", "", "fn main() {}")?;
    fs::remove_file(first.join("Cargo.lock"))?;
    scratch::output(&mut report(&first))?;
    for (name, version) in crates {
        let folder = download(name, version)?;
        let mut plain = Command::new(env!("CARGO"));
        plain.args(TEST).current_dir(&folder).env("CARGO_TARGET_DIR", "target");
        let ((plain, before), (ours, after)) =
            (cpu_time(&mut plain)?, cpu_time(&mut report(&folder))?);
        let (before, after) = (results(&before), results(&after));
        ensure!(!before.is_empty() && before == after, "{name}: {before:?} became {after:?}");
        let work = format!("CPU time to build and test {name} {version}");
        measures.push(Measure::new(&work, "diagnose", ours, Unit::Nanoseconds));
        measures.push(Measure::new(&work, "cargo test", plain, Unit::Nanoseconds));
    }
    Ok(measures)
}

/// A copy of the crate, as a workspace of its own whose dependencies are at hand.
fn download(name: &str, version: &str) -> anyhow::Result<PathBuf> {
    let user = Package::new("user", &format!("{name} = '={version}'"), "fn main() {}")?;
    let packages = MetadataCommand::new().current_dir(user.0).exec()?.packages;
    let original = packages.iter().find(|it| it.name == name).context("it is not there")?;
    let copy = fresh_folder("published")?;
    copy_folder(original.manifest_path.with_file_name("").as_std_path(), &copy)?;
    let manifest = copy.join("Cargo.toml");
    fs::write(&manifest, fs::read_to_string(&manifest)? + "\n[workspace]\n")?;
    scratch::output(cargo(&copy).arg("fetch"))?;
    Ok(copy)
}

/// The counts of each test binary.
fn results(output: &Output) -> Vec<String> {
    let printed = String::from_utf8_lossy(&output.stdout);
    let lines = printed.lines().filter_map(|line| line.strip_prefix("test result: "));
    lines.filter_map(|line| Some(line.split_once("; finished")?.0.to_owned())).collect()
}
