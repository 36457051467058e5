//! Relates the paths in records to the files on this machine.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use diagnose::{Location, Sources, record};

use super::Run;
use crate::workspace::{Workspace, repository_of};

/// The folders that a report speaks of.
pub struct Checkout {
    /// Where the report's files go, unless flags say otherwise.
    pub output: PathBuf,
    root: PathBuf,
    repository: PathBuf,
    /// The workspace's packages. Tests run there, so paths of data files may start there.
    packages: Vec<PathBuf>,
}

impl Checkout {
    /// Without a workspace, the current folder stands in for its root.
    pub fn new(workspace: Option<&Workspace>) -> Result<Self> {
        let root =
            workspace.map_or_else(env::current_dir, |it| Ok(it.root.clone()))?.canonicalize()?;
        let packages = workspace.iter().flat_map(|workspace| &workspace.metadata.packages);
        Ok(Self {
            output: workspace.map_or_else(|| root.join("target/diagnose"), |it| it.output.clone()),
            repository: repository_of(&root).to_owned(),
            packages: packages.filter_map(|it| Some(it.manifest_path.parent()?.into())).collect(),
            root,
        })
    }

    /// An empty folder for the records of one run.
    pub fn fresh_folder(&self) -> Result<tempfile::TempDir> {
        std::fs::create_dir_all(&self.output)
            .and_then(|()| tempfile::Builder::new().prefix("records-").tempdir_in(&self.output))
            .with_context(|| format!("cannot write to {}", self.output.display()))
    }

    /// Makes the paths of `run` relative to the repository, and adds snippets where the process
    /// could not read its source and this checkout has it unchanged.
    pub fn place(&self, run: &mut Run) {
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        let cargo =
            home.iter().flat_map(|home| ["registry/src", "git/checkouts"].map(|it| home.join(it)));
        let mut sources = Sources::within(cargo.chain([self.root.clone()]));
        let mut paths = HashMap::new();
        let mut place = |location: &mut Location| {
            let mut next = Some(location);
            while let Some(location) = next.filter(|location| !location.file.is_empty()) {
                let known = paths.entry(std::mem::take(&mut location.file));
                location.file = known.or_insert_with_key(|file| self.relative(file)).clone();
                next = location.generated.as_deref_mut();
            }
        };
        for diagnostic in run.findings.iter_mut().map(|finding| &mut finding.diagnostic) {
            record::add_source(diagnostic, &mut sources);
            super::doc_tests::relocate(diagnostic, &mut sources);
            diagnostic.for_each_location(&mut place);
        }
        run.guards.iter_mut().for_each(|guard| place(&mut guard.location));
        run.repository.clone_from(&self.repository);
    }

    /// `file` from the repository's root with symbolic links resolved, or as it is if it lies outside.
    fn relative(&self, file: &str) -> String {
        let current = env::current_dir().ok();
        let mut starts = [&self.root].into_iter().chain(&current).chain(&self.packages);
        let found = starts.find_map(|start| start.join(file).canonicalize().ok());
        let inside = |path: &Path| {
            let parts = path.strip_prefix(&self.repository).ok()?.iter();
            Some(parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
        };
        let resolved = found.and_then(|path| inside(&path));
        resolved.or_else(|| inside(&self.root.join(file))).unwrap_or_else(|| file.to_owned())
    }
}
