//! Each thread's own picture of the entries under a key, which is what makes a hit cheap.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Cache, CachedPlan, Entries};
use crate::on_demand::on_demand;
use crate::plan::machine::Inputs;
use crate::plan::{Check, Key, Plan};

/// A thread remembers this many keys, each in one of two places.
const PLACES: usize = 256;

thread_local! {
    static VIEWS: [Cell<Option<Rc<View>>>; PLACES] = const { [const { Cell::new(None) }; PLACES] };
}

#[derive(Clone)]
pub struct View {
    key: Key,
    version: u64,
    latest_version: Arc<AtomicU64>,
    pub entries: Entries,
    /// Whether a plan holds a parameter weakly.
    may_die: bool,
    hits: Arc<AtomicU64>,
}

impl Cache {
    #[inline(always)]
    pub(super) fn view(&self, key: &Key) -> Rc<View> {
        self.view_at(self.place(key), key).unwrap_or_else(|| self.look(key))
    }

    #[inline(always)]
    fn view_at(&self, place: usize, key: &Key) -> Option<Rc<View>> {
        let view = VIEWS.try_with(|views| {
            let view = views[place].take()?;
            // The place was just emptied, so there is nothing to drop.
            std::mem::forget(views[place].replace(Some(view.clone())));
            Some(view)
        });
        let version = self.version.load(Ordering::Relaxed);
        view.ok()?.filter(|view| view.version == version && view.key == *key)
    }

    #[inline(always)]
    fn place(&self, key: &Key) -> usize {
        key.hash.wrapping_add(self.first_version) as usize % PLACES
    }

    #[cold]
    #[inline]
    fn look(&self, key: &Key) -> Rc<View> {
        on_demand(|| {
            let place = self.place(key);
            self.view_at(place ^ 1, key).unwrap_or_else(|| {
                drop_stale();
                let view = self.current_view(key);
                let _ = VIEWS.try_with(|views| {
                    let moved = views[place].replace(Some(view.clone()));
                    moved.map(|moved| views[place ^ 1].replace(Some(moved)))
                });
                view
            })
        })
    }

    #[inline]
    fn current_view(&self, key: &Key) -> Rc<View> {
        let mut state = self.state();
        let state = &mut *state;
        if state.counters.len() == state.counters.capacity() {
            let retired = state.counters.extract_if(.., |hits| Arc::get_mut(hits).is_some());
            state.stats.hits += retired.map(|hits| hits.load(Ordering::Relaxed)).sum::<u64>();
            state.counters.reserve(state.counters.len());
        }
        let entries = state.shelves.get(key).map(|shelf| shelf.entries.clone()).unwrap_or_default();
        Rc::new(View {
            key: key.clone(),
            version: self.version.load(Ordering::Relaxed),
            latest_version: self.version.clone(),
            may_die: entries.iter().any(|(_, plan)| plan.may_die()),
            entries,
            hits: state.counters.push_mut(Arc::default()).clone(),
        })
    }
}

/// Lets go of the plans that this thread holds only through views that are out of date.
#[inline]
pub fn drop_stale() {
    let is_current = |view: &Rc<View>| view.version == view.latest_version.load(Ordering::Relaxed);
    let _ =
        VIEWS.try_with(|views| views.iter().for_each(|it| it.set(it.take().filter(is_current))));
}

impl View {
    /// A view like `other` that holds only `entry`, and that no thread remembers.
    #[inline]
    pub fn alone(other: &Self, entry: (Check, Plan)) -> Self {
        Self { entries: Arc::new([entry]), ..other.clone() }
    }

    #[inline(always)]
    pub fn find(&self, inputs: &impl Inputs) -> Option<usize> {
        let mut entries = self.entries.iter();
        entries
            .position(|(check, plan)| check.passes_for(inputs) && !(self.may_die && plan.is_dead()))
    }

    #[inline(always)]
    pub fn hit(self: Rc<Self>, index: usize) -> CachedPlan {
        // Only this thread writes it, so it needs no locked instruction.
        self.hits.store(self.hits.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        CachedPlan { view: self, index }
    }
}
