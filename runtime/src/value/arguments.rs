//! All the arguments that one call holds.

use super::encode::Formatting;
use super::glance::{Glance, Kinds, Strings};
use super::held::Held;
use super::{Argument, Missing, Value, decode};
use crate::site::Function;
use crate::table::Treatment;

/// The most that the arguments of one call take.
pub const ARGUMENT_BYTES: usize = 4_096;

pub trait Arguments {
    /// Gives the length written. There is a copy for each signature, so it only delegates.
    fn write(&self, room: &mut [u8; ARGUMENT_BYTES], formatting: Formatting<'_>) -> usize;
    fn glance(&self, into: &Glance) -> Kinds;
    fn strings(&self) -> Strings<'_>;
}

macro_rules! tuples {
    ($($name:ident)*) => {
        #[allow(non_snake_case, unused_assignments, unused_mut, unused_variables)]
        impl<$($name: Held),*> Arguments for ($($name,)*) {
            fn write(&self, room: &mut [u8; ARGUMENT_BYTES], formatting: Formatting<'_>) -> usize {
                let (($($name,)*), mut formatting, mut length) = (self, formatting, 0);
                let mut later = const { <[&str]>::len(&[$(stringify!($name)),*]) };
                $(
                    later = later.wrapping_sub(1);
                    length = $name.append(room, length, later, &mut formatting);
                )*
                length
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn glance(&self, into: &Glance) -> Kinds {
                let (($($name,)*), mut writer) = (self, into.writer());
                $(writer.push($name);)*
                writer.kinds
            }

            fn strings(&self) -> Strings<'_> {
                let (($($name,)*), mut strings, mut count) = (self, [&[][..]; 2], 0);
                $($name.keep_string(&mut strings, &mut count);)*
                strings
            }
        }
        tuples!(@shorter $($name)*);
    };
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
    (@shorter) => {};
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z A1 B1 C1 D1 E1 F1);

/// Formats the arguments of a call that is still running, or is unwinding.
pub fn format(function: &Function, held: &dyn Arguments) -> Vec<Argument> {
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
