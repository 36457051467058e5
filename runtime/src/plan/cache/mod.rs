//! Plans, kept behind the guards under which they are valid.

mod view;

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::machine::Inputs;
use super::{Check, Key, Mismatch, Plan, report};
use crate::guard::Explanation;
use crate::on_demand::on_demand;
use view::View;

/// A bounded cache of plans that any number of threads can share.
///
/// A [`Key`] selects a list of entries, and the first whose [`Check`] passes is the hit. A hit
/// takes no lock, allocates nothing and writes nothing that another thread reads often.
pub struct Cache {
    capacity: usize,
    warn_after: u64,
    /// Changes with the entries, to a number that no cache has had.
    version: Arc<AtomicU64>,
    first_version: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    shelves: HashMap<Key, Shelf>,
    /// The hits of the views that are gone are included.
    stats: Stats,
    /// The hits of each view, which only its own thread writes.
    counters: Vec<Arc<AtomicU64>>,
}

#[derive(Default)]
struct Shelf {
    entries: Entries,
    compilations: u64,
}

type Entries = Arc<[(Check, Plan)]>;

/// What a [`Cache`] has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Look-ups that found a plan.
    pub hits: u64,
    /// Look-ups that did not.
    pub misses: u64,
    /// Plans that it was given, kept or not.
    pub compilations: u64,
    /// Plans that it had no room for.
    pub refused: u64,
    /// Entries that it dropped because something that they hold weakly was gone.
    pub dropped: u64,
    /// The entries that it holds now.
    pub entries: usize,
}

/// Why a [`Cache`] had no plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// For each entry under the key, oldest first, why it does not fit. Empty if there is none.
    pub mismatches: Vec<Mismatch>,
}

/// A plan that a [`Cache`] lends to this thread. Clone the [`Plan`] to send it to another.
#[derive(Clone)]
pub struct CachedPlan {
    view: Rc<View>,
    index: usize,
}

impl Cache {
    /// A cache of at most `capacity` plans. When it is full, it keeps those that it has.
    #[inline]
    pub fn new(capacity: usize) -> Self {
        let first_version = new_version();
        let version = Arc::new(first_version.into());
        Self { capacity, warn_after: 8, version, first_version, state: Mutex::default() }
    }

    /// Reports a warning when one key has been compiled this often, 8 times by default, and
    /// again at each doubling. With 0 it never does.
    #[must_use]
    pub fn warn_after(mut self, compilations: u64) -> Self {
        self.warn_after = compilations;
        self
    }

    /// The first plan under `key` whose check passes, or why there is none.
    #[inline]
    pub fn get(&self, key: &Key, inputs: impl Inputs) -> Result<CachedPlan, Miss> {
        let view = self.view(key);
        match view.find(&inputs) {
            Some(index) => Ok(view.hit(index)),
            None => self.miss(view, inputs),
        }
    }

    /// Like [`get`](Self::get), but on a miss it calls `compile`, and keeps the result.
    ///
    /// No lock is held meanwhile. If threads race, each compiles, and the first plan is kept.
    #[inline]
    pub fn get_or_compile<E>(
        &self,
        key: &Key,
        inputs: impl Inputs,
        compile: impl FnOnce(&Miss) -> Result<(Check, Plan), E>,
    ) -> Result<CachedPlan, E> {
        self.get(key, inputs).or_else(|miss| Ok(self.add(key, inputs, compile(&miss)?, &miss)))
    }

    /// Adds an entry after the others of `key`. Returns `false` if there is no room.
    #[inline]
    pub fn insert(&self, key: &Key, check: Check, plan: Plan) -> bool {
        on_demand(|| self.store(key, (check, plan), None, None) == Some(true))
    }

    /// The counts so far. Dead entries are dropped first.
    #[inline]
    pub fn stats(&self) -> Stats {
        self.drop_dead();
        let state = self.state();
        let hits: u64 = state.counters.iter().map(|hits| hits.load(Ordering::Relaxed)).sum();
        Stats { hits: state.stats.hits + hits, ..state.stats }
    }

    /// Drops every entry.
    #[inline]
    pub fn clear(&self) {
        on_demand(|| {
            let mut state = self.state();
            let _dropped_without_lock = std::mem::take(&mut state.shelves);
            state.stats.entries = 0;
            self.publish(state);
        })
    }

    /// Evaluates the guards once more, as the search kept no values.
    #[cold]
    fn miss(&self, view: Rc<View>, inputs: impl Inputs) -> Result<CachedPlan, Miss> {
        let mut mismatches = Vec::new();
        for (index, (check, plan)) in view.entries.iter().enumerate() {
            mismatches.push(match check.explain(inputs) {
                Err(mismatch) => *mismatch,
                Ok(()) if plan.is_dead() => dead_parameter(),
                Ok(()) => return Ok(view.hit(index)),
            });
        }
        self.state().stats.misses += 1;
        if view.entries.iter().any(is_dead) {
            self.drop_dead();
        }
        Err(Miss { mismatches })
    }

