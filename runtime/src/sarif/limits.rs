//! Keeps a log within what GitHub and GitLab accept.

use super::Site;
use super::json::Json;
use super::result::Results;
use crate::diagnostic::Level;

/// Both keep no more results of a run.
const MAX_RESULTS: usize = 5_000;
/// GitLab's 10 MB, less room for the warnings that follow the results.
const MAX_BYTES: usize = 9_850_000;
/// Of results that are left out, this many keep their fingerprints, of this size each.
const MAX_LISTED: usize = 100_000;
const LISTED_BYTES: usize = 19;

/// Writes as many results as fit, the first of them in full, and returns how many.
#[inline]
pub(super) fn fit<'a>(
    out: &mut Json,
    results: &mut Results<'a>,
    sites: &[Site<'a>],
    cuts: &mut Vec<String>,
) -> usize {
    let start = out.len();
    let mut all_in_full = sites.iter().map(|site| {
        results.full(out, site);
        out.len()
    });
    if sites.len() <= MAX_RESULTS && all_in_full.all(|length| length <= MAX_BYTES) {
        return sites.len();
    }
    out.text.truncate(start);

    // First make room for every result in brief, then spend what is left on details.
    let mut spare = MAX_BYTES.saturating_sub(start + sites.len().min(MAX_LISTED) * LISTED_BYTES);
    let mut briefs = Vec::new();
    for site in sites.iter().take(MAX_RESULTS) {
        let mut brief = Json::default();
        results.brief(&mut brief, site);
        let Some(left) = spare.checked_sub(brief.len()) else { break };
        spare = left;
        briefs.push(brief.text);
    }
    let mut detailed = 0;
    for (site, brief) in sites.iter().zip(&briefs) {
        let before = out.len();
        results.full(out, site);
        let Some(left) = (spare + brief.len()).checked_sub(out.len() - before) else {
            out.text.truncate(before);
            break;
        };
        (spare, detailed) = (left, detailed + 1);
    }
    briefs[detailed..].iter().for_each(|brief| _ = out.raw(brief));

    let reason = "to stay within the 5,000 results and 10 MB that GitHub and GitLab accept";
    for (count, cut) in [
        (sites.len() - briefs.len(), "are left out of SARIF"),
        (briefs.len() - detailed, "have no stacks or flows in SARIF"),
    ] {
        cuts.extend(
            (count > 0).then(|| format!("The {count} least severe results {cut}, {reason}.")),
        );
    }
    briefs.len()
}

/// Lists the fingerprints of results that were left out, so that the log still serves as a baseline.
#[inline]
pub(super) fn list_omitted(out: &mut Json, omitted: &[Site<'_>]) {
    if omitted.is_empty() {
        return;
    }
    out.raw(r#""properties":{"omittedResults":{"#);
    for level in [Level::Error, Level::Warning, Level::Note, Level::None] {
        let sites = omitted.iter().take(MAX_LISTED);
        let sites =
            sites.filter(|site| site.finding.level == level && site.finding.suppression.is_none());
        out.strings(
            &format!(r#""{level}":"#),
            sites.map(|site| format!("{:016x}", site.fingerprint)),
        );
    }
    out.close("}},");
}
