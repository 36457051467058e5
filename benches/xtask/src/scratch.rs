//! Packages that exist only to be measured, under `target/bench`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, io};

use anyhow::ensure;
use walkdir::WalkDir;

pub struct Package(pub PathBuf);

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The line of a manifest that depends on this checkout.
pub fn runtime() -> String {
    format!("diagnose.path = {:?}", repository().join("runtime"))
}

pub fn fresh_folder(name: &str) -> io::Result<PathBuf> {
    let folder = repository().join("target/bench").join(name);
    fs::create_dir_all(&folder)?;
    fs::remove_dir_all(&folder)?;
    fs::create_dir(&folder).map(|()| folder)
}

pub fn copy_folder(original: &Path, copy: &Path) -> anyhow::Result<()> {
    for entry in WalkDir::new(original).min_depth(1) {
        let entry = entry?;
        let place = copy.join(entry.path().strip_prefix(original)?);
        match entry.file_type().is_dir() {
            true => fs::create_dir(place)?,
            false => _ = fs::copy(entry.path(), place)?,
        }
    }
    Ok(())
}

/// The `diagnose` command as `cargo install` builds it.
pub fn optimised_tool() -> anyhow::Result<PathBuf> {
    let (mut cargo, target) = (cargo(&repository()), repository().join("target"));
    cargo.args(["build", "--release", "--package=diagnose-xtask"]);
    output(cargo.env("CARGO_TARGET_DIR", &target)).map(|_| target.join("release/diagnose"))
}

pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    // With backtraces on, anyhow would take twice as long as it needs to.
    command.current_dir(folder).arg("--quiet").env("RUST_BACKTRACE", "0");
    command
}

pub fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

impl Package {
    pub fn new(name: &str, dependencies: &str, main: &str) -> io::Result<Self> {
        let folder = fresh_folder(name)?;
        let manifest = format!(
            "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{dependencies}"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        fs::create_dir(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), main).map(|()| Self(folder))
    }

    /// The build cache that all the packages share.
    pub fn cache() -> PathBuf {
        repository().join("target/bench/cache")
    }

    pub fn cargo(&self, arguments: &[&str], cache: &Path) -> anyhow::Result<String> {
        let mut command = cargo(&self.0);
        output(command.args(arguments).env("CARGO_TARGET_DIR", cache).env("CARGO_INCREMENTAL", "0"))
    }

    /// The nanoseconds that a build takes after a change to the package's own source.
    pub fn time_build(&self, profile: &str, cache: &Path) -> anyhow::Result<f64> {
        let main = fs::File::options().write(true).open(self.0.join("src/main.rs"))?;
        main.set_modified(std::time::SystemTime::now())?;
        let start = Instant::now();
        self.cargo(&["build", "--profile", profile], cache)?;
        Ok(start.elapsed().as_nanos() as f64)
    }
}
