//! Each thread's own picture of the entries under a key, which is what makes a hit cheap.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Cache, CachedPlan, Entries};
use crate::plan::machine::Inputs;
use crate::plan::{Check, Key, Plan};

/// A thread remembers this many keys, each in one of two places.
const PLACES: usize = 256;

thread_local! {
    static VIEWS: RefCell<Vec<Option<Rc<View>>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone)]
pub struct View {
    cache: usize,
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
        let known = VIEWS.try_with(|views| {
            let views = views.borrow();
            let at = |place: usize| views.get(place)?.as_ref().filter(|view| view.shows(self, key));
            let place = self.place(key);
            at(place).or_else(|| at(place ^ 1)).cloned()
        });
        known.ok().flatten().unwrap_or_else(|| self.look(key))
    }

    #[inline(always)]
    fn place(&self, key: &Key) -> usize {
        (key.hash as usize).wrapping_add(self.id) % PLACES
    }

    #[cold]
    fn look(&self, key: &Key) -> Rc<View> {
        drop_stale();
        let view = self.current_view(key);
        remember(&view, self.place(key));
        view
    }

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
            cache: self.id,
            key: key.clone(),
            version: self.version.load(Ordering::Relaxed),
            latest_version: self.version.clone(),
            may_die: entries.iter().any(|(_, plan)| plan.may_die()),
            entries,
            hits: state.counters.push_mut(Arc::default()).clone(),
        })
    }
}

/// Keeps `view` for this thread's next look-up.
fn remember(view: &Rc<View>, place: usize) {
    let _dropped_outside = VIEWS.try_with(|views| {
        let mut views = views.try_borrow_mut().ok()?;
        views.resize(PLACES, None);
        let moved = views[place].replace(view.clone())?;
        views[place ^ 1].replace(moved)
    });
}

/// Lets go of the plans that this thread holds only through views that are out of date.
pub fn drop_stale() {
    let _dropped_outside = VIEWS.try_with(|views| {
        let mut views = views.try_borrow_mut().ok()?;
        let stale = views.iter_mut().filter_map(|view| view.take_if(|view| !view.is_current()));
        Some(stale.collect::<Vec<_>>())
    });
}

impl View {
    /// A view like `other` that holds only `entry`, and that no thread remembers.
    pub fn alone(other: &Self, entry: (Check, Plan)) -> Self {
        Self { entries: Arc::new([entry]), ..other.clone() }
    }

    #[inline(always)]
    fn shows(&self, cache: &Cache, key: &Key) -> bool {
        self.cache == cache.id && self.is_current() && self.key == *key
    }

    #[inline(always)]
    fn is_current(&self) -> bool {
        self.version == self.latest_version.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn find(&self, inputs: impl Inputs) -> Option<usize> {
        let mut entries = self.entries.iter();
        entries.position(|(check, plan)| check.passes(inputs) && !(self.may_die && plan.is_dead()))
    }

    #[inline(always)]
    pub fn hit(self: Rc<Self>, index: usize) -> CachedPlan {
        // Only this thread writes it, so it needs no locked instruction.
        self.hits.store(self.hits.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        CachedPlan { view: self, index }
    }
}
