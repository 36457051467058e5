//! `report`: run cargo, merge the records, write the outputs.

mod baseline;
mod checkout;
mod doc_tests;
mod findings;
mod markdown;
mod merge;
mod outputs;
mod site;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use diagnose::Level;

pub use checkout::Checkout;
pub use findings::{Finding, Run};
pub use merge::{files, merge};

use crate::output::{counted, say};
use crate::runner::{Cargo, Finished};
use crate::workspace::Workspace;
use baseline::Baseline;

/// The flags of `report`.
#[derive(clap::Args)]
pub struct Options {
    /// Where to write SARIF [default: target/diagnose/report.sarif]
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Where to write the page [default: target/diagnose/report.html]
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Where to write a summary for a job page [default: target/diagnose/report.md]
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    #[command(flatten)]
    pub all: crate::all::Options,
    /// Also report errors of annotated functions that were thrown away
    #[arg(long)]
    pub swallowed: bool,
    /// Also report guards that no process evaluated
    #[arg(long)]
    pub unreached: bool,
    /// Mark findings as new or unchanged against the SARIF of an earlier run
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Fail on findings of this level or above; with a baseline, only on new ones
    #[arg(long, value_name = "LEVEL")]
    pub deny: Option<Threshold>,
    /// Leave suppressed findings out of SARIF, as GitHub needs [default: in GitHub Actions]
    #[arg(long)]
    pub omit_suppressed: bool,
    /// Run nothing, and merge the records in these folders
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with = "cargo")]
    pub from: Vec<PathBuf>,
    /// The cargo command [default: test]
    #[arg(last = true, value_name = "CARGO ARGS")]
    pub cargo: Vec<String>,
}

/// A level on the command line.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Threshold {
    Note,
    #[value(alias = "warnings")]
    Warning,
    Error,
}

/// Runs the whole task.
pub fn run(options: &Options) -> Result<ExitCode> {
    // A wrong baseline should not cost a whole test run.
    let baseline = options.baseline.as_deref().map(Baseline::read).transpose()?;
    let workspace = Workspace::find(&options.cargo);
    if !options.from.is_empty() {
        // Records can be read on a machine that has no checkout.
        let checkout = Checkout::new(workspace.ok().as_ref())?;
        let run = merge::merge(&options.from, &checkout, options.unreached)?;
        return conclude(run, baseline.as_ref(), &checkout, options);
    }

    let workspace = workspace?;
    let checkout = Checkout::new(Some(&workspace))?;
    let (finished, run) = match options.all.all {
        true => crate::all::run(&workspace, &checkout, options)?,
        false => collect(Cargo::new(&workspace, &options.cargo), &checkout, options)?,
    };
    let Some(run) = run else { return Ok(finished.exit_code()) };
    let verdict = conclude(run, baseline.as_ref(), &checkout, options)?;
    if options.swallowed && !options.all.all {
        say("note", "only annotated callers are seen to swallow errors; `--all` covers the rest");
    }
    Ok(if finished.status.success() { verdict } else { finished.exit_code() })
}

/// Runs cargo, and merges its records unless the build failed.
pub fn collect(
    mut cargo: Cargo,
    checkout: &Checkout,
    options: &Options,
) -> Result<(Finished, Option<Run>)> {
    if options.swallowed {
        cargo.command.env("DIAGNOSE_SWALLOWED", "1");
    }
    let output = &checkout.output;
    let fresh = checkout.fresh_folder()?;
    let finished = cargo.run(fresh.path())?;
    let nothing_recorded = fs::read_dir(&fresh)?.next().is_none();
    if let Some(error) = finished.transcript.build_error.as_ref().filter(|_| nothing_recorded) {
        let cause = error.split_once(": ").map_or(&**error, |(_, cause)| cause);
        say("error", format_args!("the build failed, so no report was written: {cause}"));
        return Ok((finished, None));
    }
    let mut run = merge(&[fresh.path().into()], checkout, options.unreached)?;
    if nothing_recorded && !options.all.all {
        run.warnings.push("to report on code that does not use diagnose, add `--all`".into());
    }
    // Only now do the records move, so that two runs at once each report on their own.
    let kept = output.join("records");
    let _ = fs::remove_dir_all(&kept);
    let _ = fs::rename(fresh.keep(), kept);
    Ok((finished, Some(run)))
}

/// Compares with the baseline, prints, writes the files, and applies `--deny`.
pub fn conclude(
    mut run: Run,
    baseline: Option<&Baseline>,
    checkout: &Checkout,
    options: &Options,
) -> Result<ExitCode> {
    if let Some(baseline) = baseline {
        baseline.mark(&mut run.findings);
    }
    run.sort();
    outputs::print(&run);
    outputs::write(&mut run, checkout, options)?;

    let least = options.deny.map(|threshold| match threshold {
        Threshold::Note => Level::Note,
        Threshold::Warning => Level::Warning,
        Threshold::Error => Level::Error,
    });
    let denied = run.active().filter(|finding| finding.new != Some(false));
    let denied =
        denied.filter(|it| least.is_some_and(|least| it.diagnostic.level >= least)).count();
    if let Some(least) = least.filter(|_| denied > 0) {
        let noun = if baseline.is_some() { "new finding" } else { "finding" };
        say("error", format_args!("`--deny {least}` fails on {}", counted(denied, noun)));
        return Ok(ExitCode::FAILURE);
    }
    anyhow::ensure!(!run.incomplete, "some records could not be read; see the warnings above");
    Ok(ExitCode::SUCCESS)
}
