//! One finding, as its template needs it.

use std::iter;

use askama::Template;
use diagnose::{Diagnostic, Explanation, Frame, Link, Note, RecentCall, Value};

use super::graph::Picture;
use super::slice;
use super::source::Listing;
use super::syntax::Colour;
use super::text::{self, MAX_ENTRIES};
use crate::report::Finding;

/// Of a deep stack, this many of the newest and oldest frames are in sight at first.
const NEWEST: usize = 8;
const OLDEST: usize = 4;

#[derive(Template)]
#[template(path = "finding.html")]
pub struct Article<'a> {
    it: &'a Diagnostic,
    new: Option<bool>,
    group: &'static str,
    listing: Option<Listing<'a>>,
    picture: Option<Picture>,
}

impl<'a> Article<'a> {
    pub fn new(finding: &'a Finding) -> Self {
        let it = &finding.diagnostic;
        let lines = it.graph.as_ref().filter(|graph| graph.is_slice()).and_then(slice::by_lines);
        let picture = lines
            .as_ref()
            .or(it.graph.as_ref())
            .and_then(|graph| Picture::new(graph, &it.location));
        Self {
            it,
            new: finding.new,
            group: super::group(finding),
            listing: Listing::new(it),
            picture,
        }
    }

    /// The message's first line, and the rest.
    fn message(&self) -> (&str, &str) {
        self.it
            .message
            .split_once('\n')
            .map_or((&self.it.message, ""), |(first, rest)| (first.trim_end_matches('\r'), rest))
    }

    /// The arguments that can affect the failing statement, with their values where the newest
    /// frame is the call that ran it.
    fn inputs(&self) -> Vec<(&str, Option<&Value>)> {
        let place = &self.it.location;
        let frame = self.it.stack.frames.first().filter(|Frame { link, location, .. }| {
            (*link, &location.file, location.line) == (Link::Failed, &place.file, place.line)
        });
        let value = |name: &str| Some(&frame?.arguments.iter().find(|it| it.name == name)?.value);
        text::first(&self.it.depends_on)
            .iter()
            .map(|name| (&**name, value(name.as_str())))
            .collect()
    }

    /// The failed clause, then those inside named guards.
    fn explanations(&self) -> impl Iterator<Item = &Explanation> {
        iter::successors(self.it.explanation.as_ref(), |outer| outer.inner.as_deref())
    }

    fn recent(&self) -> &[RecentCall] {
        &self.it.recent[self.it.recent.len().saturating_sub(MAX_ENTRIES)..]
    }

    /// Any other scheme could run code, or open a program.
    fn help_link(&self) -> Option<&str> {
        let url = self.it.rule.help_url.as_deref()?;
        (url.starts_with("https://") || url.starts_with("http://")).then_some(url)
    }
}

/// A stack whose middle, if it is deep, opens on request.
#[derive(Template)]
#[template(path = "frames.html")]
struct Frames<'a> {
    newest: &'a [Frame],
    middle: &'a [Frame],
    oldest: &'a [Frame],
}

impl<'a> Frames<'a> {
    fn new(frames: &'a [Frame]) -> Self {
        if frames.len() <= NEWEST + OLDEST + 2 {
            return Self { newest: frames, middle: &[], oldest: &[] };
        }
        let (newest, rest) = frames.split_at(NEWEST);
        let (middle, oldest) = rest.split_at(rest.len() - OLDEST);
        Self { newest, middle, oldest }
    }

    /// With those that the stack only counts.
    fn calls_in_middle(&self) -> u64 {
        self.middle.iter().map(|frame| 1 + u64::from(frame.folded)).sum()
    }
}

#[derive(Template)]
#[template(path = "notes.html")]
struct Notes<'a> {
    notes: &'a [Note],
}

impl<'a> Notes<'a> {
    fn new(notes: &'a [Note]) -> Self {
        Self { notes }
    }
}
