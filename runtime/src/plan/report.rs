//! Findings about plans, and the values in them.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;
use std::{iter, panic};

use super::callable::Failure;
use super::link::first_reader;
use super::machine::{self, Machine, Slot, Type};
use super::run::{Compiled, Purpose, Site};
use super::show::Show;
use super::{Error, ErrorKind, Key, Miss};
use crate::diagnostic::{Diagnostic, Note, Rule, Step};
use crate::frame::{Frame, Stack};
use crate::ir::{Operand, Unit};
use crate::location::Location;
use crate::value::redact::{Redaction, Scrubber};
use crate::value::{Argument, Missing, Value};

/// A report lists this many inlined calls, and this many causes.
const MAX_LISTED: usize = 32;
/// A temporary is named by the calls that made it, to this depth.
const NAME_DEPTH: usize = 3;

#[cold]
pub fn failed(plan: &Compiled, frame: &machine::Frame<'_>, error: Failure) -> Error {
    let site = plan.sites[frame.current_call()];
    let unit = &plan.units[site.unit].unit;
    if let Purpose::Parameter(symbol) = site.purpose {
        let name = unit.symbols[symbol].name.clone();
        return Error::at(ErrorKind::DeadParameter { name }, unit, first_reader(unit, symbol));
    }
    let mut finding = finding(Rule::ERROR_RETURNED, error.to_string(), plan, frame);
    let causes = iter::successors(error.source(), |cause| cause.source());
    finding.causes = causes.take(MAX_LISTED).map(ToString::to_string).collect();
    // The message may repeat a secret input, so the two are treated together.
    let (mut message, mut inputs) =
        (finding.message.clone(), finding.stack.frames[0].arguments.clone());
    let redaction = Redaction::current();
    let mut scrubber = Scrubber::new(&redaction);
    scrubber.arguments(&mut inputs);
    scrubber.text(&mut message);
    scrubber.finish();
    finding.emit();
    Error::at(ErrorKind::StepFailed { error, message, inputs }, unit, Some(site.statement))
}

#[cold]
pub fn panicked(plan: &Compiled, frame: &machine::Frame<'_>, payload: Box<dyn Any + Send>) -> ! {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let message = text.or(payload.downcast_ref().copied()).unwrap_or("Box<dyn Any>");
    finding(Rule::PANIC, message.to_owned(), plan, frame).emit();
    panic::resume_unwind(payload)
}

/// A finding at the line that built the current step.
fn finding(rule: Rule, message: String, plan: &Compiled, frame: &machine::Frame<'_>) -> Diagnostic {
    let call = frame.current_call();
    let site = plan.sites[call];
    let definition = &plan.units[site.unit];
    let (unit, mut step) = (&definition.unit, step_frame(plan, site));
    if site.purpose == Purpose::Statement {
        let operands = iter::zip(plan.machine.operands(call), &plan.machine.operation(call).shows);
        let inputs = &unit.statements[site.statement].inputs;
        let arguments = operands.enumerate().map(|(position, (slot, show))| Argument {
            name: operand_name(unit, site.statement, inputs, position),
            value: capture(&plan.machine, frame, *slot, *show),
        });
        step.arguments = arguments.collect();
    }
    let mut finding = Diagnostic::new(rule, message, step.location.clone());
    let namesakes = unit.statements.iter().take(site.statement);
    let nth = namesakes.filter(|it| it.callee == unit.statements[site.statement].callee).count();
    finding.anchor = format!("{}#{nth}", step.path);
    let callers = iter::successors(site.caller, |at| plan.callers[*at].caller).take(MAX_LISTED);
    let callers = callers.map(|at| step_frame(plan, plan.callers[at]));
    finding.stack.frames = iter::once(step).chain(callers).collect();
    let builders = definition.bindings[site.statement].stack.iter().flat_map(|it| &it.frames);
    let built = |by: &Frame| Step {
        message: format!("the step was built in {by}"),
        location: by.location.clone(),
    };
    finding.related = builders.map(built).collect();
    finding
}

