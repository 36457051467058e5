//! Values: how they are captured, shown and hidden.

mod model;
pub(crate) mod redact;

pub use model::{Argument, Missing, Value};
