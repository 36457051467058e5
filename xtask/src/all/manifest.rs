//! Makes a manifest work from its place in the copy.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use toml::{Table, Value};

use super::mirror::Mirror;
use super::runtime::CRATE;

/// The keys that hold dependencies, or tables that lead to them.
const DEPENDENCIES: [&str; 7] = [
    "dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "build-dependencies",
    "build_dependencies",
    "patch",
    "replace",
];

/// The text for the copy of `manifest`, with a dependency on the package in `runtime` if given.
pub fn rewrite(
    manifest: &Path,
    mirror: &Mirror,
    is_root: bool,
    runtime: Option<&Path>,
) -> Result<String> {
    let read = || anyhow::Ok(fs::read_to_string(manifest)?.parse::<Table>()?);
    let mut table = read().with_context(|| format!("cannot read {}", manifest.display()))?;
    let mut inside = Vec::new();
    for_each_path(&mut table, false, &mut |path| {
        let Ok(real) = manifest.with_file_name(&*path).canonicalize() else { return };
        if mirror.holds(&real) && !manifest.starts_with(&real) {
            inside.push(Value::from(path.as_str()));
        }
        *path = mirror.copy_of(&real).to_string_lossy().into_owned();
    });
    // Cargo must not look for a workspace above the copy, nor turn dependencies into members.
    if is_root && !table.contains_key("workspace") {
        table.insert("workspace".into(), single("exclude", inside));
    }
    if is_root && let Some(profiles) = section(&mut table, "profile") {
        lighten(profiles);
    }
    if let Some(runtime) = runtime
        && let Some(dependencies) = section(&mut table, "dependencies")
    {
        dependencies.insert(CRATE.into(), single("path", &*runtime.to_string_lossy()));
    }
    Ok(toml::to_string(&table)?)
}

/// Saves what a report has no use for. Backtraces keep their lines.
fn lighten(profiles: &mut Table) {
    // The runtime that is built apart has no bitcode to optimise with.
    for profile in profiles.iter_mut().filter_map(|(_, profile)| profile.as_table_mut()) {
        profile.remove("lto");
    }
    if let Some(dev) = section(profiles, "dev") {
        dev.entry("debug").or_insert("line-tables-only".into());
        dev.entry("incremental").or_insert(false.into());
    }
}

fn section<'a>(table: &'a mut Table, name: &str) -> Option<&'a mut Table> {
    table.entry(name).or_insert(Table::new().into()).as_table_mut()
}

fn for_each_path(table: &mut Table, in_dependencies: bool, visit: &mut impl FnMut(&mut String)) {
    for (key, value) in table {
        match value {
            Value::String(path) if in_dependencies && key == "path" => visit(path),
            Value::Table(inner) if in_dependencies || key != "metadata" => {
                for_each_path(
                    inner,
                    in_dependencies || DEPENDENCIES.contains(&key.as_str()),
                    visit,
                );
            }
            _ => {}
        }
    }
}

fn single(key: &str, value: impl Into<Value>) -> Value {
    Table::from_iter([(key.to_owned(), value.into())]).into()
}
