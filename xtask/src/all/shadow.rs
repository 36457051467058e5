//! The annotated copy of a workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow};
use cargo_metadata::Package;

use super::arguments::Arguments;
use super::mirror::Mirror;
use super::plan::{self, Plan};
use super::{manifest, runtime, sources};
use crate::workspace::Workspace;

/// Parsing recurses as deep as the source nests.
const PARSER_STACK_BYTES: usize = 256 << 20;

/// The annotated copy of a workspace, in `target/diagnose/all`.
pub struct Shadow {
    /// The user's workspace, but with our folder for its builds.
    pub workspace: Workspace,
    pub mirror: Mirror,
    pub plan: Plan,
}

impl Shadow {
    /// Plans to annotate the packages with these `names`, or all of them.
    pub fn new(workspace: &Workspace, names: &[String]) -> Result<Self> {
        let output = workspace.output.join("all");
        fs::create_dir_all(&output)
            .with_context(|| format!("cannot write to {}", output.display()))?;
        let (root, output) = (workspace.root.canonicalize()?, output.canonicalize()?);
        let packages = &workspace.metadata.packages;
        let members = packages.iter().map(folder_of).collect::<Result<Vec<_>>>()?;
        let target = workspace.output.parent().unwrap_or(&output).canonicalize()?;
        let mirror = Mirror::new(&root, &members, &output, &target);

        if let Some(unknown) = names.iter().find(|name| packages.iter().all(|it| it.name != **name))
        {
            return Err(anyhow!("the workspace has no package `{unknown}`"));
        }
        let chosen = packages.iter().filter(|it| names.is_empty() || names.contains(&it.name));
        // The runtime cannot depend on itself.
        let chosen =
            chosen.filter(|it| !["diagnose", "diagnose-macros"].contains(&it.name.as_str()));
        let chosen = chosen.map(|package| package.id.clone()).collect();
        let sources = thread::scope(|scope| {
            let parser = thread::Builder::new().stack_size(PARSER_STACK_BYTES);
            let parser = parser.spawn_scoped(scope, || sources::find(packages))?;
            parser.join().map_err(|_| anyhow!("cannot parse the workspace's sources"))
        })?;
        let plan = Plan::new(sources, &chosen, &mirror);
        Ok(Self {
            workspace: Workspace { metadata: workspace.metadata.clone(), root, output },
            mirror,
            plan,
        })
    }

    /// Makes a command work on the copy. It still runs in the user's folder, where cargo and rustup
    /// find their settings.
    pub fn redirect(&self, arguments: &mut Arguments) -> Result<()> {
        let current = env::current_dir()?;
        let nearest = current.ancestors().map(|it| it.join("Cargo.toml")).find(|it| it.exists());
        let manifest = arguments.manifest().map(|it| current.join(it)).or(nearest);
        let folder = manifest.as_deref().and_then(Path::parent).unwrap_or(&self.workspace.root);
        arguments.set_manifest(&self.mirror.copy_of(&folder.canonicalize()?).join("Cargo.toml"));
        Ok(())
    }

    pub fn runtime_folder(&self) -> PathBuf {
        self.workspace.output.join(runtime::CRATE)
    }

    /// Brings the copy in line with the workspace and the plan.
    pub fn write(&self) -> Result<()> {
        let (mut texts, mut annotated, mut mentioned) =
            (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        for (path, source) in &self.plan.sources {
            mentioned.extend(source.scan.tokens.mentioned.iter().map(String::as_str));
            let insertions = self.plan.insertions(path, &self.mirror);
            if insertions.iter().any(|insertion| insertion.function.is_some()) {
                annotated.extend(&source.packages);
            }
            if !insertions.is_empty() {
                texts.insert(path.clone(), plan::insert(&source.text, &insertions));
            }
        }
        let mut manifests = BTreeMap::from([(self.workspace.root.clone(), false)]);
        for package in &self.workspace.metadata.packages {
            manifests.insert(folder_of(package)?, annotated.contains(&package.id));
        }
        let runtime = self.runtime_folder();
        for (folder, is_annotated) in manifests {
            let (path, is_root) = (folder.join("Cargo.toml"), folder == self.workspace.root);
            let text =
                manifest::rewrite(&path, &self.mirror, is_root, is_annotated.then_some(&runtime))?;
            texts.insert(path, text);
        }
        self.mirror.update(&texts, &mentioned)
    }

    /// The user's file for a path that the compiler or a program of the copy gave.
    pub fn original(&self, start: &Path, file: &str) -> Option<PathBuf> {
        let path = start.join(file).canonicalize().ok()?;
        Some(self.mirror.original_of(&path).unwrap_or(path))
    }
}

fn folder_of(package: &Package) -> Result<PathBuf> {
    Ok(package.manifest_path.with_file_name("").canonicalize()?)
}
