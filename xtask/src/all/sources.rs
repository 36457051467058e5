//! The source files of a workspace, found as the compiler finds them, under every `cfg`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Edition, Package, PackageId, Target};

use super::scan::{Module, Scan, scan};

/// By canonical path.
pub type Sources = BTreeMap<PathBuf, Source>;

/// A file that some target of the workspace compiles.
pub struct Source {
    /// Without a byte-order mark.
    pub text: String,
    pub scan: Scan,
    pub packages: BTreeSet<PackageId>,
    pub in_build_script: bool,
    pub in_proc_macro: bool,
    pub in_edition_2015: bool,
}

pub fn find(packages: &[Package]) -> Sources {
    let mut sources = Sources::new();
    for package in packages {
        for target in &package.targets {
            add_target(&mut sources, package, target);
        }
    }
    sources
}

fn add_target(sources: &mut Sources, package: &Package, target: &Target) {
    // Each file comes with the folder of its modules.
    let mut pending = vec![owning_its_folder(target.src_path.clone().into())];
    let mut seen = HashSet::new();
    while let Some((path, folder)) = pending.pop() {
        let Ok(canonical) = path.canonicalize() else { continue };
        if !seen.insert((canonical.clone(), folder.canonicalize().ok())) {
            continue;
        }
        if !sources.contains_key(&canonical) {
            sources.extend(read(&canonical).map(|source| (canonical.clone(), source)));
        }
        let Some(source) = sources.get_mut(&canonical) else { continue };
        source.packages.insert(package.id.clone());
        source.in_build_script |= target.is_custom_build();
        source.in_proc_macro |= target.is_proc_macro();
        source.in_edition_2015 |= target.edition == Edition::E2015;

        let beside = path.with_file_name("");
        let included = source.scan.tokens.includes.iter().filter(|include| include.is_code);
        pending.extend(included.map(|include| owning_its_folder(beside.join(&include.path))));
        pending.extend(source.scan.modules.iter().flat_map(|it| candidates(it, &beside, &folder)));
    }
}

fn read(path: &Path) -> Option<Source> {
    let text = fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').to_owned();
    // Generated tables are large, and hold nothing of interest.
    let is_data = !["fn", "mod ", "include"].iter().any(|word| text.contains(word));
    Some(Source {
        scan: if is_data { Scan::default() } else { scan(&text) },
        text,
        packages: BTreeSet::new(),
        in_build_script: false,
        in_proc_macro: false,
        in_edition_2015: false,
    })
}

fn owning_its_folder(path: PathBuf) -> (PathBuf, PathBuf) {
    let folder = path.with_file_name("");
    (path, folder)
}

/// The files that `module` may stand for, when its own file lies in the folder `beside`.
fn candidates(module: &Module, beside: &Path, folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    let (mut beside, mut folder) = (beside.to_owned(), folder.to_owned());
    for outer in &module.inside {
        folder = outer.paths.first().map_or_else(|| folder.join(&outer.name), |it| beside.join(it));
        beside.clone_from(&folder);
    }
    let own = folder.join(&module.name);
    let usual = [(own.with_added_extension("rs"), own.clone()), (own.join("mod.rs"), own)];
    module.paths.iter().map(|path| owning_its_folder(beside.join(path))).chain(usual).collect()
}
