//! Decides which functions get the attribute, and writes the annotated text of each file.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use cargo_metadata::PackageId;
use diagnose::origin::{Origin, OriginMap, Writer};

use super::mirror::Mirror;
use super::runtime::CRATE;
use super::scan::Function;
use super::sources::{Source, Sources};

/// The sources of a workspace, and what to do with them.
pub struct Plan {
    pub sources: Sources,
    /// The files of the chosen packages.
    pub chosen: BTreeSet<PathBuf>,
    /// The keys of functions and files that did not compile with the attribute.
    pub refused: BTreeSet<u64>,
}

/// Text that goes in before the byte at `offset`. It holds no line end, so lines stay as they are.
pub struct Insertion<'a> {
    pub offset: usize,
    pub text: String,
    pub function: Option<&'a Function>,
}

impl Plan {
    pub fn new(sources: Sources, packages: &BTreeSet<PackageId>, mirror: &Mirror) -> Self {
        let is_chosen =
            |path: &&PathBuf| mirror.holds(path) && !sources[*path].packages.is_disjoint(packages);
        let chosen = sources.keys().filter(is_chosen).cloned().collect();
        Self { sources, chosen, refused: BTreeSet::new() }
    }

    /// The functions of `path` that get the attribute.
    pub fn annotated<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Function> {
        let source = &self.sources[path];
        let is_open = self.may_edit(path) && !self.refused.contains(&self.file_key(path));
        source.scan.functions.iter().filter(move |function| {
            is_open && !function.unsuitable && !self.refused.contains(&self.key(path, function))
        })
    }

    /// Build scripts are not part of the program, and an edit would make a file's own map stale.
    fn may_edit(&self, path: &Path) -> bool {
        self.chosen.contains(path)
            && !self.sources[path].in_build_script
            && !path.with_added_extension("map").exists()
    }

    /// In order of their offsets.
    pub fn insertions<'a>(&'a self, path: &'a Path, mirror: &Mirror) -> Vec<Insertion<'a>> {
        let source = &self.sources[path];
        let attribute = attribute(source);
        let attributes = self.annotated(path).map(|function| Insertion {
            offset: function.range.start,
            text: attribute.clone(),
            function: Some(function),
        });
        // Code that reads a file which we edit, or do not copy, must get the user's own.
        let redirected = source.scan.tokens.includes.iter().filter_map(|include| {
            let folder = path.parent().filter(|_| Path::new(&include.path).is_relative())?;
            let target = folder.join(&include.path).canonicalize().ok()?;
            let is_edited = self.chosen.contains(&target) || target.ends_with("Cargo.toml");
            let is_absent = !mirror.holds(&target) || target.iter().any(|name| name == ".git");
            let text = format!("{}/", folder.to_str()?.replace('\\', "/"));
            let is_needed = is_absent || is_edited && !include.is_code;
            (is_needed && !text.contains(['"', '\n']) && !path.with_added_extension("map").exists())
                .then_some(Insertion { offset: include.offset, text, function: None })
        });
        let mut insertions: Vec<_> = attributes.chain(redirected).collect();
        insertions.sort_by_key(|insertion| insertion.offset);
        insertions
    }

    /// Changes when the function does, so that it gets another try.
    pub fn key(&self, path: &Path, function: &Function) -> u64 {
        key((path, &self.sources[path].text[function.range.clone()]))
    }

    pub fn file_key(&self, path: &Path) -> u64 {
        key((&self.sources[path].text, path))
    }
}

fn key(content: impl Hash) -> u64 {
    // Another build of the tool may accept what this one could not.
    static BUILT: LazyLock<Option<SystemTime>> =
        LazyLock::new(|| std::env::current_exe().ok()?.metadata().ok()?.modified().ok());
    BuildHasherDefault::<DefaultHasher>::new().hash_one((*BUILT, content))
}

fn attribute(source: &Source) -> String {
    let root = if source.in_edition_2015 { "" } else { "::" };
    let attribute = format!("{root}{CRATE}::diagnose(crate = {root}{CRATE})");
    // A procedural macro runs inside the compiler, unless it is being tested.
    if source.in_proc_macro {
        format!("#[cfg_attr(test, {attribute})]")
    } else {
        format!("#[{attribute}]")
    }
}

pub fn insert(text: &str, insertions: &[Insertion<'_>]) -> String {
    parts(text, insertions).flat_map(|(copied, inserted)| [&text[copied], inserted]).collect()
}

/// Leads from what `insert` gives back to `text`, which it calls `file`.
pub fn map(file: &str, text: &str, insertions: &[Insertion<'_>]) -> OriginMap {
    let (mut out, mut at) = (Writer::new(), Origin::new(file, 1));
    for (copied, inserted) in parts(text, insertions) {
        let copied = &text[copied];
        out.copy_from(at, copied);
        if let Some(last) = copied.rfind('\n') {
            at = Origin::new(file, at.line + copied.matches('\n').count() as u32);
            at.column += copied[last + 1..].chars().count() as u32;
        } else {
            at.column += copied.chars().count() as u32;
        }
        out.write_from(at, inserted);
    }
    out.finish().map
}

/// Each stretch of the original, with the text that is inserted after it.
fn parts<'a>(
    text: &str,
    insertions: &'a [Insertion<'_>],
) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    let stops = insertions.iter().map(|it| (it.offset, it.text.as_str())).chain([(text.len(), "")]);
    stops.scan(0, |start, (end, inserted)| Some((std::mem::replace(start, end)..end, inserted)))
}

/// The innermost annotated function around a byte of the annotated text.
pub fn function_at<'a>(insertions: &[Insertion<'a>], mut offset: usize) -> Option<&'a Function> {
    for insertion in insertions {
        if insertion.offset < offset {
            offset = offset.saturating_sub(insertion.text.len()).max(insertion.offset);
        }
    }
    insertions.iter().rev().filter_map(|it| it.function).find(|it| it.range.contains(&offset))
}
