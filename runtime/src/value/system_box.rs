//! Memory that bypasses the global allocator, which may itself be annotated code.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

pub struct SystemBox<T>(NonNull<T>);

/// # Safety
///
/// All zeros is a valid value of the type, and it is not zero-sized.
pub unsafe trait Zeroable {}

impl<T: Zeroable> SystemBox<T> {
    /// `None` if there is no memory: we must not be the reason that the program aborts.
    pub fn zeroed() -> Option<Self> {
        // SAFETY: `Zeroable` types have a size.
        NonNull::new(unsafe { System.alloc_zeroed(Layout::new::<T>()) }.cast()).map(Self)
    }
}

impl<T> Deref for SystemBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the box owns a valid `T`.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for SystemBox<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns a valid `T`, and is borrowed exclusively.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Drop for SystemBox<T> {
    fn drop(&mut self) {
        // SAFETY: the box owns a valid `T`, which `System` allocated with this layout.
        unsafe {
            self.0.drop_in_place();
            System.dealloc(self.0.as_ptr().cast(), Layout::new::<T>());
        }
    }
}

// SAFETY: it owns its `T`, as `Box` does.
unsafe impl<T: Send> Send for SystemBox<T> {}
// SAFETY: it owns its `T`, as `Box` does.
unsafe impl<T: Sync> Sync for SystemBox<T> {}
