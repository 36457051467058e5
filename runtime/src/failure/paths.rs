//! Joins logged failures into paths, from what was observed and nothing else.

use std::iter::{from_fn, successors};

use super::log::{Hop, Log};
use super::{AlsoFailed, Finding, Source};
use crate::frame::{Placed, notebook};
use crate::site::Function;
use crate::table::Callee;
use crate::value::arguments;
use crate::value::error::ErrorText;

/// A finding lists so many other failures, each with so many frames.
const MAX_OTHERS: usize = 4;
const MAX_OTHER_FRAMES: usize = 8;
/// So much of an error's text is looked for in the error that may wrap it.
const COMPARED_BYTES: usize = 64;

/// The stretch of the log in which one call ran.
#[derive(Clone, Copy)]
pub struct Scope {
    /// `None` for code without the attribute.
    pub function: Option<&'static Function>,
    pub since: u64,
    pub end: u64,
    /// The depth of the calls that it made.
    pub depth: u32,
}

impl Log {
    /// The calls in `scope` that failed, newest first, without those that they made in turn.
    pub fn children(&self, scope: Scope) -> impl Iterator<Item = (u64, &Hop)> {
        let mut end = scope.end;
        let outermost = from_fn(move || {
            let position = end.checked_sub(1).filter(|position| *position >= scope.since)?;
            let hop = self.hop(position)?;
            end = hop.since;
            Some((position, hop))
        });
        outermost.filter(move |(_, hop)| {
            // An executor that runs inside the call polls tasks that have nothing to do with it.
            let is_own = |callee: &Function| {
                !callee.table().is_async
                    || scope
                        .function
                        .is_none_or(|caller| caller.calls_at(0, callee).next().is_some())
            };
            hop.depth == scope.depth && hop.function.is_some_and(is_own)
        })
    }

    /// The newest failed call in `scope` that `call` could have made.
    pub fn made_by(&self, call: &Callee, scope: Scope, has_slot: bool) -> Option<(u64, &Hop)> {
        let caller = scope.function?;
        self.children(scope).find(|(_, child)| {
            let Some(callee) = child.function.filter(|callee| callee.answers_to(call)) else {
                return false;
            };
            // Without a slot the statement is unknown, and `parse` could be any type's.
            let is_there = match has_slot {
                true => caller.point_holds(child.caller_at, call.range),
                false => callee.table().name == call.name,
            };
            is_there && !child.is_stale
        })
    }

    /// The hop whose error the hop at `position` passed on.
    pub fn cause(&self, position: u64) -> Option<u64> {
        let hop = self.hop(position)?;
        if hop.is_linked {
            return position.checked_sub(1).filter(|cause| self.hop(*cause).is_some());
        }
        let call = hop.function?.point(hop.at).callee.as_ref()?;
        let (cause, child) = self.made_by(call, self.scope(position, hop), hop.has_slot)?;
        // The name may have led to a function without the attribute, which failed in its own way.
        let messages = [hop, child].map(|each| ErrorText::encoded_message(self.error(each)));
        let is_same_error = match (hop.converted_from, messages) {
            (Some(original), _) => original() == child.type_name(),
            (None, [Some(own), Some(childs)]) if own != childs => false,
            (None, _) => hop.type_name() == child.type_name(),
        };
        (is_same_error || (call.adapted && self.may_wrap(hop, child))).then_some(cause)
    }

    /// An error that lists its causes, and not the error of `child`, came from elsewhere.
    fn may_wrap(&self, hop: &Hop, child: &Hop) -> bool {
        let (own, inner) = (self.error_text(hop), self.error_text(child));
        // Text is cut at a limit, which a wrapper's own words move.
        let start = |text: &str| text[..text.floor_char_boundary(COMPARED_BYTES)].to_owned();
        let wanted: Vec<_> =
            inner.causes.iter().chain([&inner.message]).map(|it| start(it)).collect();
        let mut said = own.causes.iter().chain([&own.message]);
        own.causes.is_empty()
            || child.is_shed()
            || said.any(|text| wanted.iter().any(|wanted| text.contains(wanted)))
    }

    /// The hops that the error at `position` took, from there back to where it began.
    pub fn path(&self, position: u64) -> impl Iterator<Item = (u64, &Hop)> {
        successors(Some(position), |position| self.cause(*position))
            .map_while(|position| Some((position, self.hop(position)?)))
    }

    pub fn source(&self, position: u64) -> Option<Source> {
        let (_, origin) = self.path(position).last()?;
        Some(Source::Point(origin.function?, origin.at, 0))
    }

    pub fn was_reported(&self, position: u64) -> bool {
        self.path(position).any(|(_, hop)| hop.is_reported)
    }

    pub fn error_text(&self, hop: &Hop) -> ErrorText {
        ErrorText::decode(self.error(hop), hop.type_name())
    }

    /// Adds the path that ends at `position` to `finding`, with what else failed along it.
    pub fn add_path(&self, finding: &mut Finding, position: u64) {
        finding.calls.extend(self.frames(position, &finding.message));
        let path: Vec<_> = self.path(position).collect();
        let mut cause = None;
        for &(position, hop) in path.iter().rev() {
            if !hop.is_linked {
                self.add_others(finding, self.scope(position, hop), cause);
            }
            cause = Some(position);
        }
        if let Some(&(position, origin)) = path.last()
            && origin.since < position
            && self.hop(position - 1).is_none()
        {
            finding
                .notes
                .push("the error may have begun in a callee whose record was overwritten".into());
        }
    }

    /// Lists the calls in `scope` that failed, other than `cause`.
    pub fn add_others(&self, finding: &mut Finding, scope: Scope, cause: Option<u64>) {
        let mut others = (self.children(scope))
            .filter(|(position, _)| Some(*position) != cause && !self.was_reported(*position));
        let during = scope.function.map(|function| function.name().to_owned());
        let room = MAX_OTHERS.saturating_sub(finding.also_failed.len());
        for (position, hop) in others.by_ref().take(room) {
            let message = self.error_text(hop).message;
            let frames = self.frames(position, &message).into_iter().map(|placed| placed.frame);
            let frames = frames.take(MAX_OTHER_FRAMES).collect();
            finding.also_failed.push(AlsoFailed { during: during.clone(), message, frames });
        }
        if let (more @ 1.., Some(during)) = (others.count(), during)
            && finding.notes.len() < MAX_OTHERS
        {
            finding.notes.push(format!("at least {more} more failed during `{during}`"));
        }
    }

    /// The frames of a path, from where it began. Those whose error is `message` do not repeat it.
    fn frames(&self, position: u64, message: &str) -> Vec<Placed> {
        let path: Vec<_> = self.path(position).collect();
        let mut previous = message.to_owned();
        let frames = path.into_iter().rev().filter_map(|(_, hop)| {
            let function = hop.function?;
            let mut placed =
                Placed::new(function, hop.at, arguments::decode(function, self.arguments(hop)));
            placed.frame.folded = hop.folded;
            placed.notes = notebook::decode(self.notes(hop));
            let message = self.error_text(hop).message;
            if !hop.is_shed() && message != previous {
                previous.clone_from(&message);
                placed.frame.error = Some(message);
            }
            Some(placed)
        });
        frames.collect()
    }

    fn scope(&self, position: u64, hop: &Hop) -> Scope {
        Scope { function: hop.function, since: hop.since, end: position, depth: hop.inner_depth() }
    }
}
