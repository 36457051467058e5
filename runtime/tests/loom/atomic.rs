//! Loom's atomics, with the `const` constructors that statics need.
//!
//! The real one is made at the first use, which must come before the model's first `spawn`.

use std::ops::Deref;
use std::sync::OnceLock;

use loom::sync::atomic as real;
// To a signal handler, a compiler's fence is what a processor's fence is to another thread.
pub use real::{AtomicU64, Ordering, fence as compiler_fence};

pub type AtomicBool = Late<bool, real::AtomicBool>;
pub type AtomicU8 = Late<u8, real::AtomicU8>;
pub type AtomicPtr<T> = Late<*mut T, real::AtomicPtr<T>>;

pub struct Late<T, Real>(T, OnceLock<Real>);

impl<T, Real> Late<T, Real> {
    pub const fn new(first: T) -> Self {
        Self(first, OnceLock::new())
    }
}

impl<T: Copy, Real: From<T>> Deref for Late<T, Real> {
    type Target = Real;

    fn deref(&self) -> &Real {
        self.1.get_or_init(|| self.0.into())
    }
}
