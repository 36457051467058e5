//! Seeded programs, run as plans and evaluated directly.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use diagnose::plan::{Builder, Fallible, Input, Sym};
use fastrand::Rng;

thread_local! {
    static LIVE: Cell<i64> = const { Cell::new(0) };
}

/// A number on the heap that counts its instances.
#[derive(Debug)]
struct Big(Box<u64>);

impl Big {
    fn new(n: u64) -> Self {
        LIVE.set(LIVE.get() + 1);
        Self(Box::new(n))
    }
}

impl Clone for Big {
    fn clone(&self) -> Self {
        Self::new(*self.0)
    }
}

impl Drop for Big {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
    }
}

fn mix(a: u64, b: u64) -> u64 {
    (a ^ b.rotate_left(17)).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

fn fails(n: u64) -> bool {
    (n >> 32).is_multiple_of(16)
}

#[test]
fn plans_agree_with_direct_evaluation_and_drop_each_value_once() {
    let mut failures = 0;
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let builder = Builder::new("random");
        builder.begin("swap");
        let (a, b) = (builder.input::<Big>("a"), builder.input::<Big>("b"));
        let mixed = builder.api("mix", (a, b), |a: &Big, b: &Big| Big::new(mix(*a.0, *b.0)));
        builder.finalize((b, mixed)).unwrap();

        let given =
            Vec::from_iter((0..=random.usize(..4)).map(|_| Big::new(random.usize(..99) as u64)));
        let mut values = Vec::from_iter(given.iter().map(|it| (builder.input::<Big>("x"), *it.0)));
        let mut first_failure = None;
        for _ in 0..random.usize(..120) {
            let picks = [0; 3].map(|_| random.usize(..values.len()));
            let [(a, x), (b, y), (c, z)] = picks.map(|at| values[at]);
            match random.usize(..7) {
                0 => {
                    let narrow = builder.method("narrow", a, |a: &Big| *a.0 as u8);
                    let wide = builder.api("wide", (narrow, y), |n: u8, k: u64| {
                        [u128::from(mix(n.into(), k)); 3]
                    });
                    let back =
                        builder.api("back", wide, |wide: &[u128; 3]| Big::new(wide[2] as u64));
                    values.push((back, mix(x & 0xff, y)));
                }
                1 => {
                    let fold = |all: &Vec<Big>| Big::new(all.iter().fold(0, |a, b| mix(a, *b.0)));
                    values.push((
                        builder.api("fold", (vec![a, b, c],), fold),
                        mix(mix(mix(0, x), y), z),
                    ));
                }
                2 => {
                    builder.assign(a, b);
                    values[picks[0]].1 = y;
                }
                3 => {
                    let (first, second): (Sym<Big>, Sym<Big>) = builder.call("swap", (a, b));
                    values.extend([(first, y), (second, mix(x, y))]);
                }
                4 if seed % 2 == 0 => {
                    builder.api(
                        "check",
                        a,
                        Fallible(|a: &Big| if fails(*a.0) { Err("no") } else { Ok(()) }),
                    );
                    first_failure = first_failure.or(fails(x).then_some("error"));
                }
                5 if seed % 4 == 1 => {
                    // It unwinds without the hook, which would print.
                    builder.api("unwind", a, |a: &Big| {
                        if fails(*a.0) {
                            panic::resume_unwind(Box::new(()))
                        }
                    });
                    first_failure = first_failure.or(fails(x).then_some("panic"));
                }
                _ => {
                    let step =
                        || builder.api("mix", (a, b), |a: Big, b: Big| Big::new(mix(*a.0, *b.0)));
                    values.push((builder.scope("scope", || (), || (), step), mix(x, y)));
                }
            }
        }
        let outputs = (0..random.usize(..6)).map(|_| values[random.usize(..values.len())]);
        let (outputs, expected): (Vec<_>, Vec<_>) = outputs.unzip();
        let plan = builder.finalize(outputs).unwrap().compile().unwrap();

        let inputs = Vec::from_iter(given.iter().map(Input::new));
        for _ in 0..2 {
            let outcome =
                panic::catch_unwind(AssertUnwindSafe(|| plan.run_many::<Vec<Big>>(&inputs[..])));
            let found = outcome.map_err(|_| "panic").and_then(|run| run.map_err(|_| "error"));
            let found = found.map(|all| Vec::from_iter(all.iter().map(|it| *it.0)));
            assert_eq!(found, first_failure.map_or(Ok(expected.clone()), Err), "seed {seed}");
            assert_eq!(LIVE.get(), given.len() as i64, "seed {seed}");
        }
        failures += usize::from(first_failure.is_some());
    }
    assert!((50..350).contains(&failures), "{failures} programs failed");
}
