//! Keeps a copy of the workspace up to date, and touches only the files that changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// How many folders above the workspace a relative path can still reach.
const ANCESTORS: usize = 4;
/// Larger files are linked.
const MAX_COPIED_BYTES: u64 = 8 << 20;

/// The copy of a workspace. Real paths are canonical.
pub struct Mirror {
    /// The workspace's root, and members that lie outside it.
    roots: Vec<PathBuf>,
    /// The real folder that `tree` stands for.
    base: PathBuf,
    tree: PathBuf,
    /// Cargo's target folder.
    excluded: PathBuf,
}

/// For each file that we put into the copy: the stamps of the original and of the copy.
/// Other files there were made by build scripts, which expect them to stay.
#[derive(Default, Serialize, Deserialize)]
struct Ledger(BTreeMap<String, Option<(Stamp, Stamp)>>);

type Stamp = (u64, Option<SystemTime>);

enum Entry<'a> {
    Copy(PathBuf, Stamp),
    Link(PathBuf),
    /// One with nothing in it.
    Folder,
    Text(&'a str),
}

impl Mirror {
    pub fn new(root: &Path, members: &[PathBuf], folder: &Path, excluded: &Path) -> Self {
        let outside = members.iter().filter(|member| !member.starts_with(root));
        let roots: Vec<_> = [root.to_owned()].into_iter().chain(outside.cloned()).collect();
        let holds_all = |base: &&Path| roots.iter().all(|root| root.starts_with(base));
        let base = root.ancestors().skip(ANCESTORS).find(holds_all).or(root.ancestors().last());
        let base = base.unwrap_or(root).to_owned();
        Self { roots, base, tree: folder.join("tree"), excluded: excluded.to_owned() }
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.roots.iter().any(|root| real.starts_with(root)) && !self.is_excluded(real)
    }

    /// The copy of `real`, or `real` itself if it lies outside the workspace.
    pub fn copy_of(&self, real: &Path) -> PathBuf {
        if self.holds(real) { self.place(real) } else { real.to_owned() }
    }

    pub fn original_of(&self, copy: &Path) -> Option<PathBuf> {
        Some(self.base.join(copy.strip_prefix(&self.tree).ok()?))
    }

