//! The log around the results: the tool, its rules, and remarks about the run.

use super::json::Json;
use super::places::{BASES, Places, percent_encode};
use super::result::Results;
use super::{Log, Site, limits};
use crate::diagnostic::Rule;
use crate::order;
use crate::terminal::text::{cut, unwrapped};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const TYPICAL_RESULT_BYTES: usize = 5_000;
/// GitHub and GitLab keep no more tags of a rule.
const MAX_TAGS: usize = 10;
/// Of more warnings than this, only the number is given.
const MAX_WARNINGS: usize = 100;

/// The compact log, and what it says about the results that it cut.
#[inline]
pub(super) fn write(log: &Log, mut sites: Vec<Site<'_>>) -> (String, Vec<String>) {
    let mut cuts = Vec::new();
    let active = sites.partition_point(|site| site.finding.suppression.is_none());
    if log.omit_suppressed && active < sites.len() {
        cuts.push(format!("Suppressed results left out of SARIF: {}.", sites.len() - active));
        sites.truncate(active);
    }
    let mut rules: Vec<_> = sites.iter().map(|site| &site.finding.rule).collect();
    order::sort_by_key(&mut rules, |rule| &rule.id);
    rules.dedup_by_key(|rule| &rule.id);

    let mut out =
        Json { text: String::with_capacity((sites.len().min(2_000) + 1) * TYPICAL_RESULT_BYTES) };
    out.string(r#"{"$schema":"#, SCHEMA).raw(r#""version":"2.1.0","runs":[{"tool":{"driver":{"#);
    driver(&mut out, log);
    out.raw(r#""rules":["#);
    rules.iter().for_each(|each| rule(&mut out, each));
    out.close("]}},").raw(BASES).raw(r#""columnKind":"unicodeCodePoints","results":["#);

    let mut results = Results {
        places: Places::new(&log.base),
        rules: rules.iter().map(|rule| &*rule.id).collect(),
        any_suppressed: active < sites.len(),
    };
    let mut kept = sites.len();
    if log.limited {
        kept = limits::fit(&mut out, &mut results, &sites, &mut cuts);
    } else {
        sites.iter().for_each(|site| results.full(&mut out, site));
    }
    out.close("],");
    limits::list_omitted(&mut out, &sites[kept..]);
    invocation(&mut out, &cuts, &log.warnings);
    out.raw("}]}\n");
    (out.text, cuts)
}

#[inline]
fn driver(out: &mut Json, Log { name, version, home_page, .. }: &Log) {
    out.string(r#""name":"#, name).string(r#""fullName":"#, format!("{name} {version}").trim());
    if !version.is_empty() {
        out.string(r#""version":"#, version);
    }
    let numbers = version.split(['-', '+']).next().unwrap_or_default().split('.');
    if numbers.map(|number| number.parse::<u64>().is_ok()).eq([true; 3]) {
        out.string(r#""semanticVersion":"#, version);
    }
    url(out, r#""informationUri":"#, home_page.as_deref());
}

#[inline]
fn rule(out: &mut Json, rule: &Rule) {
    let first = |texts: [_; 3]| texts.into_iter().find(|text: &&str| !text.is_empty());
    let summary = first([&rule.summary, &rule.name, &rule.id]).unwrap_or("A finding.");
    let description = if rule.description.is_empty() { summary } else { &rule.description };
    let description = unwrapped(description);
    out.string(r#"{"id":"#, &rule.id);
    if !rule.name.is_empty() && !rule.name.eq_ignore_ascii_case(&rule.id) {
        out.string(r#""name":"#, &cut(&rule.name, 250));
    }
    out.message(r#""shortDescription":"#, summary).message(r#""fullDescription":"#, &description);
    let start = out.raw(r#""help":{"text":""#).len();
    let help = start..out.words(&description).len();
    // Markdown in SARIF must hold no HTML.
    if !description.contains('<') {
        out.raw(r#"","markdown":""#).repeat(help);
    }
    out.raw(r#""},"#);
    url(out, r#""helpUri":"#, rule.help_url.as_deref());
    out.string(r#""defaultConfiguration":{"level":"#, &rule.level.to_string());
    out.close(r#"},"properties":{"precision":"very-high","#);
    let tags = rule.tags.iter().enumerate().filter(|(at, tag)| !rule.tags[..*at].contains(tag));
    out.strings(r#""tags":"#, tags.map(|(_, tag)| tag).take(MAX_TAGS));
    out.close("}},");
}

/// Leaves out what is no absolute URL or too long, for which consumers refuse the whole log.
#[inline]
fn url(out: &mut Json, key: &str, url: Option<&str>) {
    let url = url.map(|url| percent_encode(url, ":/?#@!$&'()*+,;=%"));
    if let Some(url) = url.filter(|url| url.contains("://") && url.len() <= 2_048) {
        out.string(key, &url);
    }
}

#[inline]
fn invocation(out: &mut Json, cuts: &[String], warnings: &[String]) {
    let (shown, rest) = warnings.split_at(warnings.len().min(MAX_WARNINGS));
    let rest = (!rest.is_empty()).then(|| format!("And {} more warnings.", rest.len()));
    out.raw(r#""invocations":[{"executionSuccessful":true,"#);
    if !(cuts.is_empty() && shown.is_empty()) {
        out.raw(r#""toolExecutionNotifications":["#);
        for warning in cuts.iter().chain(shown).chain(&rest).filter(|text| !text.is_empty()) {
            out.raw(r#"{"level":"warning","#).message(r#""message":"#, warning).close("},");
        }
        out.close("]");
    }
    out.close("}]");
}
