//! Builds the copy, and leaves out whatever does not compile with the attribute.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, ExitStatus, Stdio};
use std::thread;

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, CompilerMessage, Message, Package};

use super::arguments::Arguments;
use super::plan::function_at;
use super::shadow::Shadow;
use crate::compiler_origins::CompilerOrigins;
use crate::output::say;

/// Cargo's status lines that tell how far a build is.
const PROGRESS: [&str; 5] = ["Blocking ", "Compiling ", "Downloaded ", "Downloading ", "Updating "];

/// How one run of cargo went.
pub struct Build {
    pub status: ExitStatus,
    pub executables: Vec<Artifact>,
    errors: Vec<CompilerMessage>,
    /// What cargo itself said, apart from its progress.
    remarks: String,
}

/// A build that fails in the end is one that fails without any attribute. Its errors are printed.
pub fn build(shadow: &mut Shadow, arguments: &Arguments) -> Result<Build> {
    // Remembering what was refused keeps a second run from rebuilding anything.
    let memory = shadow.workspace.output.join("refused.json");
    let known = fs::read(&memory).ok().and_then(|json| serde_json::from_slice(&json).ok());
    shadow.plan.refused = known.unwrap_or_default();
    loop {
        shadow.write()?;
        let build = attempt(shadow, arguments)?;
        if build.status.success() {
            fs::write(&memory, serde_json::to_vec(&shadow.plan.refused)?)?;
            return Ok(build);
        }
        let suspects = suspects(shadow, &build);
        if suspects.is_empty() {
            build.print_errors(shadow);
            return Ok(build);
        }
        let cause = build.errors.first().map_or("the build failed", |it| &it.message.message);
        let cause = diagnose::terminal::escape(cause.lines().next().unwrap_or_default());
        say("retrying", format_args!("with fewer attributes, after: {cause}"));
        shadow.plan.refused.extend(suspects);
    }
}

fn attempt(shadow: &Shadow, arguments: &Arguments) -> Result<Build> {
    let mut cargo = shadow.workspace.cargo(&arguments.build_only());
    cargo.env("CARGO_TERM_COLOR", "never").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut cargo = cargo.spawn().context("cannot run cargo")?;
    let (messages, status_lines) =
        cargo.stdout.take().zip(cargo.stderr.take()).context("no pipes")?;
    let remarks = thread::spawn(|| show_progress(status_lines));
    let (mut executables, mut errors) = (Vec::new(), Vec::new());
    for message in Message::parse_stream(BufReader::new(messages)).flatten() {
        match message {
            Message::CompilerArtifact(it) if it.profile.test => executables.push(it),
            Message::CompilerMessage(it) if is_error(&it.message) => errors.push(it),
            _ => {}
        }
    }
    Ok(Build {
        status: cargo.wait()?,
        executables,
        errors,
        remarks: remarks.join().unwrap_or_default(),
    })
}

fn is_error(message: &Diagnostic) -> bool {
    matches!(message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
}

/// Holds the other lines back, since an attempt that fails may not be the last.
fn show_progress(status_lines: ChildStderr) -> String {
    let mut remarks = String::new();
    for line in BufReader::new(status_lines).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if PROGRESS.iter().any(|verb| line.trim_start().starts_with(verb)) {
            let _ = writeln!(std::io::stderr(), "{}", line.split(" (/").next().unwrap_or(&line));
        } else {
            remarks.extend([&line, "\n"]);
        }
    }
    remarks
}

/// The keys of the least that could be to blame: functions, else files, else packages, else all.
fn suspects(shadow: &Shadow, build: &Build) -> BTreeSet<u64> {
    let plan = &shadow.plan;
    let files = |keep: &dyn Fn(&Path) -> bool| -> BTreeSet<u64> {
        let annotated =
            plan.chosen.iter().filter(|it| keep(it) && plan.annotated(it).next().is_some());
        annotated.map(|path| plan.file_key(path)).collect()
    };
    let places: Vec<_> = build.errors.iter().map(|error| places(shadow, &error.message)).collect();
    let function = |(path, offset): &(PathBuf, usize)| {
        Some(plan.key(path, function_at(&plan.insertions(path, &shadow.mirror), *offset)?))
    };
    let has_failed = |package: &&Package| {
        let crate_root = |error: &CompilerMessage| {
            shadow.original(Path::new(""), error.target.src_path.as_str())
        };
        build.errors.iter().filter_map(crate_root).any(|root| {
            plan.sources.get(&root).is_some_and(|source| source.packages.contains(&package.id))
        })
    };
    let failed: Vec<_> = shadow.workspace.metadata.packages.iter().filter(has_failed).collect();
    let rungs: [&dyn Fn() -> BTreeSet<u64>; 4] = [
        &|| places.iter().filter_map(|places| places.iter().find_map(function)).collect(),
        &|| files(&|path| places.iter().flatten().any(|place| place.0 == path)),
        &|| files(&|path| failed.iter().any(|it| plan.sources[path].packages.contains(&it.id))),
        // Without an error from the compiler or a build script, nothing was built that we changed.
        &|| {
            files(&|_| {
                !build.errors.is_empty() || build.remarks.contains("didn't exit successfully")
            })
        },
    ];
    rungs.iter().map(|rung| rung()).find(|keys| !keys.is_empty()).unwrap_or_default()
}

/// The user's files and the offsets in their copies that an error points at, the main ones first.
fn places(shadow: &Shadow, error: &Diagnostic) -> Vec<(PathBuf, usize)> {
    let mut spans: Vec<_> = error.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    spans.extend(error.children.iter().flat_map(|child| &child.spans));
    let with_callers =
        |span| successors(Some(span), |it: &&DiagnosticSpan| Some(&it.expansion.as_ref()?.span));
    let root = shadow.mirror.copy_of(&shadow.workspace.root);
    let places = spans.into_iter().flat_map(with_callers).filter_map(|span| {
        Some((shadow.original(&root, &span.file_name)?, span.byte_start as usize))
    });
    places.filter(|(path, _)| shadow.plan.chosen.contains(path)).collect()
}

impl Build {
    fn print_errors(&self, shadow: &Shadow) {
        let (mut origins, mut out) = (CompilerOrigins::new(&shadow.workspace), anstream::stderr());
        // A library fails twice: as itself, and with its tests.
        let mut seen = BTreeSet::new();
        let rendered = self.errors.iter().filter_map(|error| error.message.rendered.as_ref());
        for line in rendered
            .filter(|text| seen.insert(*text))
            .chain([&self.remarks])
            .flat_map(|it| it.lines())
        {
            let origin = origins.before(&anstream::adapter::strip_str(line).to_string());
            let _ = writeln!(out, "{}{line}", origin.unwrap_or_default());
        }
    }
}
