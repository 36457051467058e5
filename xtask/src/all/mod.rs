//! `report --all`: annotates every function in a copy of the workspace, and reports on that.

mod arguments;
mod build;
mod manifest;
mod mirror;
mod plan;
mod rerun;
mod restore;
mod runtime;
mod scan;
mod shadow;
mod sources;
mod tokens;

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use self::arguments::Arguments;
use self::rerun::FirstRun;
use self::shadow::Shadow;
use crate::output::{counted, say};
use crate::report::{self, Checkout, Run};
use crate::runner::{self, Cargo, Finished};
use crate::workspace::Workspace;

/// Annotated functions take more stack in debug builds, and that must not fail a test.
const STACK_BYTES: usize = 32 << 20;
/// The summary names no more of the functions that were left out.
const MAX_NAMED: usize = 10;

/// The flags of `report --all`.
#[derive(clap::Args)]
#[group(id = "all-options")]
pub struct Options {
    /// Annotate every function, in a copy of the workspace
    #[arg(long, conflicts_with = "from")]
    pub all: bool,
    /// With --all: annotate and test only this package
    #[arg(short, long, value_name = "NAME", requires = "all")]
    package: Vec<String>,
    /// With --all: do not run failing tests again to capture `self` and `&mut` arguments
    #[arg(long, requires = "all")]
    no_rerun: bool,
}

/// Runs cargo on the annotated copy. There are no findings if it does not build.
pub fn run(
    workspace: &Workspace,
    checkout: &Checkout,
    options: &report::Options,
) -> Result<(Finished, Option<Run>)> {
    let mut arguments = Arguments::parse(&options.cargo)?;
    let mut shadow = Shadow::new(workspace, &options.all.package)?;
    // Two runs at once would edit the copy under each other.
    let _lock = lock(&shadow.workspace.output)?;
    arguments.select(&options.all.package);
    shadow.redirect(&mut arguments)?;
    runtime::provide(&shadow, &arguments)?;
    say("annotating", counted(shadow.plan.chosen.len(), "file"));
    let build = build::build(&mut shadow, &arguments)?;
    if !build.status.success() {
        say("error", "the build failed, so no report was written");
        return Ok((Finished { status: build.status, transcript: Default::default() }, None));
    }

    runner::end_unseen_on_interrupt()?;
    let mut command = cargo(&shadow, &arguments.words());
    command.edit = Some(Box::new(restore::output(&shadow)));
    let start = Instant::now();
    let (finished, run) = report::collect(command, checkout, options)?;
    let duration = start.elapsed();
    let Some(mut run) = run else { return Ok((finished, None)) };
    if arguments.is_test() && !options.all.no_rerun && finished.status.code().is_some() {
        let (executables, transcript) = (&build.executables, &finished.transcript);
        let first = FirstRun {
            shadow: &shadow,
            checkout,
            arguments: &arguments,
            executables,
            transcript,
            duration,
        };
        rerun::rerun(&first, &mut run)?;
    }
    restore::restore(&mut run, &shadow);
    summarise(&shadow);
    Ok((finished, Some(run)))
}

/// Keeps other runs out of `folder` until the file is dropped.
fn lock(folder: &Path) -> Result<File> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
    if lock.try_lock().is_err() {
        say("waiting", format_args!("for another run that uses {}", folder.display()));
        lock.lock()?;
    }
    Ok(lock)
}

fn cargo(shadow: &Shadow, words: &[String]) -> Cargo {
    let mut cargo = Cargo::new(&shadow.workspace, words);
    if env::var_os("RUST_MIN_STACK").is_none() {
        cargo.command.env("RUST_MIN_STACK", STACK_BYTES.to_string());
    }
    cargo
}

fn summarise(Shadow { plan, workspace, .. }: &Shadow) {
    let (mut total, mut annotated, mut refused) = (0, 0, Vec::new());
    for path in plan.chosen.iter().filter(|path| !plan.sources[*path].in_build_script) {
        let functions = &plan.sources[path].scan.functions;
        let file_is_refused = plan.refused.contains(&plan.file_key(path));
        let is_refused =
            |it: &&scan::Function| file_is_refused || plan.refused.contains(&plan.key(path, it));
        let file = path.strip_prefix(&workspace.root).unwrap_or(path).display();
        refused.extend(
            functions.iter().filter(is_refused).map(|it| format!("`{}` in {file}", it.name)),
        );
        (total, annotated) = (total + functions.len(), annotated + plan.annotated(path).count());
    }
    say(
        "annotated",
        format_args!("{}; {} left out", counted(annotated, "function"), total - annotated),
    );
    if !refused.is_empty() {
        let more = refused.len().saturating_sub(MAX_NAMED);
        refused.truncate(MAX_NAMED);
        refused.extend((more > 0).then(|| format!("and {more} more")));
        say("did not compile with the attribute", diagnose::terminal::escape(&refused.join(", ")));
    }
}
