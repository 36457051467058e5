//! The report as one page that opens offline.
//!
//! All markup comes from auto-escaping templates. Each finding stands in a `<noscript>`, which a
//! browser that runs scripts reads as plain text: only the open finding ever becomes elements.

mod finding;
mod graph;
mod layout;
mod slice;
mod source;
mod syntax;
mod text;

use std::collections::{BTreeMap, HashMap};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use diagnose::Level;
use diagnose::record::Coverage;
use sha2::{Digest, Sha256};

use crate::output::counted;
use crate::report::{Finding, Run};
use finding::Article;

/// The page takes no more findings once it is this large.
const MAX_BYTES: usize = 64 << 20;
const MAX_GUARDS: usize = 20_000;

/// The whole page. The same run gives the same bytes.
pub fn page(run: &Run) -> String {
    let (mut articles, mut shown) = (String::new(), 0);
    for finding in &run.findings {
        if articles.len() > MAX_BYTES {
            break;
        }
        articles += &text::visible(&Article::new(finding).to_string());
        shown += 1;
    }
    let findings = &run.findings[..shown];
    let mut guards = guard_rows(&run.guards, findings);
    let mut warnings = Vec::new();
    for (count, noun) in [
        (run.findings.len() - shown, "less severe finding"),
        (guards.len().saturating_sub(MAX_GUARDS), "guard"),
    ] {
        warnings.extend((count > 0).then(|| format!("no room here for {}", counted(count, noun))));
    }
    warnings.extend(run.warnings.iter().cloned());
    guards.truncate(MAX_GUARDS);

    // A browser hashes these after it has normalised their line ends.
    let style = include_str!("templates/page.css").replace('\r', "");
    let script = include_str!("templates/page.js").replace('\r', "");
    let page = Page { run, findings, guards, warnings, articles, style, script };
    text::visible(&page.to_string())
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    run: &'a Run,
    findings: &'a [Finding],
    guards: Vec<GuardRow<'a>>,
    warnings: Vec<String>,
    articles: String,
    style: String,
    script: String,
}

impl Page<'_> {
    /// Allows the page's own style and script, and nothing else.
    fn policy(&self) -> String {
        let [style, script] =
            [&self.style, &self.script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        format!(
            "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
             img-src data:; base-uri 'none'; form-action 'none'"
        )
    }

    fn groups(&self) -> Vec<(&'static str, usize)> {
        let count = |name| self.findings.iter().filter(|it| group(it) == name).count();
        let groups = ["error", "warning", "note", "remark", "suppressed"];
        groups.map(|name| (name, count(name))).into_iter().filter(|it| it.1 > 0).collect()
    }

    fn rules(&self) -> BTreeMap<&str, usize> {
        let mut rules = BTreeMap::new();
        for finding in self.findings {
            *rules.entry(&*finding.diagnostic.rule.id).or_default() += 1;
        }
        rules
    }

    /// How many findings are new, if there is a baseline.
    fn new_findings(&self) -> Option<usize> {
        self.findings.first()?.new?;
        Some(self.findings.iter().filter(|finding| finding.new == Some(true)).count())
    }

    /// Each outcome that occurs, with the number of guards before it and in it.
    fn outcomes(&self) -> Vec<(Outcome, usize, usize)> {
        let all = || self.run.guards.iter().map(Outcome::of);
        let outcomes = [Outcome::Failed, Outcome::NeverRan, Outcome::Held].map(|outcome| {
            let before = all().filter(|it| *it < outcome).count();
            (outcome, before, all().filter(|it| *it == outcome).count())
        });
        outcomes.into_iter().filter(|(.., count)| *count > 0).collect()
    }

    fn guards_that_ran(&self) -> usize {
        self.run.guards.iter().filter(|guard| guard.evaluated).count()
    }
}

/// The filter that a finding falls under.
fn group(Finding { diagnostic, .. }: &Finding) -> &'static str {
    match diagnostic.level {
        _ if diagnostic.suppression.is_some() => "suppressed",
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
        Level::None => "remark",
    }
}

struct GuardRow<'a> {
    guard: &'a Coverage,
    outcome: Outcome,
    /// The fingerprint of its finding.
    finding: Option<u64>,
}

/// Failed guards first, then those that never ran.
fn guard_rows<'a>(guards: &'a [Coverage], findings: &[Finding]) -> Vec<GuardRow<'a>> {
    let mut violations = HashMap::new();
    for Finding { diagnostic, .. } in findings.iter().rev() {
        if let Some(explanation) = &diagnostic.explanation {
            for place in explanation.location.iter().chain([&diagnostic.location]) {
                violations.insert(place.to_string(), diagnostic.fingerprint());
            }
        }
    }
    let mut rows = Vec::from_iter(guards.iter().map(|guard| GuardRow {
        guard,
        outcome: Outcome::of(guard),
        finding: violations.get(&guard.location.to_string()).copied().filter(|_| guard.failed),
    }));
    rows.sort_by_key(|row| row.outcome);
    rows
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Failed,
    NeverRan,
    Held,
}

impl Outcome {
    fn of(guard: &Coverage) -> Self {
        match (guard.failed, guard.evaluated) {
            (true, _) => Self::Failed,
            (false, true) => Self::Held,
            (false, false) => Self::NeverRan,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::NeverRan => "never ran",
            Self::Held => "held",
        }
    }
}
