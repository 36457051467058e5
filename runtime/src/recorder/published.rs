//! A value that is made once without a lock, and made anew after a `fork`.

use std::ptr::null_mut;

use crate::atomic::AtomicPtr;
use crate::atomic::Ordering::{AcqRel, Acquire};

/// Null, or a leaked box.
pub struct Published<T>(AtomicPtr<T>);

impl<T: Send + Sync> Published<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()))
    }

    /// A signal handler may call it.
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: a pointer that is not null came from a box that is never freed.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Several threads may each make a value. All of them get the first.
    pub fn get_or_make(&self, make: impl FnOnce() -> T) -> &'static T {
        self.get().unwrap_or_else(|| {
            let own = Box::into_raw(Box::new(make()));
            let first = self.0.compare_exchange(null_mut(), own, AcqRel, Acquire).err();
            // SAFETY: a box that was published is never freed, and nobody has seen one that was not.
            unsafe { &*first.inspect(|_| drop(Box::from_raw(own))).unwrap_or(own) }
        })
    }

    /// The value stays where it is, for those who have it.
    #[cfg(unix)]
    pub fn forget(&self) {
        self.0.swap(null_mut(), AcqRel);
    }
}
