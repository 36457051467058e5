//! Times serde_json with the attribute on every function, beside the untouched crate.

use std::fs;
use std::path::Path;

use anyhow::Context;
use syn::Item;
use syn::spanned::Spanned;
use walkdir::WalkDir;

use crate::scratch::{Package, copy_folder, fresh_folder, repository, runtime};
use crate::table::{Measure, Unit};

pub fn parse_json() -> anyhow::Result<Vec<Measure>> {
    let metadata = cargo_metadata::MetadataCommand::new().current_dir(repository()).exec()?;
    let mut packages = metadata.packages.iter();
    let original = packages.find(|it| it.name == "serde_json").context("serde_json is not used")?;
    let copy = fresh_folder("annotated")?;
    annotate_package(original.manifest_path.with_file_name("").as_std_path(), &copy)?;
    let dependencies = format!(
        "{}\nserde = {{ version = '1', features = ['derive'] }}\nserde_json = '1'\n\
         annotated = {{ path = {copy:?} }}",
        runtime()
    );
    let package =
        Package::new("parse-json", &dependencies, include_str!("programs/parse_json.rs"))?;
    let printed = package.cargo(&["run", "--release"], &Package::cache())?;
    let lines: Vec<(String, String, f64)> = serde_json::from_str(&printed)?;
    let measures = lines.iter();
    Ok(measures
        .map(|(work, subject, time)| Measure::new(work, subject, *time, Unit::Nanoseconds))
        .collect())
}

fn annotate_package(original: &Path, copy: &Path) -> anyhow::Result<()> {
    copy_folder(original, copy)?;
    for entry in WalkDir::new(copy.join("src")) {
        let path = entry?.into_path();
        if path.is_file() {
            fs::write(&path, annotate(&fs::read_to_string(&path)?)?)?;
        }
    }
    let manifest = fs::read_to_string(copy.join("Cargo.toml"))?
        .replace("name = \"serde_json\"", "name = \"annotated\"");
    let manifest = format!("{manifest}\n[dependencies]\n{}", runtime());
    Ok(fs::write(copy.join("Cargo.toml"), manifest)?)
}

fn annotate(source: &str) -> syn::Result<String> {
    let mut annotated = source.to_owned();
    for item in syn::parse_file(source)?.items.iter().rev() {
        if let Item::Fn(_) | Item::Impl(_) | Item::Trait(_) = item {
            annotated.insert_str(item.span().byte_range().start, "#[::diagnose::diagnose] ");
        }
    }
    Ok(annotated)
}
