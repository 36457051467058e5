//! The link-time inventory of annotated functions.

mod function;
mod lookup;
pub(crate) mod names;
mod outline;
mod registry;
mod unit;

pub(crate) use function::Role;
pub use function::{Function, Parameter};
pub use lookup::UnknownFunction;
pub(crate) use outline::Outline;
pub use registry::{backend, function, functions};
pub(crate) use registry::{unordered, with_own_name};
