//! A history as statement IR.

use super::{History, Outcome, RecordedCall};
use crate::ir::{Constant, Context, ContextKind, Kind, Operand, Statement, Unit};
use crate::location::Location;
use crate::value::Value;

impl History {
    /// Each call as a statement, with its values as constants and its caller's statement as its
    /// origin. What it called follows it in a scope, as does any outcome but a plain return.
    #[inline]
    pub fn to_unit(&self) -> Unit {
        let origin = self.calls.first().map(|call| call.frame.location.clone());
        let origin = origin.unwrap_or_else(|| Location::from(std::panic::Location::caller()));
        let mut unit = Unit::empty("history".into(), origin);
        let (mut callees, mut waiting) = (vec![Vec::new(); self.calls.len()], Vec::new());
        for (index, call) in self.calls.iter().enumerate().rev() {
            match call.parent.filter(|parent| *parent < index) {
                Some(parent) => callees[parent].push(index),
                None => waiting.push((Some(index), index, 0)),
            }
        }
        // `None` stands for the end of the call whose index follows it.
        while let Some((begun, index, around)) = waiting.pop() {
            let call = &self.calls[index];
            let own = &call.frame.location;
            if begun.is_none() {
                unit.statements.push(statement(Kind::Ast, call.outcome.to_string(), around, own));
                continue;
            }
            let origin = call.called_from.as_ref().unwrap_or(own);
            let inputs = operands(call);
            let made = statement(Kind::Call, call.frame.path.clone(), around, origin);
            unit.statements.push(Statement { inputs, ..made });
            let has_remark = call.outcome != Outcome::Returned;
            if has_remark || !callees[index].is_empty() {
                let scope = unit.contexts.len();
                unit.contexts.push(Context::unconditional(
                    ContextKind::Scope(call.frame.function.clone().into()),
                    around,
                    own.clone(),
                ));
                waiting.extend(has_remark.then_some((None, index, scope)));
                waiting.extend(callees[index].iter().map(|&callee| (Some(callee), callee, scope)));
            }
        }
        unit
    }
}

/// One word: `returned`, `failed`, `panicked` and so on.
impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Running => "running",
            Self::Returned => "returned",
            Self::Failed => "failed",
            Self::Panicked => "panicked",
            Self::Suspended => "suspended",
            Self::Cancelled => "cancelled",
            Self::Abandoned => "abandoned",
        })
    }
}

#[inline]
fn operands(call: &RecordedCall) -> Vec<Operand> {
    let arguments = call.frame.arguments.iter().zip(&call.type_names);
    let constants = arguments.map(|(argument, declared)| {
        let shown = match &argument.value {
            Value::Missing { .. } => None,
            value => Some(value.to_string()),
        };
        // A constant of these types holds its content, and is quoted when it is printed.
        let is_quoted = ["alloc::string::String", "&str", "char"].contains(&declared.as_str());
        let content = shown.as_deref().filter(|_| is_quoted).and_then(|text| {
            let inside = text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
            (!inside.contains('\\')).then(|| inside.to_owned())
        });
        let is_summary = is_quoted && shown.is_some() && content.is_none();
        let type_name = if is_summary { "_".into() } else { declared.clone().into() };
        Operand::Constant(Box::new(Constant { type_name, text: content.or(shown) }))
    });
    constants.collect()
}

fn statement(kind: Kind, callee: String, context: usize, origin: &Location) -> Statement {
    Statement {
        kind,
        callee: callee.into(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        changes: Vec::new(),
        shares: Vec::new(),
        leaves: None,
        context,
        origin: origin.clone(),
    }
}
