//! Shows a running call to a guard in it that is false and does not panic.

use super::passage::Claim;
use crate::failure::Exit;
use crate::frame::slots::with_thread;
use crate::site::Function;
use crate::value::arguments::Arguments;

pub trait Host {
    fn lend(&self, report: impl FnOnce(Option<Exit<'_>>));
}

/// For a guard in a function without a frame.
impl Host for () {
    #[inline(always)]
    fn lend(&self, report: impl FnOnce(Option<Exit<'_>>)) {
        report(None);
    }
}

/// The newest call, which has not given up its slot.
#[inline(always)]
pub(super) fn running<'a>(
    function: &'static Function,
    claim: Claim,
    at: u16,
    arguments: &'a dyn Arguments,
) -> Exit<'a> {
    with_thread(|thread| {
        let (since, depth, has_slot) = match claim {
            Claim::Slot(token) => (thread.slot(token).since(), token.depth(), true),
            Claim::Since(since) => (since, thread.depth.get(), false),
        };
        Exit { function, arguments, at, since, depth, has_slot }
    })
}
