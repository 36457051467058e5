//! A folder to run the tool in, and what it leaves there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use diagnose::record::Writer;
use diagnose::{Diagnostic, Level, Location, Rule};
use serde_json::Value;
use tempfile::TempDir;

/// An empty repository outside any cargo project.
pub struct Sandbox(TempDir);

/// One run of the tool.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The log's run, or null if there is none.
    pub sarif: Value,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        fs::create_dir(sandbox.path(".git")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Records `findings` in `folder`, as one process would.
    pub fn record(&self, folder: &str, findings: &[Diagnostic]) -> Writer {
        let writer = Writer::create(self.path(folder)).unwrap();
        findings.iter().for_each(|finding| writer.finding(finding).unwrap());
        writer
    }

    /// Runs `diagnose ARGUMENTS` here.
    pub fn run(&self, arguments: &str) -> Ran {
        run(
            tool(self.0.path()).args(arguments.split(' ')),
            &self.path("target/diagnose/report.sarif"),
        )
    }
}

/// Writes a cargo project that is kept between runs, and touches only the files that changed.
pub fn project<const N: usize>(folder: &str, files: [(&str, String); N]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    for (name, text) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            fs::write(path, text).unwrap();
        }
    }
    let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("../Cargo.lock");
    fs::copy(lock, root.join("Cargo.lock")).unwrap();
    root
}

/// The target folder that all such projects share.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
}

/// Runs `diagnose ARGUMENTS` in a [`project`]. Those that share the target folder take turns, so
/// its files are this run's until the second value is dropped.
pub fn run_on(
    project: &Path,
    arguments: &str,
    variables: &[(&str, &str)],
) -> (Ran, impl Sized + use<>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (turn, mut command) = (ONE_AT_A_TIME.lock(), tool(project));
    command.args(arguments.split(' ')).envs(variables.iter().copied());
    command.env("CARGO_BUILD_TARGET_DIR", target());
    let sarif = target().join("diagnose/report.sarif");
    let _ = fs::remove_file(&sarif);
    (run(&mut command, &sarif), turn)
}

/// The binary, free of the settings of whatever runs these tests.
pub fn tool(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_diagnose"));
    let prefixes =
        ["DIAGNOSE_", "NEXTEST", "GITHUB_", "CARGO_TARGET_DIR", "CARGO_TERM_", "RUST_TEST_"];
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env("RUST_BACKTRACE", "0").env_remove("LD_LIBRARY_PATH");
    command
}

pub fn has_nextest() -> bool {
    let asked = Command::new(env!("CARGO")).args(["nextest", "--version"]).output().unwrap();
    if !asked.status.success() {
        println!("skipped: cargo-nextest is not installed");
    }
    asked.status.success()
}

pub fn run(command: &mut Command, sarif: &Path) -> Ran {
    let output = command.output().unwrap();
    let log = fs::read(sarif).map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap());
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    // The harness shows this if the test fails.
    println!("{command:?}\n{stdout}{stderr}");
    Ran { code: output.status.code(), stdout, stderr, sarif: log["runs"][0].clone() }
}

impl Ran {
    /// What each result has at `pointer`.
    pub fn each(&self, pointer: &str) -> Value {
        let results = self.sarif["results"].as_array().unwrap().iter();
        results.map(|result| result.pointer(pointer).cloned().unwrap_or_default()).collect()
    }

    #[track_caller]
    pub fn said(&self, code: i32, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "`{text}` was not said");
        assert_eq!(self.code, Some(code));
        self
    }
}

/// A panic at the site called `anchor`.
pub fn finding(anchor: &str, line: u32, level: Level) -> Diagnostic {
    let mut finding = Diagnostic::new(Rule::PANIC, anchor, Location::new("src/lib.rs", line));
    (finding.anchor, finding.level) = (anchor.into(), level);
    finding
}
