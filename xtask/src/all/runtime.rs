//! The package through which annotated code reaches `diagnose`.
//!
//! A workspace that already has `diagnose` keeps its own. For any other, it is built apart and
//! handed to the compiler, so the workspace's versions, features and patches stay as they are, and
//! all workspaces share that one build.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use toml::{Table, Value, toml};

use super::arguments::Arguments;
use super::mirror::{Mirror, write_if_changed};
use super::shadow::Shadow;
use crate::workspace::Workspace;

/// A name that no workspace has a use for.
pub const CRATE: &str = "__diagnose";

/// Writes the package beside the copy.
pub fn provide(shadow: &Shadow, arguments: &Arguments) -> Result<()> {
    let (folder, Shadow { workspace, mirror, .. }) = (&shadow.runtime_folder(), shadow);
    let mut manifest = package(CRATE);
    let script = folder.join("build.rs");
    if let Some(mut dependency) = own_dependency(workspace, mirror) {
        dependency.insert("features".into(), vec!["output"].into());
        manifest.extend(toml! { [dependencies] diagnose = dependency });
        let _ = fs::remove_file(script);
    } else {
        let (library, dependencies) = prebuild(workspace, arguments)?;
        write_if_changed(&folder.join("libdiagnose.rlib"), &fs::read(library)?)?;
        let dependencies = dependencies.iter().map(|it| format!("dependency={}", it.display()));
        let searches = dependencies.chain([format!("crate={}", folder.display())]);
        let output: String = searches.map(|it| format!("cargo:rustc-link-search={it}\n")).collect();
        let output = output + "cargo:rerun-if-changed=libdiagnose.rlib";
        write_if_changed(
            &script,
            format!("//! Links the runtime.\nfn main() {{ println!(\"{{}}\", {output:?}); }}")
                .as_bytes(),
        )?;
    }
    write_package(
        folder,
        &manifest,
        "//! The runtime.\n#![no_std]\n#[allow(unused_extern_crates)]\nextern crate diagnose as runtime;\npub use runtime::*;\n",
    )
}

/// Where the workspace gets `diagnose` from, directly or not. A second copy would not see its calls.
fn own_dependency(workspace: &Workspace, mirror: &Mirror) -> Option<Table> {
    let packages = &workspace.metadata.packages;
    let by_path = |path: &Path| {
        let path = mirror.copy_of(&path.canonicalize().ok()?).to_string_lossy().into_owned();
        Some(toml! { path = path })
    };
    if let Some(direct) =
        packages.iter().flat_map(|it| &it.dependencies).find(|it| it.name == "diagnose")
    {
        return match &direct.path {
            Some(path) => by_path(path.as_ref()),
            None => by_source(&direct.source.as_ref()?.repr, &direct.req.to_string()),
        };
    }
    let lock: Table = fs::read_to_string(workspace.root.join("Cargo.lock")).ok()?.parse().ok()?;
    let mut locked = lock.get("package")?.as_array()?.iter();
    let locked = locked.find(|it| it.get("name").and_then(Value::as_str) == Some("diagnose"))?;
    match locked.get("source") {
        Some(source) => by_source(source.as_str()?, locked.get("version")?.as_str()?),
        // The lock file does not say which path, and ours is the likely one.
        None => by_path(Path::new(diagnose::SOURCE_FOLDER)),
    }
}

/// A dependency from cargo's name for a source, such as `git+URL?tag=v1#COMMIT`.
fn by_source(source: &str, version: &str) -> Option<Table> {
    let mut dependency = toml! { version = version };
    match source.split('#').next()?.split_once('+')? {
        ("git", url) => {
            let (url, query) = url.split_once('?').unwrap_or((url, ""));
            let reference = form_urlencoded::parse(query.as_bytes()).into_owned();
            dependency.extend(reference.map(|(kind, name)| (kind, name.into())));
            dependency.insert("git".into(), url.into());
        }
        (_, index) if index.ends_with("/rust-lang/crates.io-index") => {}
        ("registry", index) => drop(dependency.insert("registry-index".into(), index.into())),
        _ => drop(dependency.insert("registry-index".into(), source.into())),
    }
    Some(dependency)
}

