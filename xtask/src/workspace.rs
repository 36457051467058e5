//! The cargo workspace that the tool works on.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};

/// A cargo workspace, and where the tool keeps its files for it.
pub struct Workspace {
    /// What `cargo metadata --no-deps` says.
    pub metadata: Metadata,
    /// The folder of the root manifest. The compiler's paths are relative to it.
    pub root: PathBuf,
    /// `target/diagnose`.
    pub output: PathBuf,
}

impl Workspace {
    /// The workspace around the current folder.
    pub fn find() -> Result<Self> {
        let metadata =
            MetadataCommand::new().no_deps().exec().context("found no cargo project here")?;
        let root = metadata.workspace_root.clone().into();
        let output = metadata.target_directory.join("diagnose").into();
        Ok(Self { metadata, root, output })
    }

    /// Cargo, set up for a build that opts in before `main` and has a cache of its own.
    pub fn cargo(&self) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.env("DIAGNOSE_TOOL_BUILD", "1").env("CARGO_TARGET_DIR", self.output.join("build"));
        cargo
    }
}
