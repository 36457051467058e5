//! Turns linked units into one list of steps.

use std::collections::HashMap;
use std::sync::Arc;
use std::{fmt, slice};

use super::link::{Linked, Target, first_reader};
use super::machine::{Assembler, Operation, Slot, Type};
use super::program::{Held, Parameter};
use super::run::{Compiled, Purpose, Site};
use super::{Error, ErrorKind, Plan};
use crate::ir::{Constant, ContextId, Operand, SymbolId, Unit};

#[inline]
pub fn compile(linked: Linked) -> Result<Plan, Error> {
    let root = &linked.units[0].definition;
    let mut compiler = Compiler {
        linked: &linked,
        assembler: Assembler::new(root.unit.inputs.len()),
        sites: Vec::new(),
        callers: Vec::new(),
        parameters: HashMap::new(),
    };
    compiler.declare_inputs();
    compiler.bind_parameters();
    let outputs = compiler.inline_all()?;
    let Compiler { assembler, sites, callers, .. } = compiler;
    let too_large = ErrorKind::unsupported("its values need more than 4 GiB at once");
    let machine =
        assembler.finish(&outputs).ok_or_else(|| Error::at(too_large, &root.unit, None))?;
    let parameters = linked.units.iter().flat_map(|unit| &unit.parameters);
    let watched = parameters.filter_map(|parameter| match parameter {
        Parameter::Weak(watched, _) => Some(watched.clone()),
        Parameter::Strong(..) => None,
    });
    Ok(Plan::new(Compiled {
        machine,
        sites,
        callers,
        watched: watched.collect(),
        size: linked.units[0].size,
        units: linked.units.into_iter().map(|unit| unit.definition).collect(),
    }))
}

struct Compiler<'a> {
    linked: &'a Linked,
    assembler: Assembler,
    sites: Vec<Site>,
    callers: Vec<Site>,
    parameters: HashMap<&'a str, Slot>,
}

/// One unit that is being inlined.
struct Activation<'a> {
    unit: &'a Unit,
    /// Its current statement.
    site: Site,
    slots: Vec<Option<Slot>>,
    /// The open scopes, each with the value that leaves it when dropped.
    scopes: Vec<(ContextId, Slot)>,
}

impl Activation<'_> {
    #[inline]
    fn error(&self, kind: ErrorKind) -> Error {
        Error::at(kind, self.unit, Some(self.site.statement))
    }

    fn read(&self, symbol: SymbolId) -> Result<Slot, ErrorKind> {
        let name = || self.unit.display_symbol(symbol).to_string();
        self.slots[symbol].ok_or_else(|| ErrorKind::UndefinedSymbol { name: name() })
    }
}

