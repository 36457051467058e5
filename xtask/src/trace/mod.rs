//! `trace`: run cargo with the flight recorder on, and write a timeline of its calls.

mod chrome;
mod tracks;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use diagnose::History;
use diagnose::record::{Error, Flight};

use crate::output::{self, counted, say};
use crate::report::{self, Checkout};
use crate::runner::Cargo;
use crate::workspace::Workspace;

/// The flags of `trace`.
#[derive(clap::Args)]
pub struct Options {
    /// Where to write [default: target/diagnose/trace.json, history.txt or history.jsonl]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many of its latest calls each thread keeps
    #[arg(long, value_name = "N", default_value_t = 65_536, conflicts_with = "from")]
    #[arg(value_parser = clap::value_parser!(u32).range(16..=1 << 20))]
    calls: u32,
    /// Also record the starts of strings in which no secret is found
    #[arg(long, conflicts_with = "from")]
    strings: bool,
    /// Run nothing, and read the flight files in these folders
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with = "cargo")]
    from: Vec<PathBuf>,
    /// The cargo command [default: test]
    #[arg(last = true, value_name = "CARGO ARGS")]
    cargo: Vec<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Chrome trace JSON, for ui.perfetto.dev
    #[default]
    Chrome,
    /// Statement IR as text
    Ir,
    /// Statement IR as JSON, a line for each process
    IrJson,
}

/// The calls of one process.
struct Process {
    id: u32,
    program: String,
    history: History,
}

/// Runs the whole task.
pub fn run(options: &Options) -> Result<ExitCode> {
    let workspace = Workspace::find(&options.cargo);
    if !options.from.is_empty() {
        write(&read(&options.from)?, &Checkout::new(workspace.ok().as_ref())?, options)?;
        return Ok(ExitCode::SUCCESS);
    }
    let workspace = workspace?;
    let checkout = Checkout::new(Some(&workspace))?;
    let mut cargo = Cargo::new(&workspace, &options.cargo);
    cargo.command.env("DIAGNOSE_RECORD", "file");
    cargo.command.env("DIAGNOSE_RECORD_CALLS", options.calls.to_string());
    if options.strings {
        cargo.command.env("DIAGNOSE_RECORD_STRINGS", "1");
    }
    let folder = checkout.fresh_folder()?;
    let finished = cargo.run(folder.path())?;
    if finished.transcript.build_error.is_some() && fs::read_dir(&folder)?.next().is_none() {
        say("error", "the build failed, so no trace was written");
    } else {
        write(&read(&[folder.path().into()])?, &checkout, options)?;
    }
    Ok(finished.exit_code())
}

fn read(sources: &[PathBuf]) -> Result<Vec<Process>> {
    let mut processes = Vec::new();
    // A signal handler's file only repeats the end of the mapped one.
    let is_excerpt =
        |path: &PathBuf| path.extension().is_some_and(|it| it == Flight::CRASH_EXTENSION);
    for path in report::files(sources)?.into_iter().filter(|path| !is_excerpt(path)) {
        let warn = |text: &dyn std::fmt::Display| {
            say("warning", format_args!("{}: {text}", path.display()))
        };
        match Flight::open(&path) {
            Ok(flight) => {
                flight.damage().inspect(|damage| warn(damage));
                let (id, program) = (flight.process_id(), flight.program().to_owned());
                processes.push(Process { id, program, history: flight.history() });
            }
            Err(Error::Foreign) => {}
            Err(error) => warn(&error),
        }
    }
    if processes.is_empty() {
        bail!(
            "found no flight file to read: a program that uses diagnose writes one under DIAGNOSE_RECORD=file"
        );
    }
    processes.retain(|process| !process.history.calls.is_empty());
    processes.sort_by_key(|process| (process.history.began, process.id));
    Ok(processes)
}

fn write(processes: &[Process], checkout: &Checkout, options: &Options) -> Result<()> {
    let name = match options.format {
        Format::Chrome => "trace.json",
        Format::Ir => "history.txt",
        Format::IrJson => "history.jsonl",
    };
    let path = options.output.clone().unwrap_or_else(|| checkout.output.join(name));
    output::replace(&path, |file| -> io::Result<()> {
        let mut out = BufWriter::with_capacity(256 << 10, file);
        let mut units = processes.iter().map(|process| process.history.to_unit());
        match options.format {
            Format::Chrome => chrome::write(&mut out, processes)?,
            Format::Ir => units.try_for_each(|unit| writeln!(out, "{unit}"))?,
            Format::IrJson => {
                units.try_for_each(|unit| writeln!(out, "{}", unit.to_json().trim_end()))?
            }
        }
        out.flush()
    })
    .context("no trace was written")?;

    let lost: u64 = processes.iter().map(|process| process.history.lost).sum();
    if lost > 0 {
        say(
            "note",
            format_args!("at least {lost} earlier calls are no longer held; raise `--calls`"),
        );
    }
    let calls = counted(processes.iter().map(|process| process.history.calls.len()).sum(), "call");
    let viewer =
        if let Format::Chrome = options.format { "; open it at ui.perfetto.dev" } else { "" };
    say("trace", format_args!("wrote {calls} to {}{viewer}", path.display()));
    Ok(())
}
