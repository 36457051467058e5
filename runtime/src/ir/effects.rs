//! Works out what each instruction may change, and which variables it may tie together.
//!
//! Types are unknown, so every doubt is settled in favour of "may".

use super::SymbolId;
use super::methods::{self, Receiver};
use crate::order;
use crate::table::{Access, Body, Form, Instruction, Mention, RegionKind, Storage, is_plain_type};

#[derive(Default)]
pub struct Effect {
    pub changes: Vec<SymbolId>,
    pub shares: Vec<SymbolId>,
}

/// How a variable can be changed by others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    /// Only through `&mut`.
    Plain,
    /// The same, but its methods are not std's.
    Custom,
    /// Through `&` too: it may hold a cell.
    Owned,
    /// Even when passed by value: it may be a reference or a handle.
    Shared,
}

struct Facts {
    exposure: Exposure,
    /// Its declared type rules out anything but `Exposure::Plain`.
    is_plain: bool,
    /// It is `mut`, or may be a `&mut`.
    is_writable: bool,
    /// For a parameter, the sort of cell that another parameter may refer to as well.
    cell: Option<&'static str>,
}

struct Analysis<'a> {
    body: &'a Body,
    facts: Vec<Facts>,
    parameter_count: usize,
}

/// `types` has the written type for each name that the parameters bind.
pub fn effects(body: &Body, types: &[&str]) -> Vec<Effect> {
    let facts = body.variables.iter().enumerate().map(|(id, variable)| {
        Facts::new(variable.storage, id.checked_sub(1).and_then(|at| types.get(at)).copied())
    });
    let mut analysis = Analysis { body, facts: facts.collect(), parameter_count: types.len() };
    let mut pass = || body.instructions.iter().map(|it| analysis.effect(it)).collect();
    if body.regions.iter().any(|region| region.kind == RegionKind::Loop) {
        // What one round of a loop exposes is exposed from the start of the next.
        pass();
    }
    pass()
}

impl Facts {
    fn new(storage: Storage, parameter: Option<&str>) -> Self {
        let is_plain = storage.is_plain() || parameter.is_some_and(is_plain_type);
        let foreign = parameter.filter(|_| !is_plain);
        Self {
            exposure: match storage {
                _ if foreign.is_some() => Exposure::Shared,
                Storage::Global => Exposure::Owned,
                _ => Exposure::Plain,
            },
            is_plain,
            is_writable: storage.is_mutable()
                || foreign.is_some_and(|ty| !ty.starts_with('&') || ty.contains("mut")),
            cell: foreign.and_then(sort_of_cell),
        }
    }

    fn expose(&mut self, exposure: Exposure) {
        if !self.is_plain {
            self.exposure = self.exposure.max(exposure);
        }
    }

    fn is_frozen(&self) -> bool {
        self.is_plain && !self.is_writable
    }
}

