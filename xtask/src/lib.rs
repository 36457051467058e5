//! The `diagnose` command: runs cargo, and collects the findings as text, SARIF and HTML.
//!
//! Install the binary, or make this the whole of your own xtask:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     diagnose_xtask::main()
//! }
//! ```

#![warn(missing_docs)]

mod all;
mod compiler_origins;
mod html;
mod inventory;
mod ir;
mod list;
mod output;
mod report;
mod runner;
mod trace;
mod words;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// The status when the tool itself could not do its job, as for a wrong flag.
const TOOL_FAILED: u8 = 2;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Report(options) => report::run(&options),
        Task::List(options) => list::run(&options),
        Task::Trace(options) => trace::run(&options),
        Task::Ir(options) => ir::run(&options),
    };
    outcome.unwrap_or_else(|error| {
        output::say("error", format_args!("{error:#}"));
        ExitCode::from(TOOL_FAILED)
    })
}

/// Failure reports for the cargo workspace around the current folder.
#[derive(Parser)]
#[command(name = "diagnose", version)]
enum Task {
    /// Run a cargo command, print its findings, and write them as SARIF and HTML
    Report(report::Options),
    /// List every annotated function, guard and rule
    List(list::Options),
    /// Run a cargo command with the flight recorder on, and write a timeline for Perfetto
    Trace(trace::Options),
    /// Print the statements of an annotated function, or the slice of one line
    Ir(ir::Options),
}
