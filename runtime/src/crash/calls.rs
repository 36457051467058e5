//! The calls of the thread that is dying, with their secrets taken out.

use crate::frame::slots::{Slot, thread};
use crate::frame::spawners::{FLOOR, Spawners};
use crate::recorder::entry::{self, Entry, flag};
use crate::recorder::secrets::Secrets;
use crate::recorder::{recent, thread};
use crate::site::Function;
use crate::value::redact::Redaction;

/// Every slot, and a chain of spawners.
const MAX_RUNNING: usize = 320;

pub type Call = (&'static Function, Entry);

/// A list that lives on the stack.
pub struct Calls<const N: usize> {
    calls: [Option<Call>; N],
    length: usize,
}

pub struct Evidence {
    /// Newest first. Those that spawned the task follow, so depths only tell what is left out.
    pub running: Calls<MAX_RUNNING>,
    /// Newest first.
    pub recent: Calls<{ recent::MAX_CALLS }>,
}

impl Evidence {
    pub const EMPTY: Self = Self { running: Calls::EMPTY, recent: Calls::EMPTY };

    pub fn gather(&mut self) {
        let number = thread::name().owner;
        let mut add = |slot: &Slot, depth, flags| {
            let Some(function) = slot.function.get() else { return };
            let (at, running) = (slot.at.get() as u16, Entry::running(function, slot, depth));
            self.running.push(function, Entry { thread: number, at, flags, ..running });
        };
        let floor = FLOOR.get().depth;
        // Spawners take the depths below the floor, so all are raised to make room.
        let raised = if floor == 0 { 0 } else { MAX_RUNNING };
        let thread = thread();
        for depth in thread.known_depths().take_while(|depth| *depth >= floor) {
            thread.slot_at(depth).into_iter().for_each(|slot| add(slot, depth + raised, 0));
        }
        let mut depths = (0..floor + raised).rev();
        Spawners::visit_current(|slot, has_spawned| {
            let flags = if has_spawned { flag::SPAWNER } else { 0 };
            depths.next().into_iter().for_each(|depth| add(slot, depth, flags));
        });
        for entry in recent::of_this_thread() {
            // What is left of the values belongs in the report, whatever their task.
            let entry = Entry { task: 0, ..entry };
            entry::function_of(entry.function)
                .into_iter()
                .for_each(|it| self.recent.push(it, entry));
        }
    }
}

impl<const N: usize> Calls<N> {
    const EMPTY: Self = Self { calls: [None; N], length: 0 };

    /// Strings are left out, since the search for secrets in them allocates.
    fn push(&mut self, function: &'static Function, mut entry: Entry) {
        let secrets = Redaction::try_with_current(|it| Secrets::of(&function.outline(), it));
        secrets.unwrap_or(Secrets::ALL).hide(&mut entry.values, |_| true);
        entry.values.remove_text();
        entry.flags &= !(flag::TEXT | flag::FLOOR);
        if let Some(place) = self.calls.get_mut(self.length) {
            *place = Some((function, entry));
            self.length += 1;
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Call> + Clone {
        self.calls[..self.length].iter().flatten()
    }

    pub fn get(&self, index: usize) -> Option<&Call> {
        self.calls.get(index)?.as_ref()
    }
}
