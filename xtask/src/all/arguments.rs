//! The user's cargo command, and the commands that `--all` derives from it.

use std::path::Path;

use anyhow::{Result, bail};

use crate::words::{self, WITH_VALUE, is_among};

/// The options that decide how a package is built, whichever targets are.
const BUILD: &str = "-F --features --all-features --no-default-features -r --release --profile \
    --target --config -Z -j --jobs --offline --ignore-rust-version";
const PLATFORM: &str = "--target --config --offline";
const PACKAGES: &str = "-p --package --exclude --workspace --all";

/// A cargo command, taken apart.
#[derive(Clone)]
pub struct Arguments {
    /// Such as `+nightly`.
    toolchain: Option<String>,
    subcommand: Vec<String>,
    /// Each option with its value, and each filter.
    options: Vec<(String, Option<String>)>,
    /// From `--` on.
    rest: Vec<String>,
}

impl Arguments {
    pub fn parse(given: &[String]) -> Result<Self> {
        let mut own = given.to_vec();
        let at = words::subcommand(&mut own);
        let rest = own.split_off(own.iter().position(|it| it == "--").unwrap_or(own.len()));
        let first =
            own.iter().find(|word| !word.starts_with('+')).filter(|it| !it.starts_with('-'));
        let mut subcommand = vec![match first.unwrap_or(&own[at]).as_str() {
            "t" => "test".into(),
            "r" => "run".into(),
            known @ ("test" | "bench" | "run" | "nextest") => known.to_owned(),
            other => {
                bail!("`--all` works with `test`, `nextest`, `bench` and `run`, not `{other}`")
            }
        }];
        own.remove(at);
        let mut own = own.into_iter().peekable();
        let (toolchain, mut options) = (own.next_if(|word| word.starts_with('+')), Vec::new());
        while let Some(word) = own.next() {
            let is_listed = |name: &str| is_among(name, WITH_VALUE);
            let joined = word.split_once('=').filter(|(name, _)| is_listed(name));
            let joined = joined
                .or(word.split_at_checked(2).filter(|it| is_listed(it.0) && !it.1.is_empty()));
            if let Some((name, value)) = joined {
                options.push((name.to_owned(), Some(value.to_owned())));
            } else if subcommand == ["nextest"] && !word.starts_with('-') {
                subcommand.push(word);
            } else {
                let value = own.next_if(|_| is_listed(&word));
                options.push((word, value));
            }
        }
        // By default, a test binary that fails must not hide the failures of the next.
        if given.is_empty() {
            options.push(("--no-fail-fast".into(), None));
        }
        // The copy's lock file has to gain the runtime. The user's own is never written.
        options.retain(|(name, _)| name != "--locked");
        options.iter_mut().filter(|it| it.0 == "--frozen").for_each(|it| it.0 = "--offline".into());
        Ok(Self { toolchain, subcommand, options, rest })
    }

    pub fn is_test(&self) -> bool {
        self.subcommand == ["test"]
    }

    pub fn manifest(&self) -> Option<&Path> {
        self.options.iter().find(|it| it.0 == "--manifest-path")?.1.as_deref().map(Path::new)
    }

    pub fn set_manifest(&mut self, manifest: &Path) {
        self.options.retain(|(name, _)| name != "--manifest-path");
        self.options.push(("--manifest-path".into(), Some(manifest.display().to_string())));
    }

    /// Selects `packages`, unless the command has made its own choice.
    pub fn select(&mut self, packages: &[String]) {
        if self.only(PACKAGES).options.is_empty() {
            self.options
                .extend(packages.iter().map(|name| ("--package".into(), Some(name.clone()))));
        }
    }

    /// The command itself.
    pub fn words(&self) -> Vec<String> {
        let options = self.options.iter().flat_map(|(name, value)| [name].into_iter().chain(value));
        self.toolchain
            .iter()
            .chain(&self.subcommand)
            .chain(options)
            .chain(&self.rest)
            .cloned()
            .collect()
    }

    /// A command that builds what this one needs, and runs nothing.
    pub fn build_only(&self) -> Vec<String> {
        let mut build = Self { rest: Vec::new(), ..self.clone() };
        build.options.retain(|(name, _)| !is_among(name, "--message-format --no-run -q --quiet"));
        if self.subcommand == ["run"] || !self.only("--doc").options.is_empty() {
            build = self.only(&format!("{BUILD} {PACKAGES} --manifest-path --bin --example"));
            build.subcommand = vec!["build".into()];
        } else {
            build.options.push(("--no-run".into(), None));
        }
        let format = match self.subcommand[0] == "nextest" {
            true => "--cargo-message-format=json",
            false => "--message-format=json-diagnostic-rendered-ansi",
        };
        build.options.push((format.into(), None));
        build.words()
    }

    /// `cargo build` of another workspace, with the same toolchain and for the same platform.
    pub fn build_elsewhere(&self, manifest: &Path) -> Vec<String> {
        let mut build = Self { subcommand: vec!["build".into()], ..self.only(PLATFORM) };
        build.set_manifest(manifest);
        build.words()
    }

    /// This command without its filters and targets, for one `package` if given.
    pub fn without_targets(&self, package: Option<&str>) -> Vec<String> {
        let kept =
            format!("{BUILD} --manifest-path {}", if package.is_some() { "" } else { PACKAGES });
        let mut command = self.only(&kept);
        command.select(Vec::from_iter(package.map(str::to_owned)).as_slice());
        command.words()
    }

    fn only(&self, names: &str) -> Self {
        let options = self.options.iter().filter(|(name, _)| is_among(name, names));
        Self { options: options.cloned().collect(), rest: Vec::new(), ..self.clone() }
    }
}