impl<'a> Compiler<'a> {
    fn root(&self) -> &'a Unit {
        &self.linked.units[0].definition.unit
    }

    #[inline]
    fn declare_inputs(&mut self) {
        let root = &self.linked.units[0].definition;
        for (slot, &symbol) in root.unit.inputs.iter().enumerate() {
            let named = || {
                let name = root.unit.symbols[symbol].type_name.as_deref()?;
                let mut types = self.linked.types.iter().flat_map(|it| [it.ty, it.list_type]);
                types.find(|ty| ty.name() == name)
            };
            if let Some(ty) = root.symbols[symbol].ty.or_else(named) {
                // The first type of an input is never refused.
                let _ = self.assembler.require(slot, ty);
            }
        }
    }

    /// Comes first, so that a dead parameter stops a run before any statement has had an effect.
    #[inline]
    fn bind_parameters(&mut self) {
        for (number, linked) in self.linked.units.iter().enumerate() {
            let unit = &linked.definition.unit;
            for (&symbol, parameter) in unit.params.iter().zip(&linked.parameters) {
                let name = unit.symbols[symbol].name.as_str();
                let slot = match parameter {
                    _ if self.parameters.contains_key(name) => continue,
                    Parameter::Strong(value, ty) => {
                        Some(self.assembler.constant(value.clone(), ty))
                    }
                    Parameter::Weak(_, steps) => steps.iter().fold(None, |operand, step| {
                        let purpose = Purpose::Parameter(symbol);
                        self.sites.push(Site { unit: number, statement: 0, caller: None, purpose });
                        self.assembler.call(step.clone(), Vec::from_iter(operand)).ok()
                    }),
                };
                self.parameters.extend(slot.map(|slot| (name, slot)));
            }
        }
    }

    #[inline]
    fn inline_all(&mut self) -> Result<Vec<Slot>, Error> {
        let mut callers = Vec::new();
        let mut current = self.activate(0, None)?;
        let inputs: Vec<_> = (0..current.unit.inputs.len()).collect();
        let root = self.root();
        self.write(&mut current, &root.inputs, &inputs).map_err(|kind| current.error(kind))?;
        loop {
            if current.site.statement < current.unit.statements.len() {
                let callee = self.statement(&mut current)?;
                callers.extend(callee.map(|callee| std::mem::replace(&mut current, callee)));
                continue;
            }
            self.move_to(&mut current, 0).map_err(|kind| current.error(kind))?;
            let outputs = current.unit.outputs.iter().map(|symbol| current.read(*symbol));
            let outputs: Result<Vec<_>, _> = outputs.collect();
            let outputs = outputs.map_err(|kind| current.error(kind))?;
            let Some(caller) = callers.pop() else {
                return self.typed(outputs).map_err(|kind| current.error(kind));
            };
            current = caller;
            self.complete(&mut current, &outputs).map_err(|kind| current.error(kind))?;
        }
    }

    fn typed(&self, outputs: Vec<Slot>) -> Result<Vec<Slot>, ErrorKind> {
        match outputs.iter().find(|slot| self.assembler.type_of(**slot).is_none()) {
            Some(slot) => Err(unknown_type(self.type_name(*slot))),
            None => Ok(outputs),
        }
    }

    #[inline]
    fn activate(&mut self, number: usize, caller: Option<usize>) -> Result<Activation<'a>, Error> {
        let unit = &self.linked.units[number].definition.unit;
        let mut activation = Activation {
            unit,
            site: Site { unit: number, statement: 0, caller, purpose: Purpose::Statement },
            slots: vec![None; unit.symbols.len()],
            scopes: Vec::new(),
        };
        for &symbol in &unit.params {
            let slot = self.parameters[unit.symbols[symbol].name.as_str()];
            self.write(&mut activation, &[symbol], &[slot])
                .map_err(|kind| Error::at(kind, unit, first_reader(unit, symbol)))?;
        }
        Ok(activation)
    }

    /// Compiles the current statement, or returns the unit that it calls.
    #[inline]
    fn statement(&mut self, at: &mut Activation<'a>) -> Result<Option<Activation<'a>>, Error> {
        let target = &self.linked.units[at.site.unit].targets[at.site.statement];
        let operands = self.operands(at, target).map_err(|kind| at.error(kind))?;
        let outcome = match target {
            Target::Unit(number) => {
                self.callers.push(at.site);
                let mut callee = self.activate(*number, Some(self.callers.len() - 1))?;
                let inputs = &callee.unit.inputs;
                self.write(&mut callee, inputs, &operands).map_err(|kind| at.error(kind))?;
                return Ok(Some(callee));
            }
            Target::Rename => self.complete(at, &operands),
            Target::Operation(operation) => {
                let inputs = &at.unit.statements[at.site.statement].inputs;
                let result = self.call(at, operation.clone(), operands, inputs, Purpose::Statement);
                result.and_then(|result| self.complete(at, &[result]))
            }
        };
        outcome.map(|()| None).map_err(|kind| at.error(kind))
    }

    /// Gives the statement's outputs their values, and goes on to the next.
    #[inline]
    fn complete(&mut self, at: &mut Activation<'a>, results: &[Slot]) -> Result<(), ErrorKind> {
        let outputs = &at.unit.statements[at.site.statement].outputs;
        if !outputs.is_empty() && outputs.len() != results.len() {
            return Err(ErrorKind::OutputCount { expected: results.len(), found: outputs.len() });
        }
        self.write(at, outputs, results)?;
        at.site.statement += 1;
        Ok(())
    }

    #[inline]
    fn write(
        &mut self,
        at: &mut Activation<'a>,
        symbols: &[SymbolId],
        slots: &[Slot],
    ) -> Result<(), ErrorKind> {
        for (&symbol, &slot) in symbols.iter().zip(slots) {
            if let Some(expected) = &at.unit.symbols[symbol].type_name {
                self.check_name(slot, expected, at.unit.display_symbol(symbol))?;
            }
            at.slots[symbol] = Some(slot);
        }
        Ok(())
    }

    /// An input of a loaded unit has only a name for its type, until a step takes it.
    fn type_name(&self, slot: Slot) -> Option<&'a str> {
        let declared = || self.root().symbols[self.root().inputs[slot]].type_name.as_deref();
        self.assembler.type_of(slot).map(Type::name).or_else(declared)
    }

    fn check_name(
        &self,
        slot: Slot,
        expected: &str,
        name: impl fmt::Display,
    ) -> Result<(), ErrorKind> {
        match self.type_name(slot) {
            Some(found) if found != expected => {
                let (expected, found) = (expected.to_owned(), found.to_owned());
                Err(ErrorKind::Type { name: name.to_string(), expected, found })
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn call(
        &mut self,
        at: &Activation<'a>,
        operation: Arc<Operation>,
        slots: Vec<Slot>,
        operands: &[Operand],
        purpose: Purpose,
    ) -> Result<Slot, ErrorKind> {
        let name = |position: usize| {
            super::report::operand_name(at.unit, at.site.statement, operands, position)
        };
        for (position, (slot, ty)) in slots.iter().zip(operation.parameters()).enumerate() {
            if self.assembler.type_of(*slot).is_none() {
                // Finding the name takes a search, which only an error is worth.
                let name = fmt::from_fn(|f| f.write_str(&name(position)));
                self.check_name(*slot, ty.name(), name)?;
            }
        }
        self.sites.push(Site { purpose, ..at.site });
        let result = self.assembler.call(operation, slots);
        result.map_err(|(position, wrong)| ErrorKind::wrong_type(name(position), wrong))
    }

    /// Leaves and enters scopes, until `context` is the innermost.
    #[inline]
    fn move_to(&mut self, at: &mut Activation<'a>, context: ContextId) -> Result<(), ErrorKind> {
        if at.scopes.last().map_or(0, |(id, _)| *id) == context {
            return Ok(());
        }
        let is_open =
            |id: &ContextId| *id == 0 || at.scopes.binary_search_by_key(id, |it| it.0).is_ok();
        let new: Vec<_> = at.unit.outward(context).take_while(|id| !is_open(id)).collect();
        let common = new.last().map_or(context, |id| at.unit.contexts[*id].parent);
        while let Some((_, exit)) = at.scopes.pop_if(|(id, _)| *id != common) {
            self.assembler.keep(exit);
        }
        for id in new.into_iter().rev() {
            let enter = self.linked.units[at.site.unit].scopes[id - 1].clone();
            let exit = self.call(at, enter, Vec::new(), &[], Purpose::Scope(id))?;
            at.scopes.push((id, exit));
        }
        Ok(())
    }

    #[inline]
    fn operands(
        &mut self,
        at: &mut Activation<'a>,
        target: &Target,
    ) -> Result<Vec<Slot>, ErrorKind> {
        let statement = &at.unit.statements[at.site.statement];
        let (expected, types) = match target {
            Target::Unit(number) => {
                (self.linked.units[*number].definition.unit.inputs.len(), &[][..])
            }
            Target::Operation(operation) => (operation.parameters().len(), operation.parameters()),
            Target::Rename => (1, &[][..]),
        };
        if statement.inputs.len() != expected {
            return Err(ErrorKind::InputCount { expected, found: statement.inputs.len() });
        }
        self.move_to(at, statement.context)?;
        let mut held =
            self.linked.units[at.site.unit].definition.bindings[at.site.statement].held.iter();
        let operands = statement.inputs.iter().enumerate();
        operands.map(|(i, it)| self.operand(at, it, &mut held, types.get(i).copied())).collect()
    }

    /// Recurses only as deep as a list's type, or as the reader of JSON allows.
    #[inline]
    fn operand(
        &mut self,
        at: &Activation<'a>,
        operand: &Operand,
        held: &mut slice::Iter<'_, Held>,
        wanted: Option<&Type>,
    ) -> Result<Slot, ErrorKind> {
        let items = match operand {
            Operand::Symbol(symbol) => return at.read(*symbol),
            Operand::Constant(constant) => return self.constant(constant, held.next()),
            Operand::List(items) => items,
        };
        let own = held.next();
        let slots = items.iter().map(|item| self.operand(at, item, held, None));
        let slots = slots.collect::<Result<Vec<_>, _>>()?;
        let list = if let Some(Held::List(list)) = own {
            *list
        } else {
            let item = slots.first().and_then(|slot| self.type_name(*slot));
            let known = self.linked.types.iter().find(|known| match item {
                Some(item) => known.ty.name() == item,
                None => wanted.is_some_and(|wanted| known.list_type.id() == wanted.id()),
            });
            known.ok_or_else(|| unknown_type(item.or(wanted.map(Type::name))))?.list
        };
        self.call(at, Arc::new(list(slots.len())), slots, items, Purpose::List)
    }

    #[inline]
    fn constant(&mut self, constant: &Constant, held: Option<&Held>) -> Result<Slot, ErrorKind> {
        if let Some(Held::Constant(value, ty)) = held {
            return Ok(self.assembler.constant(value.clone(), ty));
        }
        let name = &constant.type_name;
        let known = self.linked.types.iter().find(|known| known.ty.name() == name);
        let (Some(known), Some(text)) = (known, &constant.text) else {
            let reason = format!("a constant of type `{name}` cannot be loaded; use a parameter");
            return Err(ErrorKind::unsupported(reason));
        };
        let invalid = || ErrorKind::unsupported(format!("a constant is not a valid `{name}`"));
        Ok(self.assembler.constant(known.parse(text).ok_or_else(invalid)?, known.ty))
    }
}

fn unknown_type(name: Option<&str>) -> ErrorKind {
    let name = name.unwrap_or("_");
    ErrorKind::unsupported(format!("type `{name}` is not known; pass it to `define_type`"))
}
