//! How much this process captures.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Whether owned and mutable arguments can be formatted as a call begins.
pub const FORMATS_AT_ENTRY: bool = cfg!(any(debug_assertions, diagnose_tool));

/// Which arguments are formatted. `DIAGNOSE_CAPTURE` sets it too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Capture {
    /// Scalars, strings and std collections of them. No argument's own `Debug` runs.
    Builtin = 1,
    /// Also what is safe to format, unless a flood of errors makes that costly.
    #[default]
    Default,
    /// Everything that this build can format, whatever the cost.
    All,
}

static MODE: AtomicU8 = AtomicU8::new(0);

impl Capture {
    /// `None` until the application opts in.
    #[inline]
    pub(crate) fn current() -> Option<Self> {
        match MODE.load(Relaxed) {
            0 => None,
            1 => Some(Self::Builtin),
            2 => Some(Self::Default),
            _ => Some(Self::All),
        }
    }

    pub(crate) fn make_current(self) {
        MODE.store(self as u8, Relaxed);
    }

    /// What `DIAGNOSE_CAPTURE` asks for, or its value if that means nothing.
    pub(crate) fn from_environment() -> Result<Option<Self>, std::ffi::OsString> {
        let value = std::env::var_os("DIAGNOSE_CAPTURE").unwrap_or_default();
        match value.to_str() {
            Some("") => Ok(None),
            Some("builtin") => Ok(Some(Self::Builtin)),
            Some("default") => Ok(Some(Self::Default)),
            Some("all") => Ok(Some(Self::All)),
            _ => Err(value),
        }
    }
}
