//! Works out what each instruction may change, and which variables it may tie together.
//!
//! Types are unknown, so every doubt is settled in favour of "may".

use super::SymbolId;
use super::methods::{self, Receiver};
use crate::table::{Access, Body, Form, Instruction, Mention, RegionKind, Storage};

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
    /// Through `&` too: it may hold a cell.
    Owned,
    /// Even when passed by value: it may be a reference or a handle.
    Shared,
}

struct Analysis<'a> {
    body: &'a Body,
    exposure: Vec<Exposure>,
    /// Its declared type rules out anything but `Exposure::Plain`.
    is_plain: Vec<bool>,
}

/// `plain` says, for each name that the parameters bind, whether its type is plain.
pub fn effects(body: &Body, plain: &[bool]) -> Vec<Effect> {
    let mut analysis = Analysis { body, exposure: Vec::new(), is_plain: Vec::new() };
    for (id, variable) in body.variables.iter().enumerate() {
        let parameter = id.checked_sub(1).and_then(|at| plain.get(at));
        analysis.is_plain.push(variable.storage == Storage::Plain || parameter == Some(&true));
        analysis.exposure.push(match (parameter, variable.storage) {
            (Some(false), _) => Exposure::Shared,
            (_, Storage::Global) => Exposure::Owned,
            _ => Exposure::Plain,
        });
    }
    let mut pass = || body.instructions.iter().map(|it| analysis.effect(it)).collect();
    if body.regions.iter().any(|region| region.kind == RegionKind::Loop) {
        // What one round of a loop exposes is exposed from the start of the next.
        pass();
    }
    pass()
}

impl Analysis<'_> {
    fn effect(&mut self, instruction: &Instruction) -> Effect {
        let form = instruction.form;
        let receiver = match form {
            Form::Method => Some(methods::receiver(&instruction.callee)),
            Form::OwnMethod => Some(Receiver::Unknown),
            _ => None,
        };
        if receiver == Some(Receiver::Measured) {
            return Effect::default();
        }
        // The variables that the instruction can reach into, and the most that it is handed.
        let (mut reached, mut changes, mut handed) = (Vec::new(), Vec::new(), Exposure::Plain);
        let has_outputs = !instruction.outputs.is_empty();
        for (position, argument) in instruction.arguments.iter().enumerate() {
            let is_subject = position == 0 && (receiver.is_some() || form == Form::Store);
            for mention in argument.iter().filter(|mention| mention.access != Access::Read) {
                let variable = mention.variable as usize;
                let receiver = receiver.filter(|_| is_subject);
                let is_reached = self.is_reached(*mention, receiver);
                if is_reached && (has_outputs || !is_subject || !self.is_plain[variable]) {
                    reached.push(variable);
                }
                let is_changed = match form {
                    Form::Store => is_subject,
                    _ => is_reached || receiver == Some(Receiver::Advanced),
                };
                changes.extend(is_changed.then_some(variable));
                handed = handed.max(self.exposure[variable]);
            }
        }
        let is_function = matches!(form, Form::Function | Form::InnerFunction);
        let is_constructor = is_function && is_constructor(&instruction.callee);
        if form == Form::Pure || is_constructor || receiver == Some(Receiver::Viewed) {
            changes.clear();
        }
        changes.iter().for_each(|variable| self.expose(*variable, handed));

        let is_unknown = is_function || form == Form::Opaque || receiver == Some(Receiver::Unknown);
        let result = match form {
            Form::Deferred => Exposure::Shared,
            _ if is_unknown && !is_constructor => handed.max(Exposure::Owned),
            _ => handed,
        };
        let outputs = instruction.outputs.iter().map(|output| *output as usize);
        outputs.clone().for_each(|output| self.expose(output, result));
        // The two ends of a channel are tied, though no input is.
        if !reached.is_empty() || result != Exposure::Plain {
            reached.extend(outputs.filter(|output| !self.is_plain[*output]));
        }
        let mut shares = distinct(reached);
        if shares.len() < 2 {
            shares.clear();
        }
        shares.iter().for_each(|variable| self.expose(*variable, Exposure::Shared));
        Effect { changes: distinct(changes), shares }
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
        match self.exposure[variable] {
            Exposure::Plain => access == Access::BorrowMut,
            Exposure::Owned => access >= Access::Borrow,
            Exposure::Shared => true,
        }
    }

    fn expose(&mut self, variable: usize, exposure: Exposure) {
        if !self.is_plain[variable] {
            self.exposure[variable] = self.exposure[variable].max(exposure);
        }
    }
}

fn is_constructor(path: &str) -> bool {
    path.rsplit("::").next().is_some_and(|name| name.starts_with(char::is_uppercase))
}

fn distinct(mut symbols: Vec<SymbolId>) -> Vec<SymbolId> {
    symbols.sort_unstable();
    symbols.dedup();
    symbols
}
