//! `report`: run cargo, merge the records, write the outputs.

mod findings;

use std::process::ExitCode;

use anyhow::{Result, bail};

pub use findings::Run;

use crate::workspace::Workspace;

/// The flags of `report`.
#[derive(clap::Args)]
pub struct Options {
    /// The cargo command [default: test]
    #[arg(last = true, value_name = "CARGO ARGS")]
    pub cargo: Vec<String>,
}

/// Runs the whole task.
pub fn run(_: &Options) -> Result<ExitCode> {
    Workspace::find()?;
    bail!("`report` is not built yet")
}
