//! Keeps code that most programs never call out of this crate's own build.
//!
//! The compiler makes machine code of every function that is neither generic nor `#[inline]`, used
//! or not. So in plans, SARIF, IR files, the record reader and origin maps, all but the smallest
//! functions are `#[inline]`, and are compiled in the crate that calls them. One without the
//! attribute would bring back all that it calls.

/// Runs `work`, a way into such code. It is compiled once in the calling crate, where an `#[inline]`
/// function alone would be compiled again for each module that calls it.
#[inline(never)]
pub fn on_demand<T>(work: impl FnOnce() -> T) -> T {
    work()
}
