#![no_std]
#![forbid(unsafe_code)]

pub fn divide(total: u32, parts: u32) -> u32 {
    total / parts
}
