//! The statement IR, its builder, plans, run-time guards and the cache.

mod allocations;
mod building;
mod caching;
mod counting;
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
