//! `list`: the inventory of the workspace's binaries and tests.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// The flags of `list`.
#[derive(clap::Args)]
pub struct Options {}

/// Prints every annotated function, guard and rule.
pub fn run(_: &Options) -> Result<ExitCode> {
    bail!("`list` is not built yet")
}
