//! Runs a cargo command, and learns from its output which tests passed.

mod libtest;
mod nextest;
pub mod outcome;
mod relay;
pub mod transcript;
mod unseen;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use anyhow::{Context, Result};
use signal_hook::consts::SIGINT;

use crate::compiler_origins::CompilerOrigins;
use crate::words;
use crate::workspace::Workspace;
use transcript::Transcript;
pub use unseen::end_unseen_on_interrupt;

/// A cargo command that has yet to run.
pub struct Cargo {
    /// Callers may add to its environment.
    pub command: Command,
    kind: Kind,
    /// The user asked for less output than the tool needs, so the tool hides the rest.
    quiet: bool,
    origins: CompilerOrigins,
    /// Callers may replace lines of the output.
    pub edit: Option<Edit>,
}

type Edit = Box<dyn Fn(&str) -> Option<String>>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Run,
    Nextest,
    /// `test`, or an alias or subcommand that may run tests.
    Other,
}

/// A cargo command that has ended.
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// What its output said.
    pub transcript: Transcript,
}

impl Cargo {
    /// `cargo ARGUMENTS` as a build of the tool. Without a subcommand it is `cargo test`.
    pub fn new(workspace: &Workspace, arguments: &[String]) -> Self {
        let mut arguments = arguments.to_vec();
        let at = words::subcommand(&mut arguments);
        let (kind, is_test) = match arguments[at].as_str() {
            "run" | "r" => (Kind::Run, false),
            "nextest" => (Kind::Nextest, false),
            other => (Kind::Other, matches!(other, "test" | "t")),
        };
        let quiet = is_test && words::remove_quiet(&mut arguments);
        let mut command = workspace.cargo(&arguments);
        if is_test {
            command.env("CARGO_TERM_QUIET", "false");
        }
        if io::stderr().is_terminal()
            && ["CARGO_TERM_COLOR", "NO_COLOR"].map(env::var_os) == [None, None]
        {
            command.env("CARGO_TERM_COLOR", "always");
        }
        Self { command, kind, quiet, origins: CompilerOrigins::new(workspace), edit: None }
    }

    /// Runs it, with its output passed on. Its processes write to the folder `records`, where each
    /// file then gets the outcome of its tests.
    pub fn run(mut self, records: &Path) -> Result<Finished> {
        fs::create_dir_all(records)?;
        // One pipe keeps cargo's `Running` lines in order with the results that follow them.
        let (output, input) = io::pipe()?;
        if self.kind == Kind::Other {
            self.command.stdout(input.try_clone()?);
        }
        // Ctrl-C ends a server or a hanging test, and the tool goes on to report on it.
        let ended = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&ended))?;
        let child = self.command.env("DIAGNOSE_DIR", records).stderr(input).spawn();
        drop(self.command);

        let mut transcript = Transcript::new(self.kind == Kind::Nextest);
        let status = child.and_then(|child| {
            relay::relay(child, output, &mut transcript, self.quiet, self.origins, self.edit)
        });
        ended.store(true, Ordering::SeqCst);
        let status = status.context("cannot run cargo")?;
        transcript.finish(status.success());
        outcome::write_all(records, &transcript)?;
        Ok(Finished { status, transcript })
    }
}

impl Finished {
    /// The status as a shell would give it.
    pub fn exit_code(&self) -> ExitCode {
        let signal = cfg_select! {
            unix => std::os::unix::process::ExitStatusExt::signal(&self.status),
            _ => None::<i32>,
        };
        let code = self.status.code().or(signal.map(|signal| 128 + signal));
        code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into()
    }
}
