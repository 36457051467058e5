//! The text of a result. Most consumers show nothing else, so it holds as much as fits.

use super::Site;
use super::json::Json;
use super::result::{Details, Related};
use crate::diagnostic::Diagnostic;
use crate::frame::{Frame, Link};
use crate::terminal::text;
use crate::value::Value;

/// GitLab drops a result whose message has more than 1,024 characters.
pub(super) const MAX_BYTES: usize = 1_020;
/// The finding's own message leaves this much room for the values.
const VALUES_BYTES: usize = 250;
/// The count, the tests and the links stay, whatever else is cut. They take at most this much.
const TAIL_BYTES: usize = 400;

/// Writes the member `message`.
#[inline]
pub(super) fn write(
    out: &mut Json,
    site: &Site<'_>,
    details: &Details<'_>,
    related: &[Related<'_>],
) {
    let (finding, mut tail) = (site.finding, Json::default());
    occurrences(&mut tail, site);
    links(&mut tail, related);

    let start = out.raw(r#""message":{"text":""#).len();
    let end = start + MAX_BYTES - tail.len();
    headline(out, finding);
    let own_end = if finding.stack.frames.is_empty() { end } else { end - VALUES_BYTES };
    let mut first = out.len() == start;
    for line in finding.message.lines() {
        if !std::mem::take(&mut first) {
            out.raw(r"\n");
        }
        if !out.words_within(line, own_end.saturating_sub(out.len() + 2)) {
            break;
        }
    }
    if out.len() == start {
        out.raw("A finding.");
    }

    let line = |out: &mut Json, words: &str| {
        out.len() + 8 < end && {
            let room = end - out.len() - 2;
            out.raw(r"\n").words_within(words, room)
        }
    };
    let innermost = |out: &mut Json, frame: &Frame| {
        let before = out.len();
        call(out.raw(r"\n"), frame);
        out.len() <= end || {
            out.text.truncate(before);
            line(out, &format!("{} {frame}", frame.link.phrase()))
        }
    };
    let _all_fit = details.reasons.0.iter().all(|reason| line(out, &reason.text))
        && finding.stack.frames.first().is_none_or(|frame| innermost(out, frame))
        && details.remarks.0.iter().all(|remark| line(out, &remark.text));
    out.raw(&tail.text).raw(r#""},"#);
}

/// Continues a message with a call and its arguments: `in parse::quantity(field: "1O")`.
#[inline]
pub(super) fn call(out: &mut Json, frame: &Frame) {
    out.raw(frame.link.phrase()).raw(" ").words(&frame.function).words("(");
    for (index, argument) in frame.arguments.iter().enumerate() {
        if index > 0 {
            out.raw(", ");
        }
        out.words(&argument.name).raw(": ");
        match &argument.value {
            Value::Shown(shown) => out.words(&text::cut(shown, 1_000)),
            other => out.words(&other.to_string()),
        };
    }
    out.raw(")");
}

/// A first sentence without run-time values. An author's own finding has only its own words.
#[inline]
fn headline(out: &mut Json, finding: &Diagnostic) {
    let first = finding.stack.frames.first().filter(|frame| frame.link == Link::Failed);
    let opening = match &*finding.rule.id {
        "error-returned" => "Error in `",
        "error-swallowed" => "Discarded error of `",
        "panic" => "Panic in `",
        "guard-violated" => "Guard violated in `",
        "crash" => "Crash in `",
        "guard-unreached" => "Unreached guard in `",
        _ if first.is_none() && !finding.message.is_empty() => return,
        _ => "",
    };
    match first {
        Some(frame) if !opening.is_empty() => {
            out.raw(opening).words_within(&frame.function, 200);
            out.raw("`.");
        }
        _ => _ = out.words_within(&finding.rule.summary, 200),
    }
}

#[inline]
fn occurrences(out: &mut Json, site: &Site<'_>) {
    if site.count > 1 {
        out.raw(r"\nHappened ").digits(site.count);
        out.raw(" times.");
    }
    for (index, test) in site.tests.iter().enumerate() {
        if out.len() > TAIL_BYTES / 3 {
            out.raw(" and ").digits(site.tests.len() - index);
            out.raw(" more");
            break;
        }
        out.raw(if index == 0 { r"\nTests: `" } else { ", `" }).words_within(test, 120);
        out.raw("`");
    }
}

/// Consumers show only the related locations that the message links to.
#[inline]
fn links(out: &mut Json, related: &[Related<'_>]) {
    for (id, (label, _)) in (1_u32..).zip(related) {
        let before = out.len();
        let label = if label.is_empty() { "here" } else { label };
        let label = text::escape(&text::cut(label, 60)).replace(['[', ']', '\\'], " ");
        out.raw(if id == 1 { r"\nSee [" } else { ", [" }).words(&label).raw("](").digits(id);
        if out.raw(")").len() > TAIL_BYTES {
            out.text.truncate(before);
            break;
        }
    }
}
