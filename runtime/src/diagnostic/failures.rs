//! Makes a diagnostic of each failure that the layers below hand up.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread;

use super::{Diagnostic, Level, Note, Rule, Step, repeats, sink, slice, steps, submit};
use crate::failure::{self, Finding, Kind, Receiver, Source};
use crate::frame::Link;
use crate::location::Sources;
use crate::site::Function;
use crate::table::{Action, GuardKind, Point, content_hash};
use crate::value::redact::Redaction;
use crate::value::{Capture, user};

/// Receives an error that may have failed a test, with the start of its `Debug` text.
pub(crate) static CANDIDATES: OnceLock<fn(&Diagnostic, &str)> = OnceLock::new();

/// Set last, so that no thread goes on while another is still setting the panic hook.
static IS_LISTENING: AtomicBool = AtomicBool::new(false);

/// Opts the process in: from now on, failures are logged and panics are followed.
pub(crate) fn enable() {
    if !IS_LISTENING.load(Acquire) {
        let asked = Capture::from_environment().ok().flatten();
        Capture::current().or(asked).unwrap_or_default().make_current();
        listen();
    }
}

/// Also sets the panic hook again, if the program has replaced it.
pub(crate) fn listen() {
    super::untold::watch_exit();
    #[cfg(unix)]
    failure::fork::watch(repeats::begin_child);
    let runs_user_code = || sink::any() && !super::collecting();
    let (admits, before_abort) = (repeats::admits, super::untold::flush_at_end);
    let is_muted = repeats::is_muted;
    failure::listen(Receiver { admits, is_muted, receive, runs_user_code, before_abort });
    IS_LISTENING.store(true, Release);
}

fn receive(finding: Finding) {
    let _errno = crate::errno::keep();
    let (kind, key) = (finding.kind.clone(), finding.source.key(&finding.kind));
    let Some(mut diagnostic) = user::shielded(|| describe(finding)) else { return };
    user::contained(|| match (kind, CANDIDATES.get()) {
        (Kind::Candidate(lead), Some(record)) => {
            submit::prepare(&mut diagnostic, None);
            record(&diagnostic, &Redaction::current().apply(&lead));
        }
        _ => {
            repeats::remember(key, &mut diagnostic);
            submit(diagnostic);
        }
    });
}

fn describe(finding: Finding) -> Diagnostic {
    let rule = match finding.kind {
        Kind::ErrorReturned | Kind::Candidate(_) => Rule::ERROR_RETURNED,
        Kind::Panic => Rule::PANIC,
        Kind::Swallowed => Rule::ERROR_SWALLOWED,
        Kind::Guard => Rule::GUARD_VIOLATED,
    };
    let mut diagnostic = Diagnostic::new(rule, finding.message, finding.location);
    let mut sources = Sources::nearby();
    diagnostic.anchor = anchor(&finding.source, &mut sources);
    let mut involved = Vec::new();
    let within = match finding.source {
        Source::Point(function, ..) => Some(function),
        Source::Guard(site) if site.table().kind == GuardKind::Check => site.function(),
        _ => None,
    };
    if let Some(function) = within {
        involved.push(function);
        slice::attach(&mut diagnostic, function);
        let mut whole = function.extent();
        sources.complete(&mut whole);
        diagnostic.source = whole.snippet;
    }
    if let Source::Guard(site) = finding.source {
        involved.extend(site.function());
        if site.table().action == Action::Warn {
            diagnostic.level = Level::Warning;
        }
    }
    diagnostic.explanation = finding.explanation;
    let passed = finding.calls.iter().filter(|call| call.frame.link == Link::Failed);
    involved.extend(passed.map(|call| call.function));
    file(&mut diagnostic, &involved);
    if finding.kind == Kind::Swallowed {
        // It is about the caller, whatever the error itself would be filed under.
        (diagnostic.rule, diagnostic.level) = (Rule::ERROR_SWALLOWED, Rule::ERROR_SWALLOWED.level);
    }
    diagnostic.causes = finding.causes;
    for call in finding.calls {
        if !call.notes.is_empty() {
            let text = format!("in `{}`:", call.frame.function);
            diagnostic.notes.push(Note { text, children: call.notes });
        }
        diagnostic.stack.frames.push(call.frame);
    }
    diagnostic.also_failed = finding.also_failed;
    for (message, location) in finding.related {
        diagnostic.related.push(Step { message: message.into(), location });
    }
    for text in finding.notes {
        diagnostic.notes.push(Note::new(text));
    }
    steps::attach(&mut diagnostic, finding.steps);
    super::spawner::attach(&mut diagnostic, &finding.setting.spawners);
    diagnostic.thread = thread::current().name().map(str::to_owned);
    diagnostic.for_each_location(|location| sources.complete(location));
    diagnostic
}

/// Applies the `rule`, `level` and `suppress` of the functions nearest to where it began.
fn file(diagnostic: &mut Diagnostic, functions: &[&'static Function]) {
    for function in functions.iter().rev() {
        if let Some(rule) = function.rule().and_then(|rule| rule.downcast_ref::<Rule>()) {
            (diagnostic.rule, diagnostic.level) = (rule.clone(), rule.level);
        }
        let table = function.table();
        let levels = [Level::None, Level::Note, Level::Warning, Level::Error];
        let level = levels.into_iter().find(|level| Some(level.to_string()) == table.level);
        diagnostic.level = level.unwrap_or(diagnostic.level);
        diagnostic.suppression = table.suppression.clone().or(diagnostic.suppression.take());
    }
}

/// Names a place by what is written there, and by how many places before it read the same.
pub(super) fn anchor(source: &Source, sources: &mut Sources) -> String {
    match source {
        Source::Point(function, at, lines) => {
            let table = function.table();
            let calls = |point: &Point| -> Vec<&str> {
                let inside = table.callees.iter().filter(|call| point.range.contains(call.range));
                inside.map(|call| call.name.as_str()).take(8).collect()
            };
            let own = calls(function.point(*at));
            let earlier = table
                .points
                .iter()
                .take(usize::from(*at))
                .filter(|point| calls(point) == own)
                .count();
            format!("{}#{}#{earlier}+{lines}", function.identity(), own.join(","))
        }
        Source::Guard(site) => site.anchor(),
        Source::Line(file, line) => match sources.lines(file, *line, *line) {
            Some(own) => {
                let is_same = |other| {
                    sources.lines(file, other, other).is_some_and(|other| other.text == own.text)
                };
                let earlier = (1..*line).map(is_same).filter(|same| *same).count();
                format!("{file}#{:08x}#{earlier}", content_hash(own.text.trim()) as u32)
            }
            None => format!("{file}:{line}"),
        },
    }
}
