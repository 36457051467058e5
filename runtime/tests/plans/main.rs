//! The statement IR, its builder, plans, run-time guards and the cache.

mod allocations;
mod building;
mod caching;
mod failures;
mod fuzz;
mod guards;
mod json;
mod lowering;
mod random;
mod slices;

use diagnose::plan::{Builder, Error, Plan, Sym, Symbols};

fn add(a: f64, b: f64) -> f64 {
    a + b
}

fn sum(builder: &Builder, a: Sym<f64>, b: Sym<f64>) -> Sym<f64> {
    builder.api("add", (a, b), add)
}

fn compile(builder: &Builder, outputs: impl Symbols) -> Result<Plan, Error> {
    builder.finalize(outputs)?.compile()
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }
}
