//! The code that an annotated function runs. None of it is part of the API.

mod attempt;
pub(crate) mod barrier;
mod host;
mod outcome;
mod passage;
#[cfg(not(any(debug_assertions, diagnose_tool, panic = "abort")))]
mod slotless;
mod sync;
mod task;

pub use attempt::{Flow, branch, never, once};
pub(crate) use host::Host;
pub use outcome::{DisplayGate, ErrorGate, NoErrorTrait, error_in, outcome};
#[cfg(not(any(debug_assertions, diagnose_tool, panic = "abort")))]
pub use slotless::{enter_inline, enter_leaf};
pub use sync::enter;
// Where `SLOTS_FOR_ALL` holds.
#[cfg(any(debug_assertions, diagnose_tool, panic = "abort"))]
pub use sync::{enter as enter_inline, enter as enter_leaf};
pub use task::enter_task;