impl Analysis<'_> {
    fn effect(&mut self, instruction: &Instruction) -> Effect {
        let (form, receiver) = (instruction.form, self.receiver(instruction));
        if receiver == Some(Receiver::Measured) {
            return Effect::default();
        }
        // The variables that the instruction can reach into, and the most that it is handed.
        let (mut reached, mut changes, mut handed) = (Vec::new(), Vec::new(), Exposure::Plain);
        let has_outputs = !instruction.outputs.is_empty();
        for (position, argument) in instruction.arguments.iter().enumerate() {
            let is_subject = position == 0 && (receiver.is_some() || form == Form::Store);
            let receiver = receiver.filter(|_| is_subject);
            for mention in argument.iter().filter(|mention| mention.access != Access::Read) {
                let variable = mention.variable as usize;
                let (facts, is_reached) =
                    (&self.facts[variable], self.is_reached(*mention, receiver));
                if is_reached && (has_outputs || !is_subject || !facts.is_plain) {
                    reached.push(variable);
                    self.aliases(facts).for_each(|alias| reached.push(alias));
                }
                let is_changed = match form {
                    Form::Store => is_subject,
                    _ => is_reached || receiver == Some(Receiver::Advanced) && !facts.is_frozen(),
                };
                if is_changed {
                    changes.push(variable);
                }
                handed = handed.max(facts.exposure);
            }
        }
        let is_function = matches!(form, Form::Function | Form::InnerFunction);
        let made = is_function.then(|| constructed(&instruction.callee)).flatten();
        // A `for` advances its iterator.
        let is_pure = form == Form::Pure && instruction.callee != "for";
        if is_pure || made == Some(Exposure::Plain) || receiver == Some(Receiver::Viewed) {
            changes.clear();
        } else if made.is_some() {
            // The new value's `Drop` may write through what it was given.
            changes.retain(|variable| self.facts[*variable].is_writable);
        }
        changes.iter().for_each(|variable| self.facts[*variable].expose(handed));

        let is_unknown = is_function || form == Form::Opaque || receiver == Some(Receiver::Unknown);
        let result = handed.max(made.unwrap_or(match form {
            Form::Deferred => Exposure::Shared,
            _ if is_unknown => Exposure::Owned,
            _ => Exposure::Plain,
        }));
        let is_lent = reached.iter().any(|variable| self.facts[*variable].is_writable);
        // The two ends of a channel are tied, though no input is.
        let is_tied = !reached.is_empty() || result >= Exposure::Owned;
        for output in instruction.outputs.iter().map(|output| *output as usize) {
            let facts = &mut self.facts[output];
            facts.expose(result);
            if is_tied && !facts.is_plain {
                facts.is_writable |= is_lent;
                reached.push(output);
            }
        }
        order::sort_distinct(&mut changes);
        order::sort_distinct(&mut reached);
        let mut shares = reached;
        if shares.len() < 2 {
            shares.clear();
        }
        shares.iter().for_each(|variable| self.facts[*variable].expose(Exposure::Shared));
        Effect { changes, shares }
    }

    /// What a method does with its receiver.
    fn receiver(&self, call: &Instruction) -> Option<Receiver> {
        // Any two of these signs outweigh a name that std has too.
        let is_suspect = |mention: &Mention| {
            let facts = &self.facts[mention.variable as usize];
            let signs =
                [facts.is_writable, facts.exposure > Exposure::Plain, call.outputs.is_empty()];
            mention.access != Access::Read
                && !facts.is_plain
                && signs.into_iter().filter(|sign| *sign).count() >= 2
        };
        let is_doubted =
            || methods::is_ambiguous(&call.callee) && call.arguments[0].iter().any(is_suspect);
        match call.form {
            Form::Method if !is_doubted() => Some(methods::receiver(&call.callee)),
            Form::Method | Form::OwnMethod => Some(Receiver::Unknown),
            _ => None,
        }
    }

    fn is_reached(&self, mention: Mention, receiver: Option<Receiver>) -> bool {
        let variable = mention.variable as usize;
        let is_temporary = self.body.variables[variable].name.is_empty();
        let access = mention.access.max(match receiver {
            _ if is_temporary => Access::Move,
            None => Access::Move,
            Some(Receiver::Unknown) => Access::BorrowMut,
            Some(_) => Access::Borrow,
        });
        match self.facts[variable].exposure {
            _ if self.facts[variable].is_frozen() => false,
            Exposure::Plain | Exposure::Custom => access == Access::BorrowMut,
            Exposure::Owned => access >= Access::Borrow,
            Exposure::Shared => true,
        }
    }

    /// The parameters that may refer to the same cell as this variable.
    fn aliases(&self, of: &Facts) -> impl Iterator<Item = SymbolId> {
        let count = if of.cell.is_some() { self.parameter_count } else { 0 };
        (1..=count).filter(move |parameter| self.facts[*parameter].cell == of.cell)
    }
}

/// What a function makes, if it only puts its arguments into a new value.
fn constructed(path: &str) -> Option<Exposure> {
    let mut segments = path.rsplit("::");
    match (segments.next()?, segments.next()) {
        ("Some" | "Ok" | "Err", _) => Some(Exposure::Plain),
        ("new" | "with_capacity", Some(owner)) if is_plain_type(owner) => Some(Exposure::Plain),
        (name, _) => name.starts_with(char::is_uppercase).then_some(Exposure::Custom),
    }
}

fn sort_of_cell(ty: &str) -> Option<&'static str> {
    let names = ["RefCell", "Cell", "Mutex", "RwLock", "Atomic", "*", "Sender", "Receiver"];
    let name = names.into_iter().find(|name| ty.contains(name))?;
    Some(if name == "Receiver" { "Sender" } else { name })
}
