//! Gives the arguments of a call their names.

use super::layout::{ARGUMENT_BYTES, Arguments};
use super::{Argument, Missing, Value, decode};
use crate::site::Function;
use crate::table::Treatment;

/// Formats the arguments of a call that is still running, or is unwinding.
pub fn format(function: &Function, held: Arguments<'_>) -> Vec<Argument> {
    let mut bytes = Box::new([0; ARGUMENT_BYTES]);
    let is_refused = super::Capture::current() == Some(super::Capture::Builtin);
    let length =
        held.write(&mut bytes, if is_refused { Err(Missing::BuiltinOnly) } else { Ok(None) });
    decode(function, &bytes[..length])
}

pub fn decode(function: &Function, encoded: &[u8]) -> Vec<Argument> {
    let mut frames = decode::frames(encoded);
    name(function, |type_name| decode::value(frames.next().unwrap_or_default(), type_name))
}

/// Lists the arguments of `function`, asking `next` for each that its calls hold.
pub fn name(function: &Function, mut next: impl FnMut(&str) -> Value) -> Vec<Argument> {
    let table = function.table();
    let captures =
        table.captures.iter().filter(|capture| function.has_parameter(capture.parameter));
    let arguments = captures.map(|capture| {
        let parameter = &table.parameters[capture.parameter as usize];
        let (name, type_name) = match capture.binding.as_str() {
            "" => (parameter.name.as_str(), parameter.type_name.as_str()),
            part => (part, "_"),
        };
        let missing = |why| Value::Missing { type_name: type_name.to_owned(), why };
        let value = match capture.treatment {
            Treatment::Probed => next(type_name),
            Treatment::Skipped => missing(Missing::Skipped),
            Treatment::NeedsShow => missing(Missing::NeedsShow),
            Treatment::NoRoom => missing(Missing::NoRoom),
        };
        Argument { name: name.to_owned(), value }
    });
    arguments.collect()
}
