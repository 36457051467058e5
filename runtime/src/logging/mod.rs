//! Findings in the logging that the program already has.

mod ambience;
mod entry;
#[cfg(feature = "log")]
pub(crate) mod log;
#[cfg(feature = "opentelemetry")]
pub(crate) mod opentelemetry;
#[cfg(feature = "tracing")]
pub(crate) mod tracing;

#[cfg(any(feature = "log", feature = "tracing"))]
pub(crate) mod facade;

/// What filters know our records by.
const TARGET: &str = "diagnose";
