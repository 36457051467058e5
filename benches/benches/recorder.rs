//! A recorded call with a number and a string, beside loggers that keep the same.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use diagnose::{History, Installer, Recording, diagnose};
use fastrace::collector::{Config, Reporter, SpanContext, SpanRecord};

/// The peers drop records when their buffers fill, so they get a pause after so many calls.
const BATCH: u64 = 2_000;

#[inline(never)]
fn work(id: u64, name: &str) -> u64 {
    black_box(id + name.len() as u64)
}

#[inline(never)]
fn plain(id: u64, name: &str) -> u64 {
    work(id, name) + 1
}

#[diagnose]
#[inline(never)]
fn recorded(id: u64, name: &str) -> u64 {
    work(id, name) + 1
}

#[fastrace::trace(properties = { "id": "{id}", "name": "{name}" })]
#[inline(never)]
fn traced(id: u64, name: &str) -> u64 {
    work(id, name) + 1
}

/// The least that gives a call a start and a duration.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
fn timed(id: u64, name: &str) -> u64 {
    // SAFETY: every x86-64 processor has the instruction.
    let now = || black_box(unsafe { std::arch::x86_64::_rdtsc() });
    (now(), work(id, name) + 1, now()).1
}

struct Discard;

impl Reporter for Discard {
    fn report(&mut self, _: Vec<SpanRecord>) {}
}

/// Times only the calls. What `around` makes lives during a batch, and `after` follows it.
fn batches<T>(calls: u64, call: fn(u64, &str) -> u64, around: fn() -> T, after: fn()) -> Duration {
    let batch = |first: u64| {
        let (scope, start) = (around(), Instant::now());
        for id in first..calls.min(first + BATCH) {
            black_box(call(black_box(id), black_box("warehouse-7")));
        }
        let took = start.elapsed();
        drop(scope);
        after();
        took
    };
    (0..calls).step_by(BATCH as usize).map(batch).sum()
}

/// `DIAGNOSE_RECORD=file` with `DIAGNOSE_DIR` times the mapped file instead.
fn recorder(criterion: &mut Criterion) {
    Installer::new().record(Recording::Memory).install();
    let sink = ticklog::WriterSink::new(std::io::sink());
    let _logger = ticklog::configure! { sink: sink }.unwrap();
    fastrace::set_reporter(Discard, Config::default());
    let drain = || std::thread::sleep(Duration::from_millis(2));
    let root = || {
        let root = fastrace::Span::root("batch", SpanContext::random());
        (root.set_local_parent(), root)
    };

    let mut group = criterion.benchmark_group("recorded call");
    group
        .sample_size(30)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    group.bench_function("diagnose", |b| b.iter_custom(|n| batches(n, recorded, || (), || ())));
    group.bench_function("fastrace", |b| {
        b.iter_custom(|n| batches(n, traced, root, fastrace::flush))
    });
    group.bench_function("ticklog", |b| b.iter_custom(|n| batches(n, logged, || (), drain)));
    group.finish();

    let mut group = criterion.benchmark_group("floor of a recorded call");
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    group.bench_function("unrecorded", |b| b.iter_custom(|n| batches(n, plain, || (), || ())));
    #[cfg(target_arch = "x86_64")]
    group.bench_function("two rdtsc", |b| b.iter_custom(|n| batches(n, timed, || (), || ())));
    group.finish();

    recorded(7, "warehouse-7");
    assert_eq!(History::capture().calls.last().unwrap().frame.arguments[0].to_string(), "id: 7");
}

/// It follows `configure!`, which defines the macros that it uses.
#[inline(never)]
fn logged(id: u64, name: &str) -> u64 {
    ticklog::info!("enter {} {}", id, name);
    let result = work(id, name) + 1;
    ticklog::info!("exit");
    result
}

criterion_group!(benches, recorder);
criterion_main!(benches);
