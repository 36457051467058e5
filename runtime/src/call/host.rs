//! Shows a running call to a guard in it that is false and does not panic.

use crate::failure::Exit;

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
