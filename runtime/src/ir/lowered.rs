//! Makes a unit from the table that the macro wrote.

use std::collections::HashMap;

use super::effects::effects;
use super::flow::Flow;
use super::{Context, ContextKind, Kind, Operand, Statement, Symbol, Unit, methods};
use crate::location::Location;
use crate::table::{Body, Form, Mention, Range, RegionKind, Storage};

impl Unit {
    /// `types` has each parameter's type as written. `locate` gives the function's own place
    /// for an unknown range.
    pub(crate) fn from_body(
        name: &str,
        types: &[&str],
        body: &Body,
        locate: impl Fn(Range) -> Location,
    ) -> Self {
        let locate = |range| crate::origin::follow(locate(range));
        let mut symbols = symbols(body);
        let mut given = Vec::new();
        for (at, bound) in body.bound.iter().enumerate() {
            let type_name = types.get(at).copied().unwrap_or_default();
            if *bound == 1 && !type_name.is_empty() {
                symbols[given.len() + 1].type_name = Some(type_name.to_owned().into());
            }
            given.resize(given.len() + *bound as usize, type_name);
        }
        let index = |id: u32| id as usize;
        let contexts = body.regions.iter().map(|region| Context {
            kind: context_kind(region.kind),
            parent: index(region.parent),
            condition: region.condition.map(index),
            choice: region.choice.map(index),
            last_run: None,
            origin: locate(region.range),
        });
        let mut statements = Vec::with_capacity(body.instructions.len());
        for (instruction, effect) in body.instructions.iter().zip(effects(body, &given)) {
            statements.push(Statement {
                kind: kind(instruction.form),
                callee: instruction.callee.clone().into(),
                inputs: instruction.arguments.iter().map(|argument| operand(argument)).collect(),
                outputs: instruction.outputs.iter().map(|id| index(*id)).collect(),
                changes: effect.changes,
                shares: effect.shares,
                leaves: instruction.leaves.map(index),
                context: index(instruction.region),
                origin: locate(instruction.range),
            });
        }
        let returns = body.instructions.iter().any(|it| it.outputs.contains(&0));
        let mut unit = Self {
            name: name.to_owned(),
            origin: locate(Range::default()),
            symbols,
            inputs: Vec::new(),
            params: Vec::new(),
            outputs: if returns { vec![0] } else { Vec::new() },
            contexts: contexts.collect(),
            statements,
        };
        for symbol in Flow::of(&unit).unwritten() {
            if (1..=given.len()).contains(&symbol) {
                unit.inputs.push(symbol);
            } else if body.variables[symbol].storage == Storage::Global {
                unit.params.push(symbol);
            }
        }
        unit.find_last_runs();
        unit
    }

    /// Follows each closure through temporaries, to a call such as `collect` that finishes it.
    fn find_last_runs(&mut self) {
        let mut last_run = vec![None; self.symbols.len()];
        for (index, statement) in self.statements.iter().enumerate().rev() {
            let end = match statement.outputs[..] {
                _ if statement.kind != Kind::Api && methods::finishes(&statement.callee) => {
                    Some(index)
                }
                [output] if self.symbols[output].name.is_empty() => last_run[output],
                _ => None,
            };
            for symbol in statement.reads().filter(|symbol| self.symbols[*symbol].name.is_empty()) {
                last_run[symbol] = last_run[symbol].max(end);
            }
        }
        for context in self.contexts.iter_mut().filter(|context| context.kind.is_deferred()) {
            context.last_run = context.condition.and_then(|itself| last_run[itself]);
        }
    }
}

fn symbols(body: &Body) -> Vec<Symbol> {
    let mut counts = HashMap::new();
    let names = body.variables.iter().map(|variable| {
        let name = variable.name.as_str();
        match *counts.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            count if count > 1 && !name.is_empty() => format!("{name}#{count}"),
            _ => name.to_owned(),
        }
    });
    names.map(|name| Symbol { name, type_name: None }).collect()
}

fn operand(mentions: &[Mention]) -> Operand {
    let symbol = |mention: &Mention| Operand::Symbol(mention.variable as usize);
    match mentions {
        [only] => symbol(only),
        _ => Operand::List(mentions.iter().map(symbol).collect()),
    }
}

fn kind(form: Form) -> Kind {
    match form {
        Form::Pure | Form::Store | Form::Opaque | Form::Deferred => Kind::Ast,
        Form::Function | Form::InnerFunction => Kind::Api,
        Form::Method | Form::OwnMethod => Kind::Method,
        Form::Value => Kind::Layer,
    }
}

fn context_kind(kind: RegionKind) -> ContextKind {
    match kind {
        RegionKind::Body => ContextKind::Body,
        RegionKind::Block => ContextKind::Block,
        RegionKind::If => ContextKind::If,
        RegionKind::Else => ContextKind::Else,
        RegionKind::Arm => ContextKind::Arm,
        RegionKind::Loop => ContextKind::Loop,
        RegionKind::Closure => ContextKind::Closure,
        RegionKind::Unsafe => ContextKind::Unsafe,
        RegionKind::Async => ContextKind::Async,
    }
}
