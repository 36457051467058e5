//! Reports a stack overflow, a fault or an abort from a signal handler.
//!
//! Nothing that the handler reaches may allocate, wait for a lock, or run the user's code.

mod calls;
mod dump;
mod output;
mod print;
mod signals;
mod stack;
mod stage;

pub(crate) use signals::{arm, outlived};
