use std::sync::Arc;
use std::thread;

use diagnose::plan::{Builder, Cache, Check, Error, Expr, Key, Plan, Program, Sym};
use diagnose::{Level, collect};

use crate::{add, compile};

fn shifted(unit: &str, input: &str, by: f64) -> Program {
    let builder = Builder::new(unit);
    let x = builder.input::<f64>(input);
    builder.finalize(builder.api("add", (x, by), add)).unwrap()
}

fn key() -> Key {
    shifted("unit", "x", 1.0).key().unwrap()
}

/// A plan that returns `n`, for the input `n`.
fn entry(n: u32) -> Result<(Check, Plan), Error> {
    let builder = Builder::new("constant");
    let plan = compile(&builder, builder.constant(n))?;
    Ok((Check::new([Expr::<u32>::input(0, "n").equals(n)])?, plan))
}

fn fetch(cache: &Cache, key: &Key, n: u32) {
    let plan = cache.get_or_compile(key, (&n,), |_| entry(n)).unwrap();
    assert_eq!(plan.run::<u32>(()).unwrap(), n);
}

#[test]
fn keys_follow_structure_and_not_names() {
    assert_eq!(key(), shifted("other", "y", 1.0).key().unwrap());
    assert_ne!(key(), shifted("unit", "x", 2.0).key().unwrap());

    let with = |build: &dyn Fn(&Builder, Sym<f64>) -> Sym<f64>| {
        let builder = Builder::new("unit");
        builder.finalize(build(&builder, builder.input("x"))).unwrap().key().unwrap()
    };
    assert_ne!(key(), with(&|builder, x| builder.api("add", (1.0, x), add)));
    assert_ne!(key(), with(&|builder, x| builder.api("add", (x, 1.0), |a: f64, b: f64| a - b)));
    let scaled = |k: f64| with(&|builder, x| builder.api("scale", x, move |x: f64| x * k));
    assert_ne!(scaled(2.0), scaled(3.0));
    let calling = |by| {
        with(&|builder, x| {
            builder.load(shifted("callee", "x", by).unit().clone());
            builder.define("add", |a: &f64, b: &f64| a + b);
            builder.call("callee", x)
        })
    };
    assert_eq!(calling(1.0), calling(1.0));
    assert_ne!(calling(1.0), calling(2.0));
}

#[test]
fn specs_are_compared_and_not_only_hashed() {
    #[derive(PartialEq, Eq)]
    struct Colliding(u8);

    impl std::hash::Hash for Colliding {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    let cache = Cache::default();
    fetch(&cache, &key().with_spec(Colliding(1)), 1);
    assert!(cache.get(&key().with_spec(Colliding(1)), (&1u32,)).is_ok());
    assert!(cache.get(&key().with_spec(Colliding(2)), (&1u32,)).is_err());
    assert!(cache.get(&key(), (&1u32,)).is_err());
}

#[test]
fn the_first_entry_that_passes_wins_and_a_miss_says_why() {
    let (cache, key) = (Cache::default(), key());
    assert_eq!(cache.get(&key, (&1u32,)).unwrap_err().to_string(), "no plan has this key");
    [1, 2, 1].into_iter().for_each(|n| fetch(&cache, &key, n));
    assert_eq!(
        cache.get(&key, (&3u32,)).unwrap_err().to_string(),
        "`n == 1` is false: expected 1, found 3; `n == 2` is false: expected 2, found 3"
    );
    assert!(cache.insert(&key, Check::new([]).unwrap(), Plan::nothing()));
    assert_eq!([2u32, 3].map(|n| cache.get(&key, (&n,)).unwrap().graph_size()), [1, 0]);
    let stats = cache.stats();
    assert_eq!((stats.hits, stats.misses, stats.compilations, stats.entries), (3, 4, 3, 3));
    assert!(Cache::default().get(&key, (&1u32,)).is_err());
    cache.clear();
    assert!(cache.get(&key, (&1u32,)).is_err());
}

#[test]
fn a_full_cache_serves_hits_and_warns_a_bounded_number_of_times() {
    let (cache, key) = (Cache::new(2).warn_after(4), key());
    let findings = Vec::from_iter(collect(|| (0..20).for_each(|n| fetch(&cache, &key, n))));
    let messages = Vec::from_iter(findings.iter().map(|finding| finding.message.clone()));
    assert_eq!(messages, [4, 8, 16].map(|n| format!("`unit` was compiled {n} times")));
    assert_eq!((&*findings[0].rule.id, findings[0].level), ("plan-recompiled", Level::Warning));
    assert_eq!(findings[0].explanation.as_ref().unwrap().clause, "n == 1");
    fetch(&cache, &key, 0);
    let stats = cache.stats();
    assert_eq!((stats.hits, stats.entries, stats.refused), (1, 2, 18));
}

#[test]
fn dead_entries_make_room_and_release_their_plans() {
    let (cache, key, held) = (Cache::new(1), key(), Arc::new(()));
    let owner = Arc::new(1u8);
    let builder = Builder::new("holder");
    let plan = compile(&builder, builder.constant(held.clone())).unwrap();
    drop(builder);
    cache.insert(&key, Check::new([Expr::<Arc<u8>>::input(0, "owner").is(&owner)]).unwrap(), plan);
    assert!(cache.get(&key, (&owner,)).is_ok());
    drop(owner);
    fetch(&cache, &key, 5);
    let stats = cache.stats();
    assert_eq!(
        (stats.entries, stats.dropped, stats.refused, Arc::strong_count(&held)),
        (1, 1, 0, 1)
    );
}

#[test]
fn a_plan_with_a_dead_parameter_is_no_hit() {
    let (cache, key, bias) = (Cache::default(), key(), Arc::new(1.0));
    let builder = Builder::new("unit");
    builder.bind_weak("bias", &bias);
    cache.insert(
        &key,
        Check::new([]).unwrap(),
        compile(&builder, builder.param::<f64>("bias")).unwrap(),
    );
    assert_eq!(cache.get(&key, ()).unwrap().run::<f64>(()).unwrap(), 1.0);
    drop(bias);
    assert_eq!(cache.get(&key, ()).unwrap_err().mismatches.len(), 1);
    assert_eq!(cache.stats().entries, 0);
}

#[test]
fn threads_share_entries_and_every_look_up_is_counted() {
    let cache = Cache::new(1_000).warn_after(0);
    let keys = Vec::from_iter((0..300).map(|spec| key().with_spec(spec)));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..1_800).for_each(|at| fetch(&cache, &keys[at % 300], at as u32 / 300 % 2))
            });
        }
    });
    let stats = cache.stats();
    assert_eq!(
        (stats.entries, stats.hits + stats.misses, stats.compilations),
        (600, 7_200, stats.misses)
    );
}
