//! A list of guards, compiled to one short-circuiting test.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::Guard;
use super::clauses::Form;
use super::node::{Node, Source};
use crate::diagnostic::{Explanation, hide_secrets_of};
use crate::guard::named::{Answer, overhear};
use crate::plan::key::Token;
use crate::plan::machine::{Assembler, Frame, Inputs, Machine, Slot, Type, WrongInputs};
use crate::plan::{Error, ErrorKind, report};
use crate::value::Argument;

/// An explanation shows this many parts of a clause.
const MAX_PARTS: usize = 16;

/// Guards that must all hold. They are tested in order, up to the first that is false, and each
/// expression is evaluated at most once, when it is first needed. Clones are cheap.
#[derive(Clone)]
pub struct Check(Arc<Compiled>);

struct Compiled {
    machine: Machine,
    guards: Vec<Guard>,
    /// For each slot, the first node that has its value.
    nodes: HashMap<Slot, Arc<Node>>,
    /// For each call of the machine, its result and the first guard that needs it.
    calls: Vec<(Slot, usize)>,
}

/// Why a [`Check`] was false. Secrets are hidden.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The clause, where it was composed, and the values of its parts.
    pub explanation: Explanation,
    /// What the clause asks for.
    pub expected: String,
    /// What it found.
    pub actual: String,
}

impl Check {
    /// Compiles `guards`. An empty list is always true.
    ///
    /// It fails if two expressions give one input different types.
    #[track_caller]
    pub fn new(guards: impl IntoIterator<Item = Guard>) -> Result<Self, Error> {
        let guards: Vec<_> = guards.into_iter().collect();
        let order = operands_first(&guards);
        let inputs = order.iter().filter_map(|(node, _)| match node.source {
            Source::Input(index, _) => Some(index + 1),
            _ => None,
        });
        let mut assembler = Assembler::new(inputs.max().unwrap_or(0));
        let mut slots = HashMap::<*const Node, Slot>::new();
        let mut evaluated = HashMap::<(Token, Vec<Slot>), Slot>::new();
        let (mut nodes, mut calls) = (HashMap::new(), Vec::new());
        for (node, guard) in order {
            let operands: Vec<_> = node.operands.iter().map(|it| slots[&Arc::as_ptr(it)]).collect();
            let slot = match &node.source {
                Source::Input(index, ty) => assembler.require(*index, ty).map(|()| *index),
                Source::Captured(value, ty) => Ok(assembler.constant(value.clone(), ty)),
                Source::Step(operation, token) => {
                    match evaluated.get(&(token.clone(), operands.clone())) {
                        Some(slot) => Ok(*slot),
                        None => {
                            let slot = assembler.call(operation.clone(), operands.clone());
                            slot.map_err(|(_, wrong)| wrong).inspect(|slot| {
                                evaluated.insert((token.clone(), operands), *slot);
                                calls.push((*slot, guard));
                            })
                        }
                    }
                }
            };
            let slot = slot.map_err(|wrong| {
                let kind = ErrorKind::wrong_type(&node.text, wrong);
                Error::new(kind, &guards[guard].node.text, node.origin.clone())
            })?;
            slots.insert(Arc::as_ptr(node), slot);
            nodes.entry(slot).or_insert_with(|| node.clone());
        }
        assembler.keep_all();
        let Some(machine) = assembler.finish(&[]) else {
            let kind = ErrorKind::unsupported("its values need more than 4 GiB");
            return Err(Error::new(kind, "check", std::panic::Location::caller().into()));
        };
        Ok(Self(Arc::new(Compiled { machine, guards, nodes, calls })))
    }

    /// Whether every guard holds. An input that is absent or of another type makes it false.
    #[inline(always)]
    pub fn passes(&self, inputs: impl Inputs) -> bool {
        self.passes_for(&inputs)
    }

    /// Copying the inputs for each entry of a cache would stall on the stores that made them.
    #[inline(always)]
    pub(in crate::plan) fn passes_for(&self, inputs: &impl Inputs) -> bool {
        self.0.machine.succeeds(inputs)
    }

    /// Tests the guards as [`passes`](Self::passes) does, and explains the first that is false.
    pub fn explain(&self, inputs: impl Inputs) -> Result<(), Box<Mismatch>> {
        let outcome = self.0.machine.with_frame(&inputs, |frame| {
            let (outcome, answer) = overhear(|| frame.run());
            outcome.map_err(|_| self.0.false_clause(frame, answer))
        });
        outcome.unwrap_or_else(|wrong| Err(self.0.wrong_inputs(wrong, inputs.count())))
    }

    /// Whether it asks for an `Arc` that is gone, so that it can never pass again.
    pub(in crate::plan) fn is_dead(&self) -> bool {
        self.0
            .guards
            .iter()
            .any(|guard| matches!(&guard.form, Form::Identity(is_gone) if is_gone()))
    }

