//! Loggers, sinks and counts belong to a whole process, so each test gets one.

use std::process::{Command, Output};
use std::{env, thread};

const MARK: &str = "ISOLATED_TEST";

/// Runs the calling test again in a new process, which runs `scenario` with `argument` and exits.
pub fn outcome(argument: &str, scenario: impl FnOnce(&str)) -> Output {
    if let Ok(argument) = env::var(MARK) {
        scenario(&argument);
        std::process::exit(0);
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
    command.env(MARK, argument).env("NO_PROXY", "*").env_remove("DIAGNOSE_DIR");
    command.env_remove("RUST_BACKTRACE").output().unwrap()
}

/// As [`outcome`], for a scenario that must succeed. Gives what it wrote to stderr.
#[track_caller]
pub fn isolated(argument: &str, scenario: impl FnOnce(&str)) -> String {
    let output = outcome(argument, scenario);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    stderr
}
