//! Maps that are named at compile time, and read when a report first needs them.

pub use diagnose_macros::describe_generated;
pub use inventory;

/// Registers the origin map of a generated file at link time.
///
/// It takes the same path as the `include!` beside it, and embeds that path plus `.map`.
///
/// ```ignore
/// include!(concat!(env!("OUT_DIR"), "/rules.rs"));
/// diagnose::origin_map!(concat!(env!("OUT_DIR"), "/rules.rs"));
/// ```
#[macro_export]
macro_rules! origin_map {
    ($($path:tt)+) => {
        $crate::origin::inventory::submit! {
            $crate::origin::Linked::new($crate::origin::describe_generated!($($path)+))
        }
    };
}

/// What the compiler saw of a generated file and its map.
#[cfg_attr(not(feature = "origins"), expect(dead_code))]
pub struct Linked {
    pub(super) file: &'static str,
    /// The folder that relative origins start from.
    pub(super) package: &'static str,
    pub(super) hash: u64,
    pub(super) map_is_older: bool,
    /// For another tool's map: the file's tabs and non-ASCII characters, in their places.
    pub(super) layout: &'static str,
    pub(super) json: &'static [u8],
    /// Named here, so that only programs with a map hold the reader.
    #[cfg(feature = "origins")]
    pub(super) load: fn(&Self) -> super::registry::Loaded,
}

impl Linked {
    /// Takes what `describe_generated!` expands to.
    #[inline]
    pub const fn new(
        facts: (&'static str, &'static str, u64, bool, &'static str, &'static [u8]),
    ) -> Self {
        let (file, package, hash, map_is_older, layout, json) = facts;
        Self {
            file,
            package,
            hash,
            map_is_older,
            layout,
            json,
            #[cfg(feature = "origins")]
            load: super::registry::load,
        }
    }
}

inventory::collect!(Linked);
