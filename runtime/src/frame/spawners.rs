//! The calls that spawned the running task, and where that task begins on the thread's stack.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{Location, RefUnwindSafe};
use std::sync::Arc;

use super::slots::{Slot, Thread, thread};
use super::{Link, Live, Placed, callers};
use crate::local;
use crate::site::Function;
use crate::value::glance::{Glance, Kinds};

/// One spawn keeps so many of its running calls,
const MAX_CALLS: usize = 16;
/// and a chain so many calls and spawns. It is copied, so no task keeps its ancestors alive.
const MAX_ENTRIES: usize = 32;

/// A chain of spawns, newest first, in one allocation.
#[derive(Clone, Default)]
pub(crate) struct Spawners(Option<Arc<[Entry]>>);

#[derive(Clone)]
enum Entry {
    /// The calls that follow were running when a task was spawned here.
    Spawn(&'static Location<'static>),
    Call {
        function: &'static Function,
        at: u32,
        kinds: Kinds,
        glance: Glance,
    },
    /// A call whose slot a deeper one had taken, or the rest of a chain that is too long.
    LeftOut,
}

// SAFETY: the cells of a glance are never written once it is in an entry.
unsafe impl Sync for Entry {}
impl RefUnwindSafe for Entry {}

/// Where the running task begins. Calls and failures from before belong to other tasks.
#[derive(Clone, Copy)]
pub(crate) struct Floor {
    /// The depth of its outermost calls.
    pub depth: usize,
    /// The thread's clock as it began, or was last polled.
    pub since: u64,
}

thread_local! {
    pub(crate) static FLOOR: Cell<Floor> = const { Cell::new(Floor { depth: 0, since: 0 }) };
    // Empty outside a task, so it needs no destructor.
    static CURRENT: Cell<ManuallyDrop<Spawners>> = const { Cell::new(ManuallyDrop::new(Spawners(None))) };
}

impl Spawners {
    /// The chain for a task that is spawned now.
    pub fn extended(place: &'static Location<'static>) -> Self {
        with_current(|older| {
            let older = older.entries();
            let thread = thread();
            let top = thread.depth.get();
            let calls = top.saturating_sub(FLOOR.get().depth).min(MAX_CALLS);
            let length = 1 + calls + older.len();
            let entries = (0..length.min(MAX_ENTRIES)).map(|index| match index {
                0 => Entry::Spawn(place),
                _ if index <= calls => Entry::of_call(thread, top - index),
                _ if index + 1 == MAX_ENTRIES && length > MAX_ENTRIES => Entry::LeftOut,
                _ => older[index - calls - 1].clone(),
            });
            Self(Some(entries.collect()))
        })
    }

    /// The chain of the task that is running on this thread.
    pub fn current() -> Self {
        with_current(|current| current.clone())
    }

    /// Gives the slot of each call in this thread's chain, and whether it is the newest of its
    /// spawn. It does not allocate.
    #[cfg(all(unix, feature = "output"))]
    pub fn visit_current(mut visit: impl FnMut(&Slot, bool)) {
        with_current(|current| {
            for pair in current.entries().windows(2) {
                let has_spawned = matches!(pair[0], Entry::Spawn(_));
                if let Some(call) = pair[1].to_live() {
                    call.slot.function.set(Some(call.function));
                    visit(&call.slot, has_spawned);
                }
            }
        });
    }

    /// Changes places with the chain of this thread.
    #[inline(always)]
    pub fn swap_with_current(&mut self) {
        local::with(&CURRENT, |current| {
            let mut other = current.take();
            std::mem::swap(self, &mut other);
            current.set(other);
        });
    }

    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr).map(<*const _>::addr)
            == other.0.as_ref().map(Arc::as_ptr).map(<*const _>::addr)
    }

    /// The calls of each spawn in turn, of which the first is linked as the spawner.
    pub fn frames(&self) -> impl Iterator<Item = Placed> {
        self.spawns().flat_map(|(place, mut calls)| {
            calls.iter_mut().take(1).for_each(|newest| newest.narrow(place.file(), place.line()));
            let mut frames: Vec<_> = callers(None, &calls).collect();
            for older in frames.iter_mut().filter(|it| it.frame.link == Link::OnStack) {
                older.frame.link = Link::OnSpawnerStack;
            }
            frames.iter_mut().take(1).for_each(|newest| newest.frame.link = Link::Spawner);
            frames
        })
    }

    /// Where the task was spawned, if no frame shows that.
    pub fn place_without_frame(&self) -> Option<&'static Location<'static>> {
        let (place, calls) = self.spawns().next()?;
        let holds = |call: &Live| call.function.point_on_line(place.file(), place.line()).is_some();
        (!calls.first().is_some_and(holds)).then_some(place)
    }

    pub fn is_cut(&self) -> bool {
        matches!(self.entries().last(), Some(Entry::LeftOut))
    }

    fn spawns(&self) -> impl Iterator<Item = (&'static Location<'static>, Vec<Live>)> {
        let spawns = self.entries().chunk_by(|_, next| !matches!(next, Entry::Spawn(_)));
        spawns.filter_map(|entries| match entries {
            [Entry::Spawn(place), calls @ ..] => {
                Some((*place, calls.iter().map_while(Entry::to_live).collect()))
            }
            _ => None,
        })
    }

    fn entries(&self) -> &[Entry] {
        self.0.as_deref().unwrap_or_default()
    }
}

/// The chain is out of the thread's cell meanwhile, since an allocator may have the attribute too.
fn with_current<T>(read: impl FnOnce(&Spawners) -> T) -> T {
    let mut current = Spawners::default();
    current.swap_with_current();
    let outcome = read(&current);
    current.swap_with_current();
    outcome
}

impl Entry {
    fn of_call(thread: &Thread, depth: usize) -> Self {
        let call = thread.slot_at(depth).and_then(|slot| {
            let (at, kinds, glance) = (slot.at.get(), slot.kinds.get(), slot.glance.clone());
            Some(Self::Call { function: slot.function.get()?, at, kinds, glance })
        });
        call.unwrap_or(Self::LeftOut)
    }

    fn to_live(&self) -> Option<Live> {
        let Self::Call { function, at, kinds, glance } = self.clone() else { return None };
        let mut slot = Slot::new();
        (slot.at, slot.kinds, slot.glance) = (at.into(), kinds.into(), glance);
        Some(Live { function, depth: 0, folded: 0, slot })
    }
}
