//! Findings that are located at a step of a plan.

use super::{Diagnostic, Step};
use crate::failure::steps::PlanStep;

/// Puts the steps among the frames, and says who built the innermost.
pub(super) fn attach(diagnostic: &mut Diagnostic, steps: Vec<PlanStep>) {
    let builders = steps.iter().take(1).flat_map(|step| &step.builders);
    diagnostic.related.extend(builders.map(|frame| Step {
        message: format!("the step was built during {}", frame.function),
        location: frame.location.clone(),
    }));
    // Steps that one line built are different places.
    steps.iter().take(1).for_each(|step| diagnostic.anchor += &format!("#{}", step.frames[0].path));
    for PlanStep { frames, position, .. } in steps.into_iter().rev() {
        let position = position.min(diagnostic.stack.frames.len());
        diagnostic.stack.frames.splice(position..position, frames);
    }
}
