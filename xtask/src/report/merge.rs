//! Merges record files into one finding for each rule and site.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use diagnose::record::{Body, Coverage, Error, Flight, Reader, Record};
use diagnose::{Diagnostic, Rule};
use walkdir::WalkDir;

use super::site::{Site, Whole};
use super::{Checkout, Finding, Run};
use crate::output::counted;
use crate::runner::outcome::{self, Outcome};

/// Reads every file in or below `sources`. Memory follows the distinct findings, not the records.
pub fn merge(sources: &[PathBuf], checkout: &Checkout, unreached: bool) -> Result<Run> {
    let mut merge = Merge::default();
    let files = files(sources)?;
    files.iter().for_each(|file| merge.file(file));
    if files.is_empty() {
        let cause = "only a program that uses diagnose, with its feature `output`, writes them";
        merge.run.warnings.push(format!("found no records: {cause}"));
    }
    merge.run.incomplete |= merge.foreign > 0 && merge.foreign == files.len();

    let Merge { sites, guards, mut run, .. } = merge;
    let lost = sites.values().filter(|site| site.is_lost()).count();
    if lost > 0 {
        run.warnings
            .push(format!("the records count {} that they do not hold", counted(lost, "finding")));
    }
    let mut diagnostics: Vec<_> = sites.into_values().filter_map(Site::finish).collect();
    let mut guards: Vec<_> = guards.into_values().collect();
    guards.retain(|guard| guard.failed || !is_downloaded(&guard.location.file));
    guards.sort_by_cached_key(|it| {
        (it.location.file.clone(), it.location.line, it.location.column, it.id)
    });
    if unreached {
        diagnostics.extend(guards.iter().filter(|guard| !guard.evaluated).map(unreached_finding));
    }
    run.findings =
        diagnostics.into_iter().map(|diagnostic| Finding { diagnostic, new: None }).collect();
    run.guards = guards;
    checkout.place(&mut run);
    run.sort();
    Ok(run)
}

/// Each file once, in an order that does not depend on the order of `sources`.
pub fn files(sources: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for source in sources {
        let context = || format!("cannot read records from {}", source.display());
        let walk = WalkDir::new(source.canonicalize().with_context(context)?).follow_links(true);
        let is_cache = |path: &Path| path.join("CACHEDIR.TAG").exists();
        let walk = walk
            .into_iter()
            .filter_entry(|it| it.depth() == 0 || !it.file_type().is_dir() || !is_cache(it.path()));
        for entry in walk {
            let entry = entry.with_context(context)?;
            let is_outcome = entry.path().extension().is_some_and(|it| it == outcome::EXTENSION);
            if entry.file_type().is_file() && !is_outcome {
                files.insert(entry.into_path());
            }
        }
    }
    Ok(files)
}

#[derive(Default)]
struct Merge {
    sites: HashMap<u64, Site>,
    guards: HashMap<u64, Coverage>,
    /// Most processes say the same of most guards, which then needs no parsing.
    guard_records: HashSet<Box<[u8]>>,
    /// The number of the file that is being read.
    file: usize,
    foreign: usize,
    run: Run,
}

impl Merge {
    fn file(&mut self, path: &Path) {
        self.file += 1;
        let opened = match Reader::open(path) {
            Err(Error::Foreign) => Flight::open(path).map(|flight| self.flight(path, &flight)),
            reader => reader.map(|reader| self.records(path, reader)),
        };
        if let Err(error) = opened {
            self.foreign += usize::from(matches!(error, Error::Foreign));
            self.run.incomplete |=
                matches!(error, Error::Newer(_) | Error::Io(_) | Error::Flight(_));
            self.warn(path, error);
        }
    }

    fn outcome(&mut self, path: &Path) -> Outcome {
        Outcome::of(path).unwrap_or_else(|error| {
            let path = path.with_extension(outcome::EXTENSION);
            self.warn(&path, format_args!("test outcomes are unknown: {error}"));
            Outcome::default()
        })
    }

    fn flight(&mut self, path: &Path, flight: &Flight) {
        flight.damage().into_iter().for_each(|damage| self.warn(path, damage));
        let outcome = self.outcome(path);
        for finding in flight.findings() {
            let site = self.sites.entry(finding.fingerprint()).or_default();
            // It needs no parsing, so this cannot fail.
            let _ = site.add(&(&finding).into(), Some(Whole::Made(&finding)), &outcome, self.file);
        }
    }

    fn records(&mut self, path: &Path, mut reader: Reader) {
        let outcome = self.outcome(path);
        let (mut first_error, mut errors) = (None, 0);
        while let Some(record) = reader.read().transpose() {
            if let Err(error) = record.and_then(|record| self.record(record, &outcome)) {
                if let Error::Io(_) = error {
                    self.run.incomplete = true;
                    return self.warn(path, error);
                }
                first_error.get_or_insert(error);
                errors += 1;
            }
        }
        if let Some(error) = first_error {
            let skipped = counted(errors, "line");
            self.warn(path, format_args!("{error}; skipped {skipped} and read the rest"));
        }
    }

    fn record(&mut self, record: Record<'_>, outcome: &Outcome) -> Result<(), Error> {
        let (occurrence, body) = match record {
            Record::Finding(occurrence, body) => (occurrence, Some(body)),
            Record::Repeats(occurrence) => (occurrence, None),
            Record::Candidate(it, body, _)
                if outcome.is_fatal(it.fingerprint, it.thread.as_deref()) =>
            {
                (it, Some(body))
            }
            Record::Guard(body) => return self.guard(&body),
            _ => return Ok(()),
        };
        let site = self.sites.entry(occurrence.fingerprint).or_default();
        site.add(&occurrence, body.as_ref().map(Whole::Stored), outcome, self.file)
    }

    fn guard(&mut self, body: &Body<'_, Coverage>) -> Result<(), Error> {
        if !self.guard_records.contains(body.bytes()) {
            let guard = body.parse()?;
            let (evaluated, failed) = (guard.evaluated || guard.failed, guard.failed);
            let known = self.guards.entry(guard.id).or_insert(guard);
            (known.evaluated, known.failed) = (known.evaluated | evaluated, known.failed | failed);
            self.guard_records.insert(body.bytes().into());
        }
        Ok(())
    }

    /// Names the file without its folders, which would put this machine's paths in the report.
    fn warn(&mut self, path: &Path, text: impl Display) {
        let name = path.file_name().unwrap_or_default();
        self.run.warnings.push(format!("{}: {text}", name.display()));
    }
}

/// Whether cargo fetched it, on whichever machine. Nobody tests the guards of such a dependency.
fn is_downloaded(file: &str) -> bool {
    let file = file.replace('\\', "/");
    let is_absolute = file.starts_with('/') || file.contains(":/");
    is_absolute && ["/registry/src/", "/git/checkouts/"].iter().any(|cache| file.contains(cache))
}

fn unreached_finding(Coverage { id, text, kind, function, location, .. }: &Coverage) -> Diagnostic {
    let message = format!("`{kind}({text})` of `{function}` never ran");
    let mut finding = Diagnostic::new(Rule::GUARD_UNREACHED, message, location.clone());
    finding.anchor = format!("{id:016x}");
    finding
}
