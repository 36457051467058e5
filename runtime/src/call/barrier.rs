//! Sets a task apart from whatever its thread was running before.

use crate::failure::parked::{self, Parked};
use crate::failure::{self, panics};
use crate::frame::slots::thread;
use crate::frame::spawners::{FLOOR, Floor, Spawners};
use crate::local;

/// Holds a slot without a function, so that no failure above it is at the depth of the callees of
/// the call below it.
pub(crate) struct Barrier<'a> {
    own: Floor,
    outer: Floor,
    /// Holds the chain of the task below meanwhile.
    spawners: &'a mut Spawners,
    has_lent: bool,
}

impl<'a> Barrier<'a> {
    /// `parked` is what [`Self::park`] kept at the end of the task's last poll.
    #[inline(always)]
    pub fn raise(spawners: &'a mut Spawners, parked: &mut Option<Box<Parked>>) -> Self {
        let own = {
            let thread = thread();
            if thread.needs_attention.get() {
                failure::settle();
            }
            let since = thread.clock.get();
            thread.slot(thread.claim_slowly()).fill_as_barrier(since);
            Floor { depth: thread.depth.get(), since }
        };
        spawners.swap_with_current();
        let has_lent = parked.is_some();
        if has_lent {
            lend(parked, own);
        }
        Self { own, outer: local::with(&FLOOR, |floor| floor.replace(own)), spawners, has_lent }
    }

    /// Takes the errors that the task may yet report or unwrap, perhaps on another thread.
    #[inline(always)]
    pub fn park(&self, parked: &mut Option<Box<Parked>>) {
        if self.has_failures() {
            *parked = parked::park(None, self.own.since, self.own.depth as u32);
        }
    }

    #[inline(always)]
    fn has_failures(&self) -> bool {
        self.has_lent || thread().clock.get() != self.own.since
    }
}

impl Drop for Barrier<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.has_failures() {
            panics::finish_since(self.own.since);
            parked::discard(self.own.depth as u32);
        }
        local::with(&FLOOR, |floor| floor.set(self.outer));
        self.spawners.swap_with_current();
        thread().depth.set(self.own.depth - 1);
    }
}

#[cold]
fn lend(parked: &mut Option<Box<Parked>>, floor: Floor) {
    parked.take().into_iter().for_each(|parked| parked::lend(*parked, floor.depth as u32));
}
