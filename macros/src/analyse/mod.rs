//! Answers questions about a function, without changing it.

pub mod accessor;
pub mod callees;
mod discards;
pub mod hazards;
pub mod hidden_exit;
pub mod parameters;
pub mod survey;
pub mod types;
pub mod wrappers;
