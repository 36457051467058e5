//! The statement IR: what a function or a plan does, one call at a time.
//!
//! `#[diagnose]` lowers each function to a [`Unit`], and a [`Builder`](crate::plan::Builder)
//! records one at run time. A unit prints as text, draws as DOT, round-trips through JSON, and
//! gives the [`Slice`] of any line.

mod dot;
mod effects;
mod flow;
#[cfg(feature = "output")]
mod json;
mod lists;
mod lowered;
mod methods;
mod model;
mod slice;
mod target;
mod text;
#[cfg(feature = "output")]
mod validate;

#[cfg(feature = "output")]
pub use json::JsonError;
pub use model::{
    Constant, Context, ContextId, ContextKind, Kind, Operand, Statement, Symbol, SymbolId, Unit,
};
pub use slice::{Dependency, Slice, Source};
pub(crate) use text::printable;
