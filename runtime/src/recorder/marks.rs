//! What the recorder learns of a function at its first call, and keeps in its descriptor.

use std::sync::atomic::Ordering::Relaxed;

use super::secrets::{self, Secrets};
use super::values::Values;
use crate::frame::slots::Slot;
use crate::site::Function;
use crate::value::layout::Arguments;
use crate::value::redact::Redaction;

/// The lowest byte of `Function::mark`. Two bytes of `Secrets` follow it.
const IS_MARKED: u8 = 1;

/// Gives the values without their secrets, and whether the starts of strings may be added.
#[inline(never)]
pub fn conceal(
    function: &Function,
    slot: &Slot,
    arguments: Arguments<'_>,
    may_keep_text: bool,
) -> (Values, bool) {
    let (mut values, strings) = (Values::of(slot), arguments.strings());
    secrets_of(function).hide(&mut values, |index| secrets::announces(strings.get(index)));
    let keeps_text =
        may_keep_text && values.hidden == 0 && secrets::search(function, &mut values, strings);
    (values, keeps_text)
}

#[inline(always)]
pub fn secrets_of(function: &Function) -> Secrets {
    let mark = match function.mark.load(Relaxed) {
        0 => introduce(function),
        mark => mark,
    };
    let [_, named, announced, _] = mark.to_le_bytes();
    Secrets { named, announced }
}

/// Two threads may both describe a function, which does no harm.
#[cold]
#[inline(never)]
fn introduce(function: &Function) -> u32 {
    let (_errno, outline) = (crate::errno::keep(), function.outline());
    let secrets = Redaction::try_with_current(|redaction| Secrets::of(&outline, redaction));
    let Secrets { named, announced } = secrets.unwrap_or(Secrets::ALL);
    #[cfg(feature = "output")]
    crate::value::user::shielded(|| {
        super::store::Store::current()?.file().map(|file| file.describe(function))
    });
    let mark = u32::from_le_bytes([IS_MARKED, named, announced, 0]);
    function.mark.store(if secrets.is_some() { mark } else { 0 }, Relaxed);
    mark
}
