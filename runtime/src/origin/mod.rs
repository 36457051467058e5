//! Origin maps: failures in generated code are reported where their author can fix them.
//!
//! A generator writes `FILE` and `FILE.map` with a `Writer`, or with a `Tracker` if it transforms
//! Rust. The crate that includes the file names it in [`origin_map!`](crate::origin_map).
//!
//! Without the feature `origins`, which the default features include, a library can still name its
//! maps. They take effect in every program that has the feature.

mod linked;

#[doc(hidden)]
pub use linked::{Linked, describe_generated, inventory};

#[cfg(feature = "origins")]
mod builder;
#[cfg(feature = "origins")]
mod columns;
#[cfg(feature = "origins")]
mod compose;
#[cfg(feature = "origins")]
mod error;
#[cfg(feature = "origins")]
mod json;
#[cfg(feature = "origins")]
mod map;
#[cfg(feature = "origins")]
mod mappings;
#[cfg(feature = "origins")]
mod registry;
#[cfg(feature = "origins")]
mod source;
#[cfg(feature = "origins")]
mod writer;

#[cfg(feature = "origins")]
pub use error::Error;
#[cfg(feature = "origins")]
pub use map::{Origin, OriginMap};
#[cfg(feature = "origins")]
pub(crate) use registry::{panic_column, rewrite};
#[cfg(feature = "origins")]
pub use registry::{register, resolve};
#[cfg(feature = "origins")]
pub use writer::{Generated, Writer};

/// The origin of `location`, or else itself. Only findings have a place to say why a map is refused.
pub(crate) fn follow(mut location: crate::Location) -> crate::Location {
    let _ = rewrite(&mut location);
    location
}

#[cfg(not(feature = "origins"))]
pub(crate) fn rewrite(_: &mut crate::Location) -> Result<Option<String>, std::convert::Infallible> {
    Ok(None)
}

#[cfg(not(feature = "origins"))]
pub(crate) fn panic_column(_: &std::panic::Location<'_>) -> Option<u32> {
    None
}

#[cfg(feature = "origins-syn")]
mod syntax;
#[cfg(feature = "origins-syn")]
pub use syntax::Tracker;
