//! A finding as a log entry. Its attributes follow OpenTelemetry's conventions in every log.

use std::borrow::Cow;

use crate::diagnostic::{Diagnostic, Level};
use crate::frame::{Frame, Link};
use crate::terminal::{self, details, text};

const MAX_TEXT_BYTES: usize = 4 << 10;
const MAX_REPORT_BYTES: usize = 32 << 10;

pub(super) struct Entry<'a> {
    pub finding: &'a Diagnostic,
    /// It stands for occurrences that were only counted.
    pub is_repeats: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Severity {
    Error,
    Warn,
    Info,
}

/// An attribute is left out where it is `None`.
pub(super) struct Attributes<'a> {
    pub rule: &'a str,
    pub message: Option<Cow<'a, str>>,
    pub function: Option<&'a str>,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub thread: Option<&'a str>,
    pub call: Option<String>,
    pub fingerprint: String,
    pub count: u64,
    pub suppression: Option<&'a str>,
}

#[cfg(any(feature = "log", feature = "opentelemetry"))]
pub(super) enum Field<'a> {
    Text(&'a str),
    Number(u64),
}

impl<'a> Entry<'a> {
    pub fn of_finding(finding: &'a Diagnostic) -> Self {
        Self { finding, is_repeats: false }
    }

    pub fn of_repeats(repeats: &'a Diagnostic) -> Self {
        Self { finding: repeats, is_repeats: true }
    }

    /// A finding that is known and accepted should wake nobody.
    pub fn severity(&self) -> Severity {
        match (self.finding.level, &self.finding.suppression) {
            (Level::Error, None) => Severity::Error,
            (Level::Warning, None) => Severity::Warn,
            _ => Severity::Info,
        }
    }

    /// One escaped line, so that the program's text cannot pose as another entry.
    pub fn headline(&self) -> String {
        let Diagnostic { rule, message, location, count, .. } = self.finding;
        if self.is_repeats {
            let (rule, place) = (text::line(&rule.id), details::place(location));
            return format!("{rule} at {place} happened {count} more times");
        }
        text::line(message).into_owned()
    }

    /// What the terminal would show.
    pub fn report(&self) -> Option<String> {
        let render = || text::cut(&terminal::render(self.finding), MAX_REPORT_BYTES).into_owned();
        (!self.is_repeats).then(render)
    }

    pub fn attributes(&self) -> Attributes<'a> {
        let (finding, location) = (self.finding, &self.finding.location);
        let frame = self.frame();
        let call = |frame: &Frame| text::cut(&frame.to_string(), MAX_TEXT_BYTES).into_owned();
        Attributes {
            rule: &finding.rule.id,
            message: (!self.is_repeats).then(|| text::cut(&finding.message, MAX_TEXT_BYTES)),
            function: frame.map(|frame| frame.path.as_str()),
            file: Some(location.file.as_str()).filter(|file| !file.is_empty()),
            line: Some(location.line).filter(|line| *line != 0),
            column: location.column,
            thread: finding.thread.as_deref(),
            call: frame.filter(|_| !self.is_repeats).map(call),
            fingerprint: format!("{:016x}", finding.fingerprint()),
            count: finding.count,
            suppression: finding.suppression.as_deref(),
        }
    }

    /// The call in which it began. The first frame may also be a mere caller of that code.
    fn frame(&self) -> Option<&'a Frame> {
        let own = &self.finding.location;
        self.finding.stack.frames.first().filter(|Frame { link, location, .. }| {
            *link != Link::Spawner && (&location.file, location.line) == (&own.file, own.line)
        })
    }
}

#[cfg(any(feature = "log", feature = "opentelemetry"))]
impl Attributes<'_> {
    pub fn named(&self) -> impl Iterator<Item = (&'static str, Field<'_>)> {
        let number = |number: u32| Field::Number(number.into());
        let all = [
            ("exception.type", Some(Field::Text(self.rule))),
            ("exception.message", self.message.as_deref().map(Field::Text)),
            ("code.function.name", self.function.map(Field::Text)),
            ("code.file.path", self.file.map(Field::Text)),
            ("code.line.number", self.line.map(number)),
            ("code.column.number", self.column.map(number)),
            ("thread.name", self.thread.map(Field::Text)),
            ("diagnose.call", self.call.as_deref().map(Field::Text)),
            ("diagnose.fingerprint", Some(Field::Text(&self.fingerprint))),
            ("diagnose.count", Some(Field::Number(self.count))),
            ("diagnose.suppression", self.suppression.map(Field::Text)),
        ];
        all.into_iter().filter_map(|(name, field)| Some((name, field?)))
    }
}