/// Builds the runtime that this tool was built with. Gives its library and its dependencies' folders.
fn prebuild(workspace: &Workspace, arguments: &Arguments) -> Result<(PathBuf, BTreeSet<PathBuf>)> {
    let source = Path::new(diagnose::SOURCE_FOLDER);
    let advice = || {
        let version = env!("CARGO_PKG_VERSION");
        format!("add `diagnose = \"{version}\"` under `[dev-dependencies]` in Cargo.toml")
    };
    ensure!(
        source.join("Cargo.toml").exists(),
        "the source that this tool was built from is gone from {}: {}",
        source.display(),
        advice()
    );
    let folder = cache_folder(workspace);
    let _lock = super::lock(&folder)?;
    let mut manifest = package("diagnose-prebuilt");
    // An unusual number of units gives each crate another identity than in the user's own build.
    manifest.extend(toml! {
        [dependencies]
        diagnose = { path = (diagnose::SOURCE_FOLDER) }

        [profile.prebuilt]
        inherits = "release"
        opt-level = 1
        debug-assertions = true
        codegen-units = 15
        build-override = { opt-level = 1, codegen-units = 15 }

        // These run once, or only for a report, and optimising them would slow the first run.
        [profile.prebuilt.package]
        annotate-snippets = { opt-level = 0 }
        serde_core = { opt-level = 0 }
        serde_derive = { opt-level = 0 }
    });
    write_package(&folder, &manifest, "")?;
    // The versions that the tool was built with are known to work, and already downloaded.
    if !folder.join("Cargo.lock").exists()
        && let Some(lock) =
            source.ancestors().take(2).find_map(|it| fs::read(it.join("Cargo.lock")).ok())
    {
        write_if_changed(&folder.join("Cargo.lock"), &lock)?;
    }
    let mut cargo = workspace.cargo(&arguments.build_elsewhere(&folder.join("Cargo.toml")));
    cargo.args(["--profile=prebuilt", "--message-format=json-render-diagnostics"]);
    cap_lints(&mut cargo);
    cargo.envs(
        ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, folder.join("target"))),
    );
    let output = cargo.stderr(Stdio::inherit()).output()?;

    let (mut library, mut folders) = (None, BTreeSet::new());
    for message in Message::parse_stream(output.stdout.as_slice()) {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        let files = artifact.filenames.iter().map(|file| file.as_std_path());
        folders.extend(
            files
                .clone()
                .filter_map(Path::parent)
                .filter(|it| it.ends_with("deps"))
                .map(Path::to_owned),
        );
        if artifact.target.name == "diagnose" {
            library = { files }
                .find(|it| it.extension().is_some_and(|it| it == "rlib"))
                .map(Path::to_owned);
        }
    }
    let library = library.filter(|_| output.status.success());
    Ok((
        library.with_context(|| format!("cannot build the runtime on its own: {}", advice()))?,
        folders,
    ))
}

/// Cargo spares only downloaded crates the lints that the user denies. It takes its flags from the
/// first of these sources that has any.
fn cap_lints(cargo: &mut Command) {
    const FLAG: &str = "--cap-lints=allow";
    for (name, separator) in [("CARGO_ENCODED_RUSTFLAGS", "\x1f"), ("RUSTFLAGS", " ")] {
        if let Ok(flags) = env::var(name) {
            let separator = if flags.is_empty() { "" } else { separator };
            cargo.env(name, format!("{flags}{separator}{FLAG}"));
            return;
        }
    }
    cargo.arg(format!("--config=target.'cfg(all())'.rustflags=['{FLAG}']"));
}

fn cache_folder(workspace: &Workspace) -> PathBuf {
    let source = BuildHasherDefault::<DefaultHasher>::new().hash_one(diagnose::SOURCE_FOLDER);
    let chosen = env::var_os("DIAGNOSE_CACHE_DIR").and_then(|it| std::path::absolute(it).ok());
    let shared = chosen.or_else(|| Some(dirs::cache_dir()?.join("diagnose")));
    let cache = shared.filter(|it| fs::create_dir_all(it).is_ok());
    cache.as_ref().unwrap_or(&workspace.output).join(format!("runtime-{source:016x}"))
}

fn package(name: &str) -> Table {
    toml! {
        package = { name = name, version = "0.0.0", edition = "2021" }
        lib = { path = "lib.rs" }
        workspace = {}
    }
}

fn write_package(folder: &Path, manifest: &Table, code: &str) -> Result<()> {
    write_if_changed(&folder.join("Cargo.toml"), toml::to_string(manifest)?.as_bytes())?;
    write_if_changed(&folder.join("lib.rs"), code.as_bytes())
}
