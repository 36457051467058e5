//! The findings of an earlier run, read from its SARIF.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use diagnose::Level;
use diagnose::sarif::FINGERPRINT_KEY;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Finding;

/// A larger file is refused.
const MAX_BYTES: u64 = 1 << 30;

/// The level of each known finding, by fingerprint.
pub struct Baseline(HashMap<u64, Level>);

impl Baseline {
    /// Reads a log that the tool or the library wrote, however it was saved since.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            ensure!(fs::metadata(path)?.len() <= MAX_BYTES, "it is larger than 1 GiB");
            let bytes = fs::read(path)?;
            let log = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0);
            Self::of(log.context("it is not a SARIF log")?)
        };
        read().with_context(|| format!("cannot use the baseline {}", path.display()))
    }

    /// A finding is new if the baseline lacks it, or has it at a lower level.
    pub fn mark(&self, findings: &mut [Finding]) {
        for Finding { diagnostic, new } in findings {
            let known = self.0.get(&diagnostic.fingerprint());
            *new = Some(known.is_none_or(|level| *level < diagnostic.level));
        }
    }

    fn of(log: Log) -> Result<Self> {
        let mut levels = HashMap::new();
        let mut results = 0;
        for run in &log.runs {
            results += run.results.len();
            let listed = run.results.iter().filter_map(|result| {
                let open = result.suppressions.is_empty() && result.baseline_state != "absent";
                Some((
                    result.partial_fingerprints.get(FINGERPRINT_KEY)?,
                    open.then_some(&result.level),
                ))
            });
            let omitted = run.properties.omitted_results.iter();
            let omitted =
                omitted.flat_map(|(level, all)| all.iter().map(move |it| (it, Some(level))));
            for (fingerprint, level) in listed.chain(omitted) {
                let id = u64::from_str_radix(fingerprint, 16);
                let id = id.with_context(|| format!("`{fingerprint}` is not a fingerprint"))?;
                let level = match level.map(String::as_str) {
                    Some("error") => Level::Error,
                    Some("note") => Level::Note,
                    None | Some("none") => Level::None,
                    Some(_) => Level::Warning,
                };
                levels.entry(id).and_modify(|known| *known = level.max(*known)).or_insert(level);
            }
        }
        ensure!(results == 0 || !levels.is_empty(), "none of its results is from diagnose");
        Ok(Self(levels))
    }
}

#[derive(Deserialize)]
struct Log {
    runs: Vec<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Run {
    results: Vec<Entry>,
    properties: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Properties {
    omitted_results: HashMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    level: String,
    baseline_state: String,
    suppressions: Vec<IgnoredAny>,
    partial_fingerprints: HashMap<String, String>,
}
