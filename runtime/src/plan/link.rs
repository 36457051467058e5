//! Finds what each name in a program stands for.

use std::collections::HashMap;
use std::sync::Arc;

use super::known::Known;
use super::machine::Operation;
use super::program::{Definition, Library, Parameter, Program};
use super::{Error, ErrorKind, op};
use crate::ir::{ContextKind, Kind, SymbolId, Unit};

/// Inlining stops at this many statements, operands and symbols together.
const MAX_WORK: usize = 16_000_000;

/// A program's own unit, and then each that it reaches.
pub struct Linked {
    pub units: Vec<LinkedUnit>,
    pub types: Vec<Known>,
}

pub struct LinkedUnit {
    pub definition: Arc<Definition>,
    /// For each statement.
    pub targets: Vec<Target>,
    /// For each param.
    pub parameters: Vec<Parameter>,
    /// For each context but the body.
    pub scopes: Vec<Arc<Operation>>,
    /// Its statements, with those of a callee in place of each call.
    pub size: usize,
    work: usize,
}

pub enum Target {
    Unit(usize),
    Operation(Arc<Operation>),
    /// An assignment, which only gives a value another name.
    Rename,
}

#[inline]
pub fn link(program: &Program) -> Result<Linked, Error> {
    let library = program.library.lock();
    let mut units = vec![start(&program.definition, &library)?];
    let mut numbers = HashMap::from([(Arc::as_ptr(&program.definition), 0)]);
    let (mut path, mut is_on_path) = (vec![0], vec![true]);
    while let Some(&current) = path.last() {
        let (definition, index) = (units[current].definition.clone(), units[current].targets.len());
        let fail = |kind| Error::at(kind, &definition.unit, Some(index));
        let Some(statement) = definition.unit.statements.get(index) else {
            is_on_path[current] = false;
            path.pop();
            continue;
        };
        let name = &*statement.callee;
        let (mut size, mut work) = (1, 1 + statement.leaf_operands().count());
        let target = if let Some(operation) = &definition.bindings[index].operation {
            Target::Operation(operation.clone())
        } else if statement.kind == Kind::Call {
            let unknown = || fail(ErrorKind::UnknownUnit { name: name.to_owned() });
            let callee = library.units.get(name).ok_or_else(unknown)?;
            let number = *numbers.entry(Arc::as_ptr(callee)).or_insert(units.len());
            if number == units.len() {
                // This statement comes up again when the callee is done.
                units.push(start(callee, &library)?);
                is_on_path.push(true);
                path.push(number);
                continue;
            }
            if is_on_path[number] {
                let cycle = path.iter().skip_while(|at| **at != number).chain([&number]);
                let cycle = cycle.map(|at| units[*at].definition.unit.name.clone()).collect();
                return Err(fail(ErrorKind::CyclicUnit { cycle }));
            }
            (size, work) = (units[number].size, work + units[number].work);
            Target::Unit(number)
        } else if statement.kind == Kind::Ast && name == "=" {
            Target::Rename
        } else {
            let defined = library.operations.get(name).cloned();
            Target::Operation(defined.map_or_else(|| op::find(name), Ok).map_err(fail)?)
        };
        let unit = &mut units[current];
        (unit.size, unit.work) = (unit.size + size, unit.work + work);
        unit.targets.push(target);
        if unit.work > MAX_WORK {
            return Err(fail(ErrorKind::unsupported(format!(
                "with its calls inlined, it has over {MAX_WORK} statements, operands and symbols"
            ))));
        }
    }
    Ok(Linked { units, types: library.known_types() })
}

#[inline]
fn start(definition: &Arc<Definition>, library: &Library) -> Result<LinkedUnit, Error> {
    let unit = &definition.unit;
    let parameters = unit.params.iter().map(|&symbol| {
        let name = &unit.symbols[symbol].name;
        library.parameters.get(name).cloned().ok_or_else(|| {
            let kind = ErrorKind::UnboundParameter { name: name.clone() };
            Error::at(kind, unit, first_reader(unit, symbol))
        })
    });
    let scopes = unit.contexts.iter().enumerate().skip(1).map(|(id, context)| {
        let found = match (&definition.scopes[id], &context.kind) {
            (Some(own), _) => Ok(own.clone()),
            (None, ContextKind::Scope(name)) => {
                library.scopes.get(&**name).cloned().ok_or_else(|| ErrorKind::UnknownOperation {
                    name: name.to_string(),
                    candidates: Vec::new(),
                })
            }
            (None, kind) => Err(ErrorKind::unsupported(format!("a plan cannot run `{kind}`"))),
        };
        found.map_err(|kind| Error::at(kind, unit, Some(unit.extents()[id].start)))
    });
    Ok(LinkedUnit {
        definition: definition.clone(),
        targets: Vec::with_capacity(unit.statements.len()),
        parameters: parameters.collect::<Result<_, _>>()?,
        scopes: scopes.collect::<Result<_, _>>()?,
        size: 0,
        work: unit.symbols.len() + unit.contexts.len() + unit.outputs.len(),
    })
}

pub fn first_reader(unit: &Unit, symbol: SymbolId) -> Option<usize> {
    unit.statements.iter().position(|statement| statement.reads().any(|read| read == symbol))
}
