//! Findings that are located at a step of a plan.

use super::{Diagnostic, Step};
use crate::failure::steps::PlanStep;

/// Puts the steps among the frames, and says who built the innermost.
pub(super) fn attach(diagnostic: &mut Diagnostic, steps: Vec<PlanStep>) {
    if let Some(innermost) = steps.first() {
        for frame in &innermost.builders {
            let message = format!("the step was built during {}", frame.function);
            diagnostic.related.push(Step { message, location: frame.location.clone() });
        }
        // Steps that one line built are different places.
        diagnostic.anchor += &format!("#{}", innermost.frames[0].path);
    }
    for PlanStep { mut frames, position, .. } in steps.into_iter().rev() {
        let stack = &mut diagnostic.stack.frames;
        let mut older = stack.split_off(position.min(stack.len()));
        stack.append(&mut frames);
        stack.append(&mut older);
    }
}
