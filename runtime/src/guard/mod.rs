//! Guards: their inventory, and what happens when one is false.
//!
//! While a condition is evaluated, its parts are kept in locals. Only a false clause hands them on.

mod explanation;
mod inventory;
pub(crate) mod named;
mod outcome;
mod part;
mod replay;
mod site;
pub(crate) mod violation;

pub use explanation::Explanation;
pub use inventory::{Guard, GuardKind, guards};
#[cfg(feature = "output")]
pub(crate) use inventory::{Progress, on_first_evaluation};
pub use site::Site;

pub mod list {
    crate::site::listing::list!(GUARDS: super::Site);
}

/// What the macros for guards expand to. Not part of the API.
pub mod expansion {
    pub use std::clone::Clone;
    pub use std::option::Option::None;
    pub use std::panic::Location as Place;
    pub use std::{cfg, format_args};

    pub use super::named::{is_asked, listen, listen_within};
    pub use super::part::{SKIPPED, after, holds, part, returned};
    pub use super::replay::{Invocation, callee};
    pub use super::violation::{Constant, ExitHiddenFromGuard, Violation, unreached};
    pub use crate::__describe;
}
