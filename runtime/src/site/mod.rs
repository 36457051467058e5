//! The link-time inventory of annotated functions.

mod function;
#[allow(missing_docs)]
pub(crate) mod listing;
mod lookup;
pub(crate) mod names;
mod outline;
mod registry;
mod unit;

pub(crate) use function::Role;
pub use function::{Function, Parameter};
pub use lookup::UnknownFunction;
pub(crate) use outline::Outline;
pub use registry::{function, functions, list};
pub(crate) use registry::{unordered, with_own_name};
