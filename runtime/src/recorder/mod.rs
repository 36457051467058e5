//! The flight recorder: for each thread, its running calls and a ring of those that have ended.
//!
//! A thread writes only to its own ring, and no other thread reads it. In a file every cell carries
//! a checksum, so another process can read it with no protocol.

pub(crate) mod cell;
pub(crate) mod clock;
pub(crate) mod description;
pub(crate) mod entry;
#[cfg(feature = "output")]
pub(crate) mod file;
pub(crate) mod history;
mod marks;
mod published;
pub(crate) mod recent;
mod ring;
pub(crate) mod secrets;
mod shared;
pub(crate) mod store;
pub(crate) mod thread;
mod unit;
pub(crate) mod values;

pub use entry::Outcome;
pub use history::{History, Poll, RecordedCall};
pub use recent::RecentCall;
pub use store::Recording;
