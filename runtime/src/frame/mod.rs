//! Calls in progress.

mod live;
mod model;
pub(crate) mod notebook;
mod scrub;
pub(crate) mod slots;
pub(crate) mod spawners;

pub(crate) use live::{Live, Placed, callers, live};
pub use model::{Frame, Link, Note, Stack};
