//! The link-time inventory of annotated functions.

mod function;
mod names;
mod registry;

pub(crate) use function::Role;
pub use function::{Function, Parameter};
pub(crate) use registry::unordered;
pub use registry::{backend, function, functions};
