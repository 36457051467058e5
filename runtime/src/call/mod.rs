//! The code that an annotated function runs. None of it is part of the API.

mod attempt;
pub(crate) mod barrier;
mod host;
mod outcome;
mod passage;
mod sync;
mod task;

pub use attempt::{Flow, branch, never, once};
pub(crate) use host::Host;
pub use outcome::{DisplayGate, ErrorGate, NoErrorTrait, error_in, outcome};
pub use sync::{enter, enter_inline, enter_leaf};
pub use task::enter_task;
