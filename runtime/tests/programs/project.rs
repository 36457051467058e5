//! A throw-away cargo package that depends on this runtime.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

pub const RUNTIME: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project(PathBuf);

pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// All projects share one build cache, so the names of their binaries must differ.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
}

impl Project {
    /// `more` continues the table of dependencies.
    pub fn new(name: &str, edition: &str, more: &str) -> Self {
        Self::bare(name, edition, &format!("diagnose.path = {RUNTIME:?}\n{more}"))
    }

    pub fn bare(name: &str, edition: &str, dependencies: &str) -> Self {
        let project = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("sources").join(name));
        // What a call inlines is optimised with the program; the rest would only take long to build.
        let manifest = format!(
            "[workspace]\nresolver = '3'\n[profile.dev]\ndebug = false\nincremental = false\n\
             [profile.release.package.'*']\nopt-level = 0\n\
             [package]\nname = '{name}'\nversion = '0.1.0'\nedition = '{edition}'\n\
             [dependencies]\n{dependencies}"
        );
        project.write("Cargo.toml", &manifest);
        fs::copy(Path::new(RUNTIME).join("../Cargo.lock"), project.path("Cargo.lock")).unwrap();
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// A file that is unchanged keeps its time, so that cargo does not build it again.
    pub fn write(&self, name: &str, text: &str) -> &Self {
        let path = self.path(name);
        if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        self
    }

    /// Runs in the project, free of the settings of whatever runs these tests.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let prefixes = ["DIAGNOSE_", "CARGO_TERM_", "RUSTFLAGS", "CLICOLOR"];
        for (name, _) in std::env::vars() {
            if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.0).env("RUST_BACKTRACE", "0").env("CARGO_TARGET_DIR", target());
        command
    }

    pub fn cargo(&self, arguments: &str) -> Ran {
        run(self.command(env!("CARGO")).arg("--quiet").args(arguments.split(' ')))
    }

    /// A built binary, such as `debug/name`.
    pub fn binary(&self, path: &str) -> Command {
        self.command(target().join(path))
    }
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    // The harness shows this if the test fails.
    println!("{command:?}\n{stdout}{stderr:.20000}");
    Ran { status: output.status, stdout, stderr }
}

impl Ran {
    #[track_caller]
    pub fn ended(&self, code: i32) -> &Self {
        assert_eq!(self.status.code(), Some(code));
        self
    }

    /// It succeeded without a warning.
    #[track_caller]
    pub fn was_quiet(&self) -> &Self {
        assert_eq!(self.stderr, "");
        self.ended(0)
    }

    #[track_caller]
    pub fn said(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "`{text}` was not said");
        self
    }

    #[track_caller]
    pub fn never_said(&self, text: &str) -> &Self {
        assert!(!self.stderr.contains(text), "`{text}` was said");
        self
    }
}
