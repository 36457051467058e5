//! Moves the locations of a finding from generated code to their origins.

use super::{Diagnostic, Note};
use crate::frame::Frame;
use crate::location::{Location, Sources};
use crate::origin;

/// Rewrites every location that has an origin, and notes each map that had to be refused.
pub fn remap(diagnostic: &mut Diagnostic) {
    let (mut refusals, mut sources) = (Vec::new(), None);
    diagnostic.visit_places(&mut |location, function| {
        match origin::rewrite(location) {
            Ok(name) => {
                if let (Some(name), Some(old)) = (name, function) {
                    *old = name;
                }
            }
            Err(error) => {
                let text = format!("`{}` is shown as it was generated: {error}", location.file);
                let refusal = Note::new(text);
                if !refusals.contains(&refusal) {
                    refusals.push(refusal);
                }
            }
        }
        if location.generated.is_some() {
            sources.get_or_insert_with(Sources::nearby).complete(location);
        }
    });
    if diagnostic.location.generated.is_some() {
        // That was the generated function, whose lines are not those of the origin.
        diagnostic.source = None;
    }
    diagnostic.notes.append(&mut refusals);
}

impl Diagnostic {
    /// Calls `visit` on every location of the finding, those of its frames and graph included.
    pub fn for_each_location(&mut self, mut visit: impl FnMut(&mut Location)) {
        self.visit_places(&mut |location, _| visit(location));
    }

    /// The location of a frame comes with the frame's function name.
    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Location, Option<&mut String>)) {
        visit(&mut self.location, None);
        let mut visit_frame =
            |frame: &mut Frame| visit(&mut frame.location, Some(&mut frame.function));
        self.stack.frames.iter_mut().for_each(&mut visit_frame);
        for failed in &mut self.also_failed {
            failed.frames.iter_mut().for_each(&mut visit_frame);
        }
        for call in &mut self.recent {
            visit_frame(&mut call.frame);
        }
        for step in self.steps.iter_mut().chain(&mut self.related) {
            visit(&mut step.location, None);
        }
        for node in self.graph.as_mut().map_or(&mut [][..], |graph| &mut graph.nodes) {
            if let Some(location) = &mut node.location {
                visit(location, None);
            }
        }
        let mut explanation = self.explanation.as_mut();
        while let Some(clause) = explanation {
            if let Some(location) = &mut clause.location {
                visit(location, None);
            }
            explanation = clause.inner.as_deref_mut();
        }
    }
}
