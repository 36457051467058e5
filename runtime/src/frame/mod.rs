//! Calls in progress.

mod model;
mod scrub;

pub use model::{Frame, Link, Stack};
