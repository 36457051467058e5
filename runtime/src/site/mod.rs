//! The link-time inventory of annotated functions.

mod function;
mod lookup;
mod names;
mod registry;
mod unit;

pub(crate) use function::Role;
pub use function::{Function, Parameter};
pub use lookup::UnknownFunction;
pub(crate) use registry::unordered;
pub use registry::{backend, function, functions};
