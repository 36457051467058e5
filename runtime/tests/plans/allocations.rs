use std::sync::Arc;

use diagnose::plan::{Builder, Cache, Check, Expr};

use crate::counting::ALLOCATIONS;
use crate::{compile, sum};

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn a_run_allocates_nothing_even_with_thousands_of_live_values() {
    for width in [2, 5_000] {
        let builder = Builder::new("wide");
        let weight = Arc::new(1.0);
        builder.bind_weak("weight", &weight);
        let (x, w) = (builder.input("x"), builder.param("weight"));
        let total = builder.scope(
            "scope",
            || (),
            || (),
            || {
                let terms: Vec<_> = (0..width).map(|_| sum(&builder, x, w)).collect();
                terms.into_iter().reduce(|a, b| sum(&builder, a, b)).unwrap()
            },
        );
        let plan = compile(&builder, total).unwrap();
        let run = || assert_eq!(plan.run::<f64>((&1.0,)).unwrap(), 2.0 * f64::from(width));
        assert_eq!(allocations(run), 0);
    }
    assert_eq!(allocations(|| drop(Box::new(1))), 1);
}

#[test]
fn a_hit_allocates_nothing_even_after_entries_that_do_not_fit() {
    let builder = Builder::new("unit");
    let program = builder.finalize(builder.input::<u32>("n")).unwrap();
    let (cache, key) = (Cache::default(), program.key().unwrap());
    for n in 0..3u32 {
        let check = Check::new([Expr::<u32>::input(0, "n").equals(n)]).unwrap();
        cache.insert(&key, check, program.compile().unwrap());
    }
    let hit = || assert_eq!(cache.get(&key, (&2u32,)).unwrap().run::<u32>((&2u32,)).unwrap(), 2);
    hit();
    assert_eq!(allocations(hit), 0);
}