fn step_frame(plan: &Compiled, site: Site) -> Frame {
    let unit = &plan.units[site.unit].unit;
    let statement = &unit.statements[site.statement];
    let (name, origin) = match site.purpose {
        Purpose::Scope(context) => {
            (unit.contexts[context].kind.to_string(), &unit.contexts[context].origin)
        }
        _ => (statement.callee.to_string(), &statement.origin),
    };
    let path = format!("{}::{name}", unit.name);
    Frame { function: path.clone(), path, location: origin.clone(), ..Frame::default() }
}

/// What to call one of `operands` of a statement. It holds no constants, which may be secret.
pub fn operand_name(
    unit: &Unit,
    statement: usize,
    operands: &[Operand],
    position: usize,
) -> String {
    match &operands[position] {
        Operand::Constant(_) => format!("argument {}", position + 1),
        operand => describe(unit, statement, operand, NAME_DEPTH),
    }
}

fn describe(unit: &Unit, before: usize, operand: &Operand, depth: usize) -> String {
    let all = |before, operands: &[Operand]| {
        let first = operands.iter().take(4).map(|it| describe(unit, before, it, depth - 1));
        first.chain((operands.len() > 4).then(|| "…".into())).collect::<Vec<_>>().join(", ")
    };
    match operand {
        Operand::Symbol(symbol) if depth > 0 && unit.symbols[*symbol].name.is_empty() => {
            let earlier = &unit.statements[..before];
            match earlier.iter().rposition(|it| it.outputs.contains(symbol)) {
                Some(at) if earlier[at].callee != "=" => {
                    format!("{}({})", earlier[at].callee, all(at, &earlier[at].inputs))
                }
                _ => unit.display_symbol(*symbol).to_string(),
            }
        }
        Operand::Symbol(symbol) => unit.display_symbol(*symbol).to_string(),
        Operand::List(items) if depth > 0 => format!("[{}]", all(before, items)),
        _ => "_".into(),
    }
}

#[cold]
pub fn recompiled(key: &Key, count: u64, full_at: Option<usize>, miss: Option<&Miss>) {
    let (unit, origin) = key.unit();
    let message = format!("`{unit}` was compiled {count} times");
    let mut finding = Diagnostic::new(Rule::PLAN_RECOMPILED, message, origin.clone());
    finding.anchor = unit.to_owned();
    let latest = miss.and_then(|miss| miss.mismatches.last());
    finding.explanation = latest.map(|mismatch| mismatch.explanation.clone());
    let found = latest.map(|it| format!("expected {}, found {}", it.expected, it.actual));
    let full =
        full_at.map(|capacity| format!("the cache is full at {capacity} plans, and keeps no more"));
    finding.notes =
        found.into_iter().chain(full).map(|text| Note { text, children: Vec::new() }).collect();
    finding.emit();
}

pub fn capture(machine: &Machine, frame: &machine::Frame<'_>, slot: Slot, show: Show) -> Value {
    let shown = show.and_then(|show| frame.value(slot).and_then(show).ok_or(Missing::Owned));
    let type_name = machine.type_of(slot).map_or("_", Type::name);
    shown.map_or_else(
        |why| Value::Missing { type_name: type_name.into(), why },
        |it| debug(it, type_name),
    )
}

/// The text of a value for a guard's own text, where it is compared with `name`.
pub fn shown<T: Debug>(name: &str, value: &T) -> String {
    let value = debug(value, std::any::type_name::<T>());
    let mut argument = [Argument { name: name.to_owned(), value }];
    hide_secrets(&mut argument);
    argument[0].value.to_string()
}

pub fn hide_secrets(arguments: &mut [Argument]) {
    let redaction = Redaction::current();
    let mut scrubber = Scrubber::new(&redaction);
    scrubber.arguments(arguments);
    scrubber.finish();
}

fn debug(value: &dyn Debug, _type_name: &str) -> Value {
    Value::Shown(format!("{value:?}"))
}

pub fn locate(caller: &panic::Location<'_>) -> Location {
    crate::origin::follow(caller.into())
}

pub fn building_stack() -> Option<Arc<Stack>> {
    None
}
