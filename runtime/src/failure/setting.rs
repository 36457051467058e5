//! What surrounded a failure. A panic may be reported when its thread has moved on to other work.

use std::sync::OnceLock;

use crate::frame::spawners::{FLOOR, Floor, Spawners};

/// What the program's logging knows of the running code, such as its span.
pub(crate) trait Ambience: Send {
    /// Runs `deliver` as if it were still current.
    fn restore(self: Box<Self>, deliver: Box<dyn FnOnce()>);
}

/// It is called in the panic hook.
pub(crate) static CAPTURE_AMBIENCE: OnceLock<fn() -> Box<dyn Ambience>> = OnceLock::new();

pub(crate) struct Setting {
    pub spawners: Spawners,
    pub floor: Floor,
    pub(super) ambience: Option<Box<dyn Ambience>>,
}

impl Setting {
    /// For a finding that is delivered at once.
    pub(super) fn here() -> Self {
        Self { spawners: Spawners::current(), floor: FLOOR.get(), ambience: None }
    }

    pub(super) fn for_later() -> Self {
        let capture = CAPTURE_AMBIENCE.get().filter(|_| !super::state::is_closed());
        Self { ambience: capture.map(|capture| capture()), ..Self::here() }
    }
}
