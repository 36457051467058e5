//! Guards that are composed at run time, over the inputs of a plan.

mod check;
mod clauses;
mod expr;
mod node;

pub use check::{Check, Mismatch};
pub use clauses::{Exprs, Guard};
pub use expr::Expr;
