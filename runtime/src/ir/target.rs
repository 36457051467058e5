//! Finds the statements that a place in the source stands for.

use super::{Operand, Statement, Unit};
use crate::location::Location;

type Position = (u32, u32);

impl Unit {
    /// The statements inside `place`, and those that take the operators and fields written there.
    pub(super) fn statements_at(&self, place: &Location) -> Vec<usize> {
        // Only in the code that was compiled does each statement have a stretch of its own.
        let place = place.generated.as_deref().unwrap_or(place);
        let (start, end) = bounds(place);
        let (mut inside, mut around, mut is_exact) = (Vec::new(), Vec::new(), false);
        let mut is_covered = false;
        for (index, statement) in self.statements.iter().enumerate() {
            let compiled = statement.origin.generated.as_deref();
            let origin = compiled.filter(|it| it.file == place.file).unwrap_or(&statement.origin);
            let (first, last) = bounds(origin);
            if origin.file != place.file || last <= start || end <= first {
                continue;
            }
            if start <= first && last <= end {
                is_exact |= (first, last) == (start, end);
                inside.push(index);
            } else if !is_covered {
                // Inner statements come first, so any later one only takes the result of this.
                is_covered = first <= start && end <= last;
                let is_found = place.end.is_none() && inside.len() + around.len() > 0;
                if !(is_found && is_covered && self.only_hands_on(statement)) {
                    around.push(index);
                }
            }
        }
        // A block in the middle of a statement has statements of its own for all its text.
        let outermost = inside.iter().map(|index| self.statements[*index].context).min();
        around.retain(|index| !is_exact && Some(self.statements[*index].context) >= outermost);
        inside.append(&mut around);
        crate::order::sort_distinct(&mut inside);
        inside
    }

    /// Whether it has no operator or variable of its own, like the `?` after a chain of calls.
    fn only_hands_on(&self, statement: &Statement) -> bool {
        matches!(statement.inputs[..], [Operand::Symbol(only)] if self.symbols[only].name.is_empty())
    }
}

/// Without an end, a location stands for the whole of its line.
fn bounds(location: &Location) -> (Position, Position) {
    match location.end {
        Some(end) => ((location.line, location.column.unwrap_or(0)), end),
        None => ((location.line, 0), (location.line, u32::MAX)),
    }
}