    #[cold]
    fn add(&self, key: &Key, inputs: impl Inputs, entry: (Check, Plan), miss: &Miss) -> CachedPlan {
        loop {
            let view = self.view(key);
            if let Some(index) = view.find(&inputs) {
                self.state().stats.compilations += 1;
                return CachedPlan { view, index };
            }
            if self.store(key, entry.clone(), Some(&view.entries), Some(miss)).is_some() {
                return CachedPlan { view: Rc::new(View::alone(&view, entry)), index: 0 };
            }
        }
    }

    /// Returns whether there was room, or `None` if the key has gained entries since `seen`.
    #[inline]
    fn store(
        &self,
        key: &Key,
        entry: (Check, Plan),
        seen: Option<&Entries>,
        miss: Option<&Miss>,
    ) -> Option<bool> {
        if self.state().stats.entries >= self.capacity {
            self.drop_dead();
        }
        let mut state = self.state();
        let State { shelves, stats, .. } = &mut *state;
        let current = shelves.get(key).map(|shelf| &shelf.entries);
        if current.zip(seen).is_some_and(|(current, seen)| !Arc::ptr_eq(current, seen)) {
            return None;
        }
        let has_room = stats.entries < self.capacity;
        stats.compilations += 1;
        stats.entries += usize::from(has_room);
        stats.refused += u64::from(!has_room);
        // A key that finds no room has no count of its own.
        let mut count = stats.refused;
        if has_room || current.is_some() {
            let shelf = shelves.entry(key.clone()).or_default();
            shelf.compilations += 1;
            count = shelf.compilations;
            if has_room {
                shelf.entries = shelf.entries.iter().chain([&entry]).cloned().collect();
            }
        }
        if has_room {
            self.publish(state)
        } else {
            drop(state)
        }
        if count.checked_rem(self.warn_after) == Some(0)
            && (count / self.warn_after).is_power_of_two()
        {
            report::recompiled(key, count, (!has_room).then_some(self.capacity), miss);
        }
        Some(has_room)
    }

    #[inline]
    fn drop_dead(&self) {
        on_demand(|| {
            let mut state = self.state();
            let State { shelves, stats, .. } = &mut *state;
            let mut dropped_without_lock = Vec::new();
            for shelf in shelves.values_mut().filter(|shelf| shelf.entries.iter().any(is_dead)) {
                let live: Entries =
                    shelf.entries.iter().filter(|it| !is_dead(it)).cloned().collect();
                stats.entries -= shelf.entries.len() - live.len();
                stats.dropped += (shelf.entries.len() - live.len()) as u64;
                dropped_without_lock.push(std::mem::replace(&mut shelf.entries, live));
            }
            // An empty shelf remembers how often its key was compiled, while there is room for that.
            if shelves.len() > self.capacity.saturating_mul(2) {
                shelves.retain(|_, shelf| !shelf.entries.is_empty());
            }
            if dropped_without_lock.is_empty() { drop(state) } else { self.publish(state) }
        })
    }

    /// Makes every thread look again.
    #[inline]
    fn publish(&self, state: MutexGuard<'_, State>) {
        self.version.store(new_version(), Ordering::Relaxed);
        drop(state);
        view::drop_stale();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn new_version() -> u64 {
    static VERSIONS: AtomicU64 = AtomicU64::new(0);
    VERSIONS.fetch_add(1, Ordering::Relaxed)
}

#[inline]
fn is_dead((check, plan): &(Check, Plan)) -> bool {
    check.is_dead() || plan.is_dead()
}

fn dead_parameter() -> Mismatch {
    let clause = "every parameter is alive".into();
    let explanation = Explanation { clause, ..Default::default() };
    Mismatch { explanation, expected: "a live parameter".into(), actual: "a dropped one".into() }
}

/// Holds 256 plans.
impl Default for Cache {
    #[inline]
    fn default() -> Self {
        Self::new(256)
    }
}

impl Drop for Cache {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}

impl Deref for CachedPlan {
    type Target = Plan;

    #[inline]
    fn deref(&self) -> &Plan {
        &self.view.entries[self.index].1
    }
}

impl fmt::Debug for CachedPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Plan::fmt(self, f)
    }
}

impl fmt::Display for Miss {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons: Vec<_> = self.mismatches.iter().map(Mismatch::to_string).collect();
        f.write_str(&if reasons.is_empty() {
            "no plan has this key".into()
        } else {
            reasons.join("; ")
        })
    }
}

impl std::error::Error for Miss {}
