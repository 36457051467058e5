//! One result.

use std::borrow::Cow;

use super::json::Json;
use super::places::Places;
use super::{FINGERPRINT_KEY, Site, flows, message};
use crate::diagnostic::{Diagnostic, Level};
use crate::frame::Frame;
use crate::location::Location;
use crate::terminal::details::{self, Lines};
use crate::terminal::text;

/// GitHub keeps 100 locations of a result.
const MAX_RELATED: usize = 99;
/// A list among a result's properties is cut after this many entries.
const MAX_LISTED: usize = 100;

/// Writes results, with what they share.
pub(super) struct Results<'a> {
    pub places: Places<'a>,
    /// The ids of the run's rules, sorted.
    pub rules: Vec<&'a str>,
    /// Either all results have `suppressions`, or none.
    pub any_suppressed: bool,
}

/// A related location, and what to call it.
pub(super) type Related<'a> = (Cow<'a, str>, &'a Location);

impl<'a> Results<'a> {
    #[inline]
    pub fn full(&mut self, out: &mut Json, site: &Site<'a>) {
        let (finding, details) = (site.finding, details_of(site.finding));
        let primary = self.primary(finding);
        let related = related(finding, primary);
        self.identity(out, site);
        message::write(out, site, &details, &related);
        out.raw(r#""locations":[{"#);
        self.places.with_source(
            out,
            primary,
            finding.source.as_ref().filter(|_| primary.file == finding.location.file),
        );
        logical(out, finding.stack.frames.iter().find(|frame| frame.location.file == primary.file));
        out.close("}],");
        if !related.is_empty() {
            out.raw(r#""relatedLocations":["#);
            for (id, (label, location)) in (1..).zip(&related) {
                self.places.physical(out.number(r#"{"id":"#, id), location);
                out.message(r#""message":"#, label).close("},");
            }
            out.close("],");
        }
        flows::write(out, &mut self.places, finding);
        properties(out, site, &details);
        out.close("},");
    }

    /// The result without stacks, flows, source and related locations.
    #[inline]
    pub fn brief(&mut self, out: &mut Json, site: &Site<'a>) {
        self.identity(out, site);
        message::write(out, site, &details_of(site.finding), &[]);
        let primary = self.primary(site.finding);
        self.places.physical(out.raw(r#""locations":[{"#), primary);
        out.close("}]},");
    }

    #[inline]
    fn identity(&self, out: &mut Json, site: &Site<'_>) {
        let finding = site.finding;
        out.string(r#"{"ruleId":"#, &finding.rule.id);
        out.number(r#""ruleIndex":"#, self.rules.partition_point(|id| **id < *finding.rule.id));
        out.raw(match finding.level {
            Level::Error => r#""level":"error","#,
            Level::Warning => r#""level":"warning","#,
            Level::Note => r#""level":"note","#,
            Level::None => r#""kind":"informational","level":"none","#,
        });
        out.raw(r#""partialFingerprints":{""#).raw(FINGERPRINT_KEY).raw(r#"":""#);
        let digit =
            |at: u32| char::from(b"0123456789abcdef"[(site.fingerprint >> (at * 4)) as usize & 15]);
        out.text.extend((0..16).rev().map(digit));
        out.number(r#""},"occurrenceCount":"#, site.count);
        if let Some(new) = site.new {
            out.string(r#""baselineState":"#, if new { "new" } else { "unchanged" });
        }
        if self.any_suppressed {
            out.raw(r#""suppressions":["#);
            if let Some(reason) = &finding.suppression {
                out.string(r#"{"kind":"inSource","justification":"#, &text::line(reason))
                    .close("}");
            }
            out.raw("],");
        }
    }

    /// Alerts show only in the repository, so a failure in a dependency goes to the nearest caller.
    #[inline]
    fn primary(&mut self, finding: &'a Diagnostic) -> &'a Location {
        let callers = finding.stack.frames.iter().map(|frame| &frame.location);
        let mut places = [&finding.location].into_iter().chain(callers);
        places.find(|place| self.places.is_in_repository(place)).unwrap_or(&finding.location)
    }
}

/// Writes the member `logicalLocations`.
#[inline]
pub(super) fn logical(out: &mut Json, frame: Option<&Frame>) {
    if let Some(frame) = frame.filter(|frame| !frame.path.is_empty()) {
        let colon = frame.function.bytes().rposition(|byte| byte == b':');
        let name = &frame.function[colon.map_or(0, |at| at + 1)..];
        out.raw(r#""logicalLocations":[{"name":""#).data(name);
        out.raw(r#"","fullyQualifiedName":""#).data(&frame.path).raw(r#"","kind":"function"}],"#);
    }
}

/// The lines of the terminal's report for which SARIF has no structure.
pub(super) struct Details<'a> {
    pub reasons: Lines<'a>,
    pub remarks: Lines<'a>,
}

fn details_of(finding: &Diagnostic) -> Details<'_> {
    let (mut reasons, mut remarks) = (Lines::default(), Lines::default());
    reasons.reasons(finding);
    remarks.remarks(finding);
    Details { reasons, remarks }
}

#[inline]
fn related<'a>(finding: &'a Diagnostic, primary: &Location) -> Vec<Related<'a>> {
    let mut related: Vec<Related<'a>> = Vec::new();
    if !std::ptr::eq(primary, &finding.location) {
        related.push(("where it began".into(), &finding.location));
    }
    related
        .extend(finding.related.iter().map(|step| (step.message.as_str().into(), &step.location)));
    related.extend(details::explanations(finding).filter_map(|explanation| {
        Some((format!("`{}` is false", explanation.clause).into(), explanation.location.as_ref()?))
    }));
    let frames = finding.stack.frames.iter().map(|frame| &frame.location);
    for generated in [&finding.location].into_iter().chain(frames).flat_map(|at| &at.generated) {
        if related.len() < MAX_RELATED && !related.iter().any(|(_, known)| *known == &**generated) {
            related.push(("the generated code".into(), generated));
        }
    }
    related.retain(|(_, location)| !location.file.is_empty());
    related.truncate(MAX_RELATED);
    related
}

/// What a message has no room for, for programs to read.
#[inline]
fn properties(out: &mut Json, site: &Site<'_>, details: &Details<'_>) {
    let finding = site.finding;
    out.raw(r#""properties":{"#).string(r#""message":"#, &text::cut(&finding.message, 16 << 10));
    for (key, names) in [(r#""dependsOn":"#, &*finding.depends_on), (r#""tests":"#, &site.tests)] {
        out.strings(key, names.iter().take(MAX_LISTED));
    }
    if let Some(thread) = &finding.thread {
        out.string(r#""thread":"#, thread);
    }
    let lines = details.reasons.0.iter().chain(&details.remarks.0);
    out.strings(
        r#""details":"#,
        lines.map(|line| match line.place {
            Some(place) => format!("{} ({}:{})", line.text, file_name(place), place.line).into(),
            None => Cow::Borrowed(line.text.as_str()),
        }),
    );
    out.close("},");
}

/// Folders are left out, as they may differ between machines.
fn file_name(location: &Location) -> &str {
    location.file.rsplit(['/', '\\']).next().unwrap_or_default()
}
