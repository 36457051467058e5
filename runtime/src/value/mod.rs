//! Values: how they are captured, shown and hidden.

pub(crate) mod arguments;
pub(crate) mod brief;
pub(crate) mod budget;
pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod error;
pub(crate) mod forms;
pub(crate) mod glance;
mod headroom;
pub(crate) mod held;
#[allow(missing_docs)]
pub(crate) mod ladder;
pub(crate) mod layout;
mod model;
pub(crate) mod plain;
pub(crate) mod policy;
pub(crate) mod redact;
pub(crate) mod system_box;
pub(crate) mod user;

pub use brief::Brief;
pub use model::{Argument, Missing, Value};
pub use policy::Capture;
