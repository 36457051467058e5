//! The cargo workspace that the tool works on.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};

use crate::words::take_option;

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
    /// The workspace that cargo works on when it is given `arguments`.
    pub fn find(arguments: &[String]) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(manifest) = take_option(&mut arguments.to_vec(), "--manifest-path") {
            command.manifest_path(manifest);
        }
        let metadata = command.no_deps().exec().context("found no usable cargo project")?;
        let target = match take_option(&mut arguments.to_vec(), "--target-dir") {
            Some(folder) => path::absolute(folder)?,
            None => metadata.target_directory.clone().into(),
        };
        let root = metadata.workspace_root.clone().into();
        Ok(Self { metadata, root, output: target.join("diagnose") })
    }

    /// Cargo with `arguments`, for a build that opts in before `main` and has a cache of its own.
    pub fn cargo(&self, arguments: &[String]) -> Command {
        let mut arguments = arguments.to_vec();
        take_option(&mut arguments, "--target-dir");
        // Only rustup's proxy understands `+toolchain`.
        let direct =
            env::var_os("CARGO").filter(|_| arguments.iter().all(|it| !it.starts_with('+')));
        let mut cargo = Command::new(direct.unwrap_or_else(|| "cargo".into()));
        let build = self.output.join("build");
        cargo.args(arguments).env("DIAGNOSE_TOOL_BUILD", "1");
        cargo.env("CARGO_TARGET_DIR", &build).env("CARGO_BUILD_BUILD_DIR", &build);
        cargo
    }
}

/// The root of the repository around `folder`, or `folder` itself if there is none.
pub fn repository_of(folder: &Path) -> &Path {
    let is_root = |folder: &&Path| [".git", ".hg", ".jj"].iter().any(|it| folder.join(it).exists());
    folder.ancestors().find(is_root).unwrap_or(folder)
}
