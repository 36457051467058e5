#![deny(warnings)]
//! Has no attribute, and no dependency on `diagnose`.
pub fn first() {}

pub mod shared;
#[cfg_attr(all(), path = "elsewhere/cart.rs")]
pub mod cart;
#[cfg(any())]
mod absent;
pub mod nested {
    pub mod parse;
}

macro_rules! cfg_bulk { ($($item:item)*) => { $(#[cfg(feature = "bulk")] $item)* } }
cfg_bulk! {
    pub fn per_box(items: u32, boxes: u32) -> u32 {
        units::divide(items, boxes)
    }
}

pub const fn limit() -> u32 {
    derive::seven!()
}

/// The compiler lets no attribute macro see a `mod NAME;`.
pub fn awkward() -> u32 {
    #[path = "elsewhere/inner.rs"]
    mod inner;
    inner::one()
}