    /// Prints what is evaluated, in order, with a temporary for each expression.
    pub fn with_temporaries(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let Compiled { machine, guards, nodes, calls } = &*self.0;
            let (mut names, mut steps) = (HashMap::<Slot, String>::new(), Vec::new());
            for (call, (slot, guard)) in calls.iter().enumerate() {
                let name = |slot| names.get(slot).unwrap_or(&nodes[slot].text);
                let text = nodes[slot].text_with(machine.operands(call).iter().map(name));
                if Arc::ptr_eq(&nodes[slot], &guards[*guard].node) {
                    steps.push(format!("require {text}"));
                } else {
                    let temporary = format!("t{}", names.len());
                    steps.push(format!("let {temporary} = {text}"));
                    names.insert(*slot, temporary);
                }
            }
            f.write_str(&if steps.is_empty() { "true".into() } else { steps.join("; ") })
        })
    }
}

/// Each distinct node after its operands, with the first guard that needs it.
#[inline]
fn operands_first(guards: &[Guard]) -> Vec<(&Arc<Node>, usize)> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    for (number, guard) in guards.iter().enumerate() {
        let mut pending = vec![(&guard.node, false)];
        while let Some((node, is_ready)) = pending.pop() {
            if is_ready {
                order.push((node, number));
            } else if seen.insert(Arc::as_ptr(node)) {
                pending.push((node, true));
                pending.extend(node.operands.iter().rev().map(|operand| (operand, false)));
            }
        }
    }
    order
}

impl Compiled {
    #[cold]
    #[inline]
    fn false_clause(&self, frame: &Frame<'_>, answer: Option<Answer>) -> Box<Mismatch> {
        let call = frame.current_call();
        let (slot, guard) = self.calls[call];
        let (node, guard) = (&self.nodes[&slot], &self.guards[guard]);
        let mut operands = self.parts(frame, call);
        report::hide_secrets(&mut operands);
        let value = |position: usize| {
            let name = &self.nodes[&self.machine.operands(call)[position]].text;
            let operand = operands.iter().find(|operand| operand.name == *name);
            operand.map_or(String::new(), |operand| operand.value.to_string())
        };
        let mut expected = node.expected.clone().unwrap_or_default();
        let mut inner = None;
        let actual = match &guard.form {
            _ if !Arc::ptr_eq(node, &guard.node) => {
                expected = format!("`{}` to exist", node.text);
                "nothing there".into()
            }
            Form::Value => value(0),
            Form::Pair => {
                expected = value(1);
                value(0)
            }
            Form::Predicate(names) => {
                inner = answer.and_then(|answer| answer.of_any(names));
                "false".into()
            }
            Form::Identity(is_gone) => {
                expected += if is_gone() { ", which was dropped" } else { "" };
                "another Arc".into()
            }
        };
        if matches!(guard.form, Form::Identity(_)) && Arc::ptr_eq(node, &guard.node) {
            operands.remove(0);
        }
        let mut mismatch = mismatch(&guard.node, operands, expected, actual);
        mismatch.explanation.inner = inner;
        hide_secrets_of(&mut mismatch.explanation);
        mismatch
    }

    /// The values that went into a call, outermost first.
    #[inline]
    fn parts(&self, frame: &Frame<'_>, call: usize) -> Vec<Argument> {
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = std::collections::VecDeque::from([call]);
        while let Some(call) = pending.pop_front().filter(|_| parts.len() < MAX_PARTS) {
            let shows = &self.machine.operation(call).shows;
            for (position, &slot) in self.machine.operands(call).iter().enumerate() {
                if seen.insert(slot) {
                    pending.extend(self.calls.binary_search_by_key(&slot, |(slot, _)| *slot).ok());
                    parts.extend(shows.get(position).map(|show| Argument {
                        name: self.nodes[&slot].text.clone(),
                        value: report::capture(&self.machine, frame, slot, *show),
                    }));
                }
            }
        }
        parts
    }

    #[cold]
    #[inline]
    fn wrong_inputs(&self, wrong: WrongInputs, count: usize) -> Box<Mismatch> {
        let (index, actual) = match wrong {
            WrongInputs::TooFew => (self.machine.input_count() - 1, format!("{count} inputs")),
            WrongInputs::Type { index, found } => (index, found.to_owned()),
        };
        let ty = self.machine.type_of(index).map_or("_", Type::name);
        let mut mismatch = mismatch(&self.nodes[&index], Vec::new(), ty.to_owned(), actual);
        mismatch.explanation.clause += &format!(": {ty}");
        mismatch
    }
}

fn mismatch(
    clause: &Node,
    operands: Vec<Argument>,
    expected: String,
    actual: String,
) -> Box<Mismatch> {
    let (clause, location) = (clause.text.clone(), Some(clause.origin.clone()));
    let explanation = Explanation { clause, operands, location, ..Explanation::default() };
    Box::new(Mismatch { explanation, expected, actual })
}

/// The readable form: `x.shape matches [_, 3] && n == 2`.
impl fmt::Display for Check {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clauses: Vec<_> = self.0.guards.iter().map(Guard::to_string).collect();
        f.write_str(&if clauses.is_empty() { "true".into() } else { clauses.join(" && ") })
    }
}

impl fmt::Debug for Check {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Check({self})")
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { explanation, expected, actual } = self;
        write!(f, "`{}` is false: expected {expected}, found {actual}", explanation.clause)
    }
}

impl std::error::Error for Mismatch {}
