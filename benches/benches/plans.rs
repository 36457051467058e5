//! Plans beside expression evaluators, and their cache beside a memoiser.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, criterion_group, criterion_main};
use diagnose::plan::{Builder, Cache, Check, Expr, Plan, Program, Sym};
use evalexpr::ContextWithMutableVariables;
use fasteval::{Compiler, Evaler};

/// Eleven operations.
const FORMULA: &str = "((a + b) * (a - c) + b * c) / (a * 2.5 + c) - (b - c) * a";

fn formula() -> Program {
    let builder = Builder::new("formula");
    let [a, b, c] = ["a", "b", "c"].map(|name| builder.input::<f64>(name));
    let add = |x: Sym<f64>, y: Sym<f64>| builder.api("add", (x, y), |x: f64, y: f64| x + y);
    let sub = |x: Sym<f64>, y: Sym<f64>| builder.api("sub", (x, y), |x: f64, y: f64| x - y);
    let mul = |x: Sym<f64>, y: Sym<f64>| builder.api("mul", (x, y), |x: f64, y: f64| x * y);
    let div = |x: Sym<f64>, y: Sym<f64>| builder.api("div", (x, y), |x: f64, y: f64| x / y);
    let above = add(mul(add(a, b), sub(a, c)), mul(b, c));
    let below = add(builder.api("mul", (a, 2.5), |x: f64, y: f64| x * y), c);
    builder.finalize(sub(div(above, below), mul(sub(b, c), a))).unwrap()
}

fn run(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("run a plan of 11 operations");
    let plan = formula().compile().unwrap();
    let ours = |[a, b, c]: [f64; 3]| plan.run::<f64>((&a, &b, &c)).unwrap_or(0.0);

    let mut slab = fasteval::Slab::new();
    let parsed = fasteval::Parser::new().parse(FORMULA, &mut slab.ps).unwrap();
    let compiled = parsed.from(&slab.ps).compile(&slab.ps, &mut slab.cs);
    let fasteval = |[a, b, c]: [f64; 3]| {
        let mut variables = |name: &str, _: Vec<f64>| match name {
            "a" => Some(a),
            "b" => Some(b),
            "c" => Some(c),
            _ => None,
        };
        compiled.eval(&slab, &mut variables).unwrap_or(0.0)
    };

    let values = [1.5, 2.0, 0.25];
    let tree = evalexpr::build_operator_tree(FORMULA).unwrap();
    let mut context = evalexpr::HashMapContext::new();
    for (name, value) in ["a", "b", "c"].into_iter().zip(values) {
        context.set_value(name.into(), evalexpr::Value::Float(value)).unwrap();
    }
    let evalexpr = || tree.eval_float_with_context(black_box(&context)).unwrap_or(0.0);

    assert_eq!((plan.graph_size(), ours(values)), (11, evalexpr()));
    assert!((ours(values) - fasteval(values)).abs() < 1e-9);
    group.bench_function("diagnose", |bencher| bencher.iter(|| ours(black_box(values))));
    group.bench_function("fasteval", |bencher| bencher.iter(|| fasteval(black_box(values))));
    group.bench_function("evalexpr", |bencher| bencher.iter(evalexpr));
}

#[comemo::memoize]
fn memoised(shape: &[usize; 2], mode: u32, model: usize) -> usize {
    shape[0] + mode as usize + model
}

fn hit(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("a cache hit on three inputs");
    let (shape, mode, model) = ([32usize, 128], 3u32, Arc::new(1.0));
    let (cache, key) = (Cache::default(), formula().key().unwrap());
    let check = Check::new([
        Expr::<[usize; 2]>::input(0, "shape").matches_shape([None, Some(128)]),
        Expr::<u32>::input(1, "mode").equals(3),
        Expr::<Arc<f64>>::input(2, "model").is(&model),
    ]);
    cache.insert(&key, check.unwrap(), Plan::nothing());
    let inputs = || (black_box(&shape), black_box(&mode), black_box(&model));
    assert!(cache.get(&key, inputs()).is_ok());
    group.bench_function("diagnose", |bencher| bencher.iter(|| cache.get(&key, inputs()).is_ok()));
    group.bench_function("comemo", |bencher| {
        bencher.iter(|| {
            let (shape, mode, model) = inputs();
            memoised(shape, *mode, Arc::as_ptr(model).addr())
        });
    });
}

/// Copying the unit is the least work that touches as much memory.
fn scale(criterion: &mut Criterion) {
    for statements in [10_000, 100_000] {
        let program = chain(statements);
        let unit = program.unit();
        let mut group =
            criterion.benchmark_group(format!("build and compile {statements} statements"));
        on_fresh_memory(&mut group, "diagnose", || chain(statements).compile().unwrap());
        on_fresh_memory(&mut group, "a copy of the unit", || unit.clone());
        drop(group);
        let mut group = criterion.benchmark_group(format!("slice {statements} statements"));
        on_fresh_memory(&mut group, "diagnose", || unit.slice([statements - 1]));
        on_fresh_memory(&mut group, "a copy of the unit", || unit.clone());
    }
}

/// The allocator keeps a small round's memory for the next, and gives a large one's back. Left at
/// that, only the large one would pay for its pages.
fn on_fresh_memory<T>(group: &mut BenchmarkGroup<'_, WallTime>, id: &str, work: impl Fn() -> T) {
    let give_back = || {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        {
            // SAFETY: this is its signature, and it only releases memory that is free.
            unsafe extern "C" {
                safe fn malloc_trim(kept_bytes: usize) -> std::ffi::c_int;
            }
            malloc_trim(0);
        }
    };
    group.sample_size(10).bench_function(id, |bencher| {
        bencher.iter_batched(give_back, |()| drop(black_box(work())), BatchSize::PerIteration);
    });
}

fn chain(statements: usize) -> Program {
    let builder = Builder::new("chain");
    let x = builder.input::<f64>("x");
    let step = |total, _| builder.api("add", (total, x), |a: f64, b: f64| a + b);
    builder.finalize((0..statements).fold(x, step)).unwrap()
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = run, hit, scale
}
criterion_main!(benches);
