//! Why a condition was false.

use super::part::Operand;
use super::replay::Invocation;
use super::{Site, named};
use crate::location::Location;
use crate::table::{GuardKind, Treatment};
use crate::value::{Argument, Missing, Value};

/// Why a condition was false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The clause that decided it.
    pub clause: String,
    /// The values of the clause's parts, outermost first.
    pub operands: Vec<Argument>,
    /// The doc comment of the named guard that holds the clause.
    pub help: Option<String>,
    /// Where the clause is written.
    pub location: Option<Location>,
    /// The clause inside the named guard that this clause calls.
    pub inner: Option<Box<Explanation>>,
}

impl Explanation {
    /// Formats the `parts` of a false clause.
    pub(super) fn of(
        site: &Site,
        clause: usize,
        parts: &[&dyn Operand],
        call: Option<Invocation<'_>>,
    ) -> Self {
        let (table, skipped) = (site.table(), skipped_names(site));
        let clause = &table.clauses[clause];
        // Formatting may run named guards.
        let mut inner = named::take_answer().and_then(|answer| answer.of_any(&[clause.callee]));
        let mut help = table.help.clone();
        // A `const fn` has not answered, and neither has a guard that was called by another name.
        if let Some((call, callee)) = call.as_ref().and_then(|call| Some((call, call.guard()?))) {
            inner = if callee.is_const { named::replay(callee, call) } else { inner };
            help = callee.table().help.clone().filter(|_| inner.is_none()).or(help);
        }
        let mut operands = Vec::new();
        for (name, part) in clause.parts.iter().zip(parts) {
            let Some(value) = part.value(reveals(name, &skipped)) else { continue };
            let operand = Argument { name: name.clone(), value };
            if !operands.contains(&operand) {
                operands.push(operand);
            }
        }
        // A variable that is kept at one of its mentions is not missing at the others.
        let known = operands.iter().filter(|operand| !is_missing(operand, Missing::NotKept));
        let known: Vec<_> = known.map(|operand| operand.name.clone()).collect();
        operands.retain(|it| !is_missing(it, Missing::NotKept) || !known.contains(&it.name));
        if operands.iter().any(|operand| is_missing(operand, Missing::Skipped)) {
            let skipped = Value::Missing { type_name: "_".into(), why: Missing::Skipped };
            inner.iter_mut().for_each(|inner| inner.conceal(&skipped));
        }
        let location = Some(site.locate(clause.range));
        Self { clause: clause.text.clone(), operands, help, location, inner }
    }

    /// For a named guard that was given a hidden value, which it knows under names of its own.
    pub(crate) fn conceal(&mut self, substitute: &Value) {
        let mut next = Some(self);
        while let Some(Self { operands, inner, .. }) = next {
            let telling = operands.iter_mut().filter(|operand| !is_harmless(&operand.name));
            telling.for_each(|operand| operand.value = substitute.clone());
            next = inner.as_deref_mut();
        }
    }
}

fn is_missing(operand: &Argument, reason: Missing) -> bool {
    matches!(operand.value, Value::Missing { why, .. } if why == reason)
}

/// `check!` cannot see the attribute of the function that it is in.
fn skipped_names(site: &Site) -> Vec<&str> {
    let function = site.function().filter(|_| site.table().kind == GuardKind::Check);
    let mut names: Vec<_> = site.table().skipped.iter().map(String::as_str).collect();
    if let Some(table) = function.map(|function| function.table()) {
        let skipped = table.captures.iter().filter(|it| it.treatment == Treatment::Skipped);
        names.extend(skipped.map(|capture| match capture.binding.as_str() {
            "" => &table.parameters[capture.parameter as usize].name,
            binding => binding,
        }));
    }
    names
}

/// Whether the value of `part` is made from one of `names`.
fn reveals(part: &str, names: &[&str]) -> bool {
    !is_harmless(part) && words(part).any(|word| names.contains(&word))
}

/// It is a length, or a constant.
fn is_harmless(part: &str) -> bool {
    let is_measured = |path: &str| path.split('.').all(|name| words(name).eq([name]));
    part.strip_suffix(".len()").is_some_and(is_measured) || !part.contains(char::is_lowercase)
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character: char| !character.is_alphanumeric() && character != '_')
}
