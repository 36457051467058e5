//! Makes the finding of a panic, from the frames that it has unwound.

use super::drafts::Draft;
use super::panics::{Panic, slotless_functions};
use super::state::State;
use super::steps::PlanStep;
use super::{Finding, Kind, Source, unwrapped};
use crate::frame::notebook::Notebook;
use crate::frame::{Link, Placed, Stack, callers};
use crate::location::Location;
use crate::origin;
use crate::site::Function;
use crate::table::Range;

impl Panic {
    /// The annotated call that was newest when it began, and its statement.
    pub fn innermost(&self) -> Option<(&'static Function, u16)> {
        let unwound = self.unwound.front().map(|frame| (frame.function, frame.at));
        unwound.or(self.running.first().map(|call| (call.function, call.at())))
    }

    /// The newest call whose body holds the panic's place. `#[track_caller]` makes it an older one.
    pub fn blamed(&self) -> Option<(&'static Function, u16)> {
        let place = self.place.as_ref()?;
        let unwound = self.unwound.iter().map(|frame| (frame.function, frame.at));
        let mut calls = unwound.chain(self.running.iter().map(|call| (call.function, call.at())));
        calls.find(|(function, _)| function.point_on_line(&place.file, place.line).is_some())
    }

    /// A panic in std or in a dependency counts at the user's statement that led to it.
    fn origin(&self) -> (Source, Location) {
        let innermost = self.innermost();
        if let (Some(place), Some((function, at))) = (&self.place, self.blamed())
            && let Some(on_line) = function.point_on_line(&place.file, place.line)
        {
            let line = place.line + 1 - function.table().line;
            let holds = |range: Range| range.lines == 0 && range.line == line;
            let at = if holds(function.point(at).range) { at } else { on_line };
            let range = function.point(at).range;
            let mut location = function.locate(range);
            if !holds(range) {
                location = Location { seal: location.seal, ..place.clone() };
            }
            // A generated statement may have parts from several origins.
            let [exact, start] = [place, &location].map(|it| origin::follow(it.clone()));
            if exact.generated.is_some() && (&exact.file, exact.line) != (&start.file, start.line) {
                let source = Source::Point(function, at, exact.line);
                return (source, Location { seal: location.seal, ..place.clone() });
            }
            return (Source::Point(function, at, line.saturating_sub(range.line)), location);
        }
        let is_users = |place: &&Location| {
            std::path::Path::new(&place.file).is_relative() || place.column.is_some()
        };
        let source = match (self.place.as_ref().filter(is_users), innermost) {
            (None, Some((function, at))) => Source::Point(function, at, 0),
            _ => {
                let place = self.place.clone().unwrap_or_default();
                let Location { file, line, .. } = origin::follow(place.clone());
                return (Source::Line(file, line), place);
            }
        };
        let location = source.location();
        (source, location)
    }

    fn frames(&mut self, mut callee: Option<&'static Function>) -> Vec<Placed> {
        if self.unwound.is_empty() {
            let limit = if cfg!(panic = "abort") { usize::MAX } else { Stack::DEFAULT_LIMIT };
            let mut frames: Vec<_> = callers(callee, &self.running).take(limit).collect();
            if cfg!(panic = "abort") {
                for (placed, call) in frames.iter_mut().zip(&self.running) {
                    placed.frame.link = Link::Failed;
                    placed.notes = Notebook::take_notes(call.depth);
                }
            }
            return frames;
        }
        let frames = self.unwound.drain(..).map(|unwound| {
            let mut placed = Placed::new(unwound.function, unwound.at, unwound.arguments);
            (placed.frame.folded, placed.notes) = (unwound.folded, unwound.notes);
            callee.replace(unwound.function).map(|callee| placed.aim_at(callee));
            placed
        });
        frames.collect()
    }
}

impl State {
    /// Puts the newest panic's report aside, unless `#[track_caller]` blames a frame yet to come.
    pub(super) fn draft_panic(&mut self) {
        let Some(mut panic) = self.panics.pop() else { return };
        let holds = |it: &Function, at: &Location| it.point_on_line(&at.file, at.line).is_some();
        let is_blamed_later = panic.draft.is_none()
            && panic.blamed().is_none()
            && panic.place.as_ref().is_some_and(|at| slotless_functions().any(|it| holds(it, at)));
        if !is_blamed_later {
            panic.draft = Some(Draft::new(self.finding_of(&mut panic)));
        }
        self.panics.push(panic);
    }

    pub(super) fn finding_of(&mut self, panic: &mut Panic) -> Option<Finding> {
        if let Some(draft) = panic.draft.take() {
            let mut finding = draft.take()?;
            for frame in &panic.unwound {
                self.log.add_others(&mut finding, frame.scope, None);
            }
            if !panic.unwound.is_empty() {
                let callee = finding.calls.last().map(|call| call.function);
                finding.calls.extend(panic.frames(callee));
            }
            return Some(finding);
        }
        if let Some(breach) = panic.breach.take() {
            let mut finding = Finding::admitted(Kind::Guard, Source::Guard(breach.site))?;
            std::mem::swap(&mut finding.setting, &mut panic.setting);
            finding.steps = std::mem::take(&mut panic.steps);
            finding.calls = panic.frames(None);
            breach.complete(&mut finding);
            return Some(finding);
        }
        let (source, location) = panic.origin();
        let (cause, suspects) = unwrapped::error_of(&self.log, panic);
        cause.into_iter().for_each(|position| self.log.set_reported(position));
        let log = &self.log;
        let error_source = cause.and_then(|position| log.source(position));
        let mut steps = std::mem::take(&mut panic.steps);
        let step_source = steps.first().map(PlanStep::source);
        let mut finding =
            Finding::admitted(Kind::Panic, step_source.or(error_source).unwrap_or(source.clone()))?;
        finding.message = std::mem::take(&mut panic.message);
        let failed = cause.and_then(|position| log.hop(position));
        if let Some((position, hop)) = cause.zip(failed) {
            finding.causes = log.error_text(hop).causes;
            finding.related.push(("the error was unwrapped here", location.clone()));
            log.add_path(&mut finding, position);
        } else {
            finding.location = location.clone();
        }
        let elsewhere = panic.place.take().filter(|place| place.file != location.file);
        finding.related.extend(elsewhere.map(|place| ("it panicked here", place)));
        for scope in panic.unwound.iter().map(|frame| frame.scope).chain(suspects) {
            log.add_others(&mut finding, scope, cause);
        }
        std::mem::swap(&mut finding.setting, &mut panic.setting);
        let mut frames = panic.frames(failed.and_then(|hop| hop.function));
        if let Some(step) = steps.first() {
            let Location { file, line, .. } = step.location();
            if cause.is_none() && (file, *line) != (&location.file, location.line) {
                finding.related.push(("it panicked here", location.clone()));
            }
            finding.location = step.location().clone();
        }
        if let (Source::Point(blamed, ..), Some(first), None) = (source, frames.first_mut(), cause)
            && std::ptr::eq(blamed, first.function)
            && steps.first().is_none_or(|step| step.position > 0)
        {
            (first.frame.location, first.frame.link) = (location, Link::Failed);
        }
        steps.iter_mut().for_each(|step| step.position += finding.calls.len());
        finding.steps = steps;
        finding.calls.extend(frames);
        Some(finding)
    }
}
