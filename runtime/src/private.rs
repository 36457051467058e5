//! Everything that the expansion of an attribute names. None of it is part of the API.

pub use std::any::type_name_of_val;
pub use std::error::Error;
pub use std::fmt::{Debug, Display};
pub use std::marker::Copy;
pub use std::module_path;
pub use std::option::Option::Some;

pub use diagnose_macros::__diagnose_pending;

pub use crate::__describe;
pub use crate::call::*;
pub use crate::guard::Site;
pub use crate::install::start_main;
pub use crate::site::Function;
pub use crate::site::listing::*;
pub use crate::value::ladder::{CopyGate, DebugGate, Open, argument};
#[allow(unused_imports, reason = "the `inventory` back end has no sections")]
pub use crate::{guard::list::*, site::list::*};

/// Takes a declared rule by deref coercion.
pub fn filed_under(rule: &'static crate::Rule) -> &'static dyn std::any::Any {
    rule
}
