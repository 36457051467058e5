//! The user's cargo command, and the commands that `--all` derives from it.

use std::path::Path;

use anyhow::{Result, bail};

/// The options of cargo and nextest whose value may be a word of its own.
const WITH_VALUE: &str = "-p --package --exclude -F --features --profile --target --config -Z -j \
    --jobs --bin --example --test --bench --manifest-path --target-dir --color --message-format \
    --cargo-profile -E --filterset";
/// Those that decide how a package is built, whichever targets are.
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
    pub fn parse(words: &[String]) -> Result<Self> {
        let (own, rest) =
            words.split_at(words.iter().position(|it| it == "--").unwrap_or(words.len()));
        let mut own = own.iter().cloned().peekable();
        let toolchain = own.next_if(|word| word.starts_with('+'));
        let (mut subcommand, mut options) = (Vec::new(), Vec::new());
        while let Some(word) = own.next() {
            let is_listed = |name: &str| is_among(name, WITH_VALUE);
            let joined = word.split_once('=').filter(|(name, _)| is_listed(name));
            let joined = joined
                .or(word.split_at_checked(2).filter(|it| is_listed(it.0) && !it.1.is_empty()));
            // Without a subcommand, a word after the options is a filter for `test`.
            let is_subcommand = !word.starts_with('-')
                && match &subcommand[..] {
                    [] => options.is_empty() || is_among(&word, "t test bench nextest r run"),
                    [only] => only == "nextest",
                    _ => false,
                };
            if let Some((name, value)) = joined {
                options.push((name.to_owned(), Some(value.to_owned())));
            } else if is_subcommand {
                subcommand.push(word);
            } else {
                let value = own.next_if(|_| is_listed(&word));
                options.push((word, value));
            }
        }
        match subcommand.first().map(String::as_str) {
            None | Some("t") => subcommand = vec!["test".into()],
            Some("r") => subcommand = vec!["run".into()],
            Some("test" | "bench" | "run" | "nextest") => {}
            Some(other) => {
                bail!("`--all` works with `test`, `nextest`, `bench` and `run`, not `{other}`")
            }
        }
        // By default, a test binary that fails must not hide the failures of the next.
        if words.is_empty() {
            options.push(("--no-fail-fast".into(), None));
        }
        // The copy's lock file has to gain the runtime. The user's own is never written.
        options.retain(|(name, _)| name != "--locked");
        options.iter_mut().filter(|it| it.0 == "--frozen").for_each(|it| it.0 = "--offline".into());
        Ok(Self { toolchain, subcommand, options, rest: rest.to_vec() })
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

fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}
