//! Findings as a SARIF 2.1.0 log.
//!
//! ```
//! use diagnose::{Diagnostic, Location, Rule, sarif::Log};
//!
//! let finding = Diagnostic::new(Rule::PANIC, "out of range", Location::new("src/lib.rs", 7));
//! let json = Log::new("importer", "1.4.0").to_string([&finding, &finding]);
//! assert!(json.contains(r#""occurrenceCount":2"#));
//! ```

mod collected;
mod flows;
mod json;
mod limits;
mod message;
mod places;
mod result;
mod run;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use crate::diagnostic::Diagnostic;
use crate::on_demand::on_demand;

/// The key in a result's `partialFingerprints` of its [`Diagnostic::fingerprint`], in hexadecimal.
pub const FINGERPRINT_KEY: &str = "diagnose/v1";

/// How to write a log. The same findings give the same bytes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Log {
    name: String,
    version: String,
    home_page: Option<String>,
    base: String,
    warnings: Vec<String>,
    baseline: Option<HashSet<u64>>,
    pretty: bool,
    limited: bool,
    omit_suppressed: bool,
}

impl Log {
    /// A compact log of one run of the tool called `name`.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), version: version.into(), ..Self::default() }
    }

    /// Links to the tool's documentation.
    pub fn home_page(self, url: impl Into<String>) -> Self {
        Self { home_page: Some(url.into()), ..self }
    }

    /// Names the folder below the repository's root in which relative paths start.
    pub fn base(self, folder: impl Into<String>) -> Self {
        Self { base: folder.into(), ..self }
    }

    /// Adds remarks about the run itself, such as input that was damaged.
    pub fn warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Marks the findings with these fingerprints as unchanged, and all others as new.
    pub fn baseline(self, fingerprints: impl IntoIterator<Item = u64>) -> Self {
        Self { baseline: Some(fingerprints.into_iter().collect()), ..self }
    }

    /// Indents the JSON.
    pub fn pretty(self, pretty: bool) -> Self {
        Self { pretty, ..self }
    }

    /// Keeps a compact log within 5,000 results and 10 MB, which GitHub and GitLab accept. The
    /// least severe results lose their details first, and the log says what was cut.
    pub fn upload_limits(self, limited: bool) -> Self {
        Self { limited, ..self }
    }

    /// Leaves out suppressed findings, for which GitHub would open alerts.
    pub fn omit_suppressed(self, omit_suppressed: bool) -> Self {
        Self { omit_suppressed, ..self }
    }

    /// The log, with one counted result for each rule and site, most severe first.
    pub fn to_string<'a>(&self, findings: impl IntoIterator<Item = &'a Diagnostic>) -> String {
        self.render(&mut findings.into_iter()).0
    }

    /// Writes the log, and returns what it says about the results that it cut.
    pub fn write<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
        mut out: impl Write,
    ) -> io::Result<Vec<String>> {
        let (json, cuts) = self.render(&mut findings.into_iter());
        out.write_all(json.as_bytes())?;
        out.flush().map(|()| cuts)
    }

    /// Like [`write`](Self::write), but compressed. It needs the feature `gzip`.
    #[cfg(feature = "gzip")]
    pub fn write_gzip<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
        out: impl Write,
    ) -> io::Result<Vec<String>> {
        let mut gzip = flate2::write::GzEncoder::new(out, flate2::Compression::default());
        let cuts = self.write(findings, &mut gzip)?;
        gzip.finish()?.flush().map(|()| cuts)
    }

    #[inline]
    fn render(&self, findings: Findings<'_, '_>) -> (String, Vec<String>) {
        on_demand(|| {
            let (json, cuts) = run::write(self, self.sites(findings));
            (if self.pretty { json::indent(&json) } else { json }, cuts)
        })
    }

    #[inline]
    fn sites<'a>(&self, findings: Findings<'_, 'a>) -> Vec<Site<'a>> {
        let mut sites = HashMap::<u64, Site<'a>>::with_capacity(findings.size_hint().0.min(1_024));
        for finding in findings {
            let fingerprint = finding.fingerprint();
            let new = self.baseline.as_ref().map(|known| !known.contains(&fingerprint));
            let (count, tests) = (finding.count.max(1), Cow::Borrowed(&*finding.tests));
            let first = Site { finding, fingerprint, count, tests, new };
            sites.entry(fingerprint).and_modify(|site| site.add(finding)).or_insert(first);
        }
        let mut sites: Vec<_> = sites.into_values().collect();
        crate::order::sort_by_key(&mut sites, |&Site { finding, fingerprint, new, .. }| {
            let place = (&finding.location.file, finding.location.line, finding.location.column);
            (severity(finding), Reverse(new), place, fingerprint)
        });
        sites
    }
}

type Findings<'i, 'a> = &'i mut dyn Iterator<Item = &'a Diagnostic>;

/// All occurrences of one rule at one place.
struct Site<'a> {
    /// The occurrence that is shown: the first of the most severe.
    finding: &'a Diagnostic,
    fingerprint: u64,
    count: u64,
    tests: Cow<'a, [String]>,
    new: Option<bool>,
}

impl<'a> Site<'a> {
    fn add(&mut self, other: &'a Diagnostic) {
        self.count = self.count.saturating_add(other.count.max(1));
        for test in &other.tests {
            if !self.tests.contains(test) {
                self.tests.to_mut().push(test.clone());
            }
        }
        if severity(other) < severity(self.finding) {
            self.finding = other;
        }
    }
}

/// Sorts the most severe first.
fn severity(finding: &Diagnostic) -> impl Ord + use<> {
    (finding.suppression.is_some(), Reverse(finding.level))
}
