//! Findings about plans, and the values in them.

use std::any::Any;
use std::fmt::{self, Debug};
use std::{iter, panic};

use super::callable::Failure;
use super::known::BUILT_IN;
use super::link::first_reader;
use super::machine::{self, Machine, Slot, Type};
use super::run::{Compiled, Purpose, Site};
use super::show::Show;
use super::{Error, ErrorKind, Key, Miss};
use crate::diagnostic::{Diagnostic, Note, Rule};
use crate::failure::steps::{self, PlanStep};
use crate::failure::{Finding, Kind};
use crate::frame::{Frame, Stack, callers, live};
use crate::ir::{Operand, Unit};
use crate::value::encode::VALUE_BYTES;
use crate::value::redact::{Redaction, Scrubber};
use crate::value::{Argument, Capture, Missing, Value, user};

/// A report lists this many inlined calls, and this many causes.
const MAX_LISTED: usize = 32;
/// A temporary is named by the calls that made it, to this depth.
const NAME_DEPTH: usize = 3;

#[cold]
#[inline]
pub fn failed(plan: &Compiled, frame: &machine::Frame<'_>, error: Failure) -> Error {
    let site = plan.sites[frame.current_call()];
    let unit = &plan.units[site.unit].unit;
    if let Purpose::Parameter(symbol) = site.purpose {
        let name = unit.symbols[symbol].name.clone();
        return Error::at(ErrorKind::DeadParameter { name }, unit, first_reader(unit, symbol));
    }
    let shown = |error| text(format_args!("{error}")).unwrap_or_else(|| "an error".into());
    let (mut message, step) = (shown(&*error as &dyn std::error::Error), step(plan, frame));
    let mut inputs = step.frames[0].arguments.clone();
    report(Kind::ErrorReturned, step, |finding| {
        let causes = iter::successors(error.source(), |cause| cause.source());
        finding.causes = causes.take(MAX_LISTED).map(shown).collect();
        finding.message.clone_from(&message);
    });
    // The message may repeat a secret input, so the two are treated together.
    let redaction = Redaction::current();
    let mut scrubber = Scrubber::new(&redaction);
    scrubber.arguments(&mut inputs);
    scrubber.text(&mut message);
    scrubber.finish();
    Error::at(ErrorKind::StepFailed { error, message, inputs }, unit, Some(site.statement))
}

#[cold]
#[inline]
pub fn panicked(plan: &Compiled, frame: &machine::Frame<'_>, payload: Box<dyn Any + Send>) -> ! {
    if Capture::current().is_some() {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let (message, step) = (owned.or(payload.downcast_ref().copied()), step(plan, frame));
        if !steps::add_to_panic(message, &step) {
            let message = message.unwrap_or("a panic whose payload is not a string");
            report(Kind::Panic, step, |finding| finding.message = message.into());
        }
    }
    panic::resume_unwind(payload)
}

fn report(kind: Kind, step: PlanStep, describe: impl FnOnce(&mut Finding)) {
    if let Some(mut finding) = Finding::admitted(kind, step.source()) {
        describe(&mut finding);
        finding.calls = callers(None, &live(Stack::DEFAULT_LIMIT)).collect();
        finding.location = step.location().clone();
        finding.steps = vec![step];
        finding.hand_up();
    }
}

#[inline]
fn step(plan: &Compiled, frame: &machine::Frame<'_>) -> PlanStep {
    let call = frame.current_call();
    let site = plan.sites[call];
    let (definition, mut own) = (&plan.units[site.unit], step_frame(plan, site));
    if site.purpose == Purpose::Statement {
        let operands = iter::zip(plan.machine.operands(call), &*plan.machine.operation(call).shows);
        let unit = &definition.unit;
        let inputs = &unit.statements[site.statement].inputs;
        let arguments = operands.enumerate().map(|(position, (slot, show))| Argument {
            name: operand_name(unit, site.statement, inputs, position),
            value: capture(&plan.machine, frame, *slot, *show),
        });
        own.arguments = arguments.collect();
    }
    let callers = iter::successors(site.caller, |at| plan.callers[*at].caller).take(MAX_LISTED);
    let callers = callers.map(|at| step_frame(plan, plan.callers[at]));
    let mut builders = definition.stack(site.statement);
    builders.retain(|frame| {
        frame.location.line != own.location.line || frame.location.file != own.location.file
    });
    PlanStep { frames: iter::once(own).chain(callers).collect(), builders, position: 0 }
}

#[inline]
fn step_frame(plan: &Compiled, site: Site) -> Frame {
    let definition = &plan.units[site.unit];
    let (unit, statement) = (&definition.unit, &definition.unit.statements[site.statement]);
    let (name, mut location) = match site.purpose {
        Purpose::Scope(id) => {
            (unit.contexts[id].kind.to_string(), unit.contexts[id].origin.clone())
        }
        _ => (statement.callee.to_string(), statement.origin.clone()),
    };
    // An annotated function around the line can vouch for its text.
    let builders = definition.bindings[site.statement].stack.iter().flat_map(|calls| calls.iter());
    let mut around =
        builders.filter(|(it, _)| it.point_on_line(&location.file, location.line).is_some());
    let seal = around.next().and_then(|(function, _)| function.location().seal);
    location.seal = location.seal.or(seal);
    let path = format!("{}::{name}", unit.name);
    Frame { function: path.clone(), path, location, ..Frame::default() }
}

/// What to call one of `operands` of a statement. It holds no constants, which may be secret.
#[inline]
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

#[inline]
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
#[inline]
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
    finding.notes = found.into_iter().chain(full).map(Note::new).collect();
    finding.emit();
}

#[inline]
pub fn capture(machine: &Machine, frame: &machine::Frame<'_>, slot: Slot, show: Show) -> Value {
    let shown = show.and_then(|show| {
        // Only a panic in a `Drop` comes after its step's operands are gone.
        let value = frame.value(slot).ok_or(Missing::Owned)?;
        if let Some(bytes) = value.downcast_ref::<Vec<u8>>() {
            return Ok(format!("[{} bytes]", bytes.len()));
        }
        let is_built_in = BUILT_IN
            .iter()
            .flat_map(|it| [it.ty, it.list_type])
            .any(|ty| ty.id() == value.type_id());
        if Capture::current() == Some(Capture::Builtin) && !is_built_in {
            return Err(Missing::BuiltinOnly);
        }
        show(value)
            .and_then(|value| text(format_args!("{value:?}")))
            .ok_or(Missing::FormatterFailed)
    });
    let type_name = || machine.type_of(slot).map_or("_", Type::name).to_owned();
    shown.map_or_else(|why| Value::Missing { type_name: type_name(), why }, Value::Shown)
}

/// The text of a value for a guard's own text, where it is compared with `name`.
pub fn shown(name: &str, value: &dyn Debug) -> String {
    let value = Value::Shown(text(format_args!("{value:?}")).unwrap_or_else(|| "_".into()));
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

/// Runs the user's formatter, which may panic or never end.
fn text(arguments: fmt::Arguments<'_>) -> Option<String> {
    user::text(&mut [0; VALUE_BYTES], arguments)
}
