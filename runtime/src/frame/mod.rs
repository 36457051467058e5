//! Calls in progress.

mod model;

pub use model::{Frame, Link, Stack};
