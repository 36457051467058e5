//! Reports of panics that may yet unwind a call without a slot.
//!
//! Only the thread's next call, or its end, shows that no more frames will come. An idle thread of
//! a pool has neither, so its report is kept where the exit of the process finds it.

use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::thread::{self, Thread};

use super::{Finding, aside, fork};

type Place = Mutex<Option<Finding>>;

static DRAFTS: Mutex<Vec<(Thread, Weak<Place>)>> = Mutex::new(Vec::new());

/// It is empty if the panic is only counted.
pub(super) struct Draft(Arc<Place>);

impl Draft {
    pub fn new(finding: Option<Finding>) -> Self {
        static WATCHED: Once = Once::new();
        WATCHED.call_once(|| aside::at_exit(hand_up_all));
        let (place, mut drafts) = (Arc::new(Mutex::new(finding)), lock(&DRAFTS));
        drafts.retain(|(_, place)| place.strong_count() > 0);
        drafts.push((thread::current(), Arc::downgrade(&place)));
        Self(place)
    }

    pub fn take(self) -> Option<Finding> {
        lock(&self.0).take()
    }
}

extern "C" fn hand_up_all() {
    if !fork::enlist() {
        return;
    }
    let drafts = std::mem::take(&mut *lock(&DRAFTS));
    for (thread, place) in drafts {
        if let Some(finding) = place.upgrade().and_then(|place| Draft(place).take()) {
            aside::run_as(&thread, || finding.hand_up());
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
