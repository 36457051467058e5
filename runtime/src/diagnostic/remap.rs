//! Moves the locations of a finding from generated code to their origins.

use super::{Diagnostic, Note};
use crate::frame::Frame;
use crate::location::{Location, Sources};
use crate::origin;

/// Rewrites every location that has an origin, and notes each map that had to be refused.
pub fn remap(diagnostic: &mut Diagnostic) {
    let (mut refusals, mut sources) = (Vec::new(), None);
    diagnostic.visit_places(|location, function| {
        match origin::rewrite(location) {
            Ok(name) => name.zip(function).into_iter().for_each(|(name, old)| *old = name),
            Err(error) => {
                let text = format!("`{}` is shown as it was generated: {error}", location.file);
                refusals.extend((!refusals.contains(&text)).then_some(text));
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
    diagnostic.notes.extend(refusals.into_iter().map(|text| Note { text, children: Vec::new() }));
}

impl Diagnostic {
    /// Calls `visit` on every location of the finding, those of its frames and graph included.
    pub fn for_each_location(&mut self, mut visit: impl FnMut(&mut Location)) {
        self.visit_places(|location, _| visit(location));
    }

    /// The location of a frame comes with the frame's function name.
    fn visit_places(&mut self, mut visit: impl FnMut(&mut Location, Option<&mut String>)) {
        visit(&mut self.location, None);
        let also_failed = self.also_failed.iter_mut().flat_map(|failed| &mut failed.frames);
        let recent = self.recent.iter_mut().map(|call| &mut call.frame);
        for Frame { location, function, .. } in
            self.stack.frames.iter_mut().chain(also_failed).chain(recent)
        {
            visit(location, Some(function));
        }
        let steps = self.steps.iter_mut().chain(&mut self.related).map(|step| &mut step.location);
        let nodes = self.graph.iter_mut().flat_map(|graph| &mut graph.nodes);
        for location in steps.chain(nodes.filter_map(|node| node.location.as_mut())) {
            visit(location, None);
        }
        let mut explanation = self.explanation.as_mut();
        while let Some(clause) = explanation {
            clause.location.iter_mut().for_each(|location| visit(location, None));
            explanation = clause.inner.as_deref_mut();
        }
    }
}
