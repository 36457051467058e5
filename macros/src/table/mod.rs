//! The table that describes a function to the runtime.
//!
//! The format is defined once: the runtime receives these same files through `table_format!`.

// Each side uses half of the format.
#![allow(dead_code)]

include!("bits.rs");
include!("wire.rs");
include!("body.rs");
include!("function.rs");
include!("generated.rs");
include!("guard.rs");

pub const SOURCE: &str = concat!(
    include_str!("bits.rs"),
    include_str!("wire.rs"),
    include_str!("body.rs"),
    include_str!("function.rs"),
    include_str!("guard.rs"),
    include_str!("generated.rs")
);