    /// Updates the copy, with `texts` in place of those files. Of what lies around the workspace,
    /// the `mentioned` names are linked, so that paths such as `../proto` work.
    pub fn update(
        &self,
        texts: &BTreeMap<PathBuf, String>,
        mentioned: &BTreeSet<&str>,
    ) -> Result<()> {
        let mut wanted = BTreeMap::new();
        for root in &self.roots {
            self.collect(root, texts, &mut wanted)?;
        }
        for folder in self.roots[0].ancestors().skip(1).take_while(|it| it.starts_with(&self.base))
        {
            for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let leads_in = self.roots.iter().any(|root| root.starts_with(&path));
                if mentioned.contains(&*name)
                    && !leads_in
                    && !["Cargo.toml", ".git"].contains(&&*name)
                {
                    wanted.insert(self.place(&path), Entry::Link(path));
                }
            }
        }
        let ledger = self.tree.with_extension("json");
        let known = fs::read(&ledger).ok().and_then(|json| serde_json::from_slice(&json).ok());
        // Without a ledger, a folder of the copy might be a link that leads to the user's files.
        let Ledger(known) = known.unwrap_or_else(|| {
            let _ = fs::remove_dir_all(&self.tree);
            Ledger::default()
        });
        let _ = fs::remove_file(&ledger);
        for path in known.keys().map(Path::new).filter(|path| !wanted.contains_key(*path)) {
            if path.starts_with(&self.tree) {
                remove(path);
            }
        }
        let mut stamps = Ledger::default();
        for (path, entry) in wanted {
            let name = path.to_string_lossy().into_owned();
            let stamp = put(&path, entry, known.get(&name).copied().flatten())
                .with_context(|| format!("cannot write {name}"))?;
            stamps.0.insert(name, stamp);
        }
        Ok(fs::write(ledger, serde_json::to_vec(&stamps)?)?)
    }

    fn collect<'a>(
        &self,
        folder: &Path,
        texts: &'a BTreeMap<PathBuf, String>,
        wanted: &mut BTreeMap<PathBuf, Entry<'a>>,
    ) -> Result<()> {
        let entries =
            fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()));
        let before = wanted.len();
        for entry in entries? {
            let (path, metadata) = entry.and_then(|it| Ok((it.path(), it.metadata()?)))?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name == ".git" || self.is_excluded(&path) {
                continue;
            }
            let edited = texts.range(path.clone()..).next().filter(|(it, _)| it.starts_with(&path));
            let is_foreign = || {
                let is_cache = path.join("CACHEDIR.TAG").exists();
                name.starts_with('.') || name == "node_modules" || is_cache
            };
            let entry = if name == "Cargo.lock" && path.is_file() {
                // Cargo would write through a link.
                Entry::Copy(path.clone(), stamp(&path.metadata()?))
            } else if metadata.is_symlink() && !texts.contains_key(&path) {
                let Ok(target) = path.canonicalize() else { continue };
                Entry::Link(self.copy_of(&target))
            } else if metadata.is_dir()
                && (edited.is_some() || !is_foreign() && path.read_dir().is_ok())
            {
                self.collect(&path, texts, wanted)?;
                continue;
            } else if let Some((_, text)) = edited {
                Entry::Text(text)
            } else if metadata.is_file() && metadata.len() <= MAX_COPIED_BYTES {
                Entry::Copy(path.clone(), stamp(&metadata))
            } else {
                Entry::Link(path.clone())
            };
            wanted.insert(self.place(&path), entry);
        }
        if wanted.len() == before {
            wanted.insert(self.place(folder), Entry::Folder);
        }
        Ok(())
    }

    fn is_excluded(&self, real: &Path) -> bool {
        // A workspace may itself lie in its target folder.
        let excluded = [&self.excluded, &self.tree].into_iter();
        excluded.filter(|it| !self.roots[0].starts_with(it)).any(|it| real.starts_with(it))
    }

    fn place(&self, real: &Path) -> PathBuf {
        self.tree.join(real.strip_prefix(&self.base).unwrap_or(real))
    }
}

fn put(
    path: &Path,
    entry: Entry<'_>,
    known: Option<(Stamp, Stamp)>,
) -> Result<Option<(Stamp, Stamp)>> {
    match entry {
        Entry::Text(text) => write_if_changed(path, text.as_bytes())?,
        Entry::Folder if path.is_dir() && !path.is_symlink() => {}
        Entry::Folder => {
            make_room(path)?;
            fs::create_dir(path)?;
        }
        Entry::Link(target) if path.read_link().is_ok_and(|now| now == target) => {}
        Entry::Link(target) => {
            make_room(path)?;
            symlink::symlink_auto(target, path)?;
        }
        Entry::Copy(original, original_stamp) => {
            let copy_stamp = || path.symlink_metadata().map(|metadata| stamp(&metadata));
            // Cargo adds the runtime to its copy of the lock file, and need not do so again.
            let is_current = known.zip(copy_stamp().ok()).is_some_and(|((original, copy), now)| {
                original == original_stamp && (copy == now || path.ends_with("Cargo.lock"))
            });
            if !is_current {
                // A file that we may not read is one that the build cannot need.
                let Ok(bytes) = fs::read(&original) else { return Ok(None) };
                write_if_changed(path, &bytes)?;
                if !path.ends_with("Cargo.lock") {
                    fs::set_permissions(path, original.metadata()?.permissions())?;
                }
            }
            return Ok(Some((original_stamp, copy_stamp()?)));
        }
    }
    Ok(None)
}

/// Leaves an equal file alone, so that cargo has nothing to rebuild. Never writes through a link.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.is_symlink() || !fs::read(path).is_ok_and(|now| now == bytes) {
        make_room(path)?;
        fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn make_room(path: &Path) -> Result<()> {
    remove(path);
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok())
}
