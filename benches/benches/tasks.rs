//! Carrying the spawning call into a task, beside carrying a `tracing` span.

use std::future::poll_fn;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use criterion::{Criterion, criterion_group, criterion_main};
use diagnose::{Spawner, diagnose};
use tracing::{Instrument, Span, instrument};
use tracing_error::ErrorLayer;
use tracing_subscriber::prelude::*;

#[diagnose]
fn in_call(id: u64, work: &mut dyn FnMut()) {
    black_box(id);
    work();
}

#[instrument(skip(work))]
fn in_span(id: u64, work: &mut dyn FnMut()) {
    work();
}

/// It is pending so many times.
fn task(mut waits: u32) -> impl Future<Output = ()> {
    poll_fn(move |_| match black_box(waits).checked_sub(1) {
        Some(rest) => {
            waits = rest;
            Poll::Pending
        }
        None => Poll::Ready(()),
    })
}

fn drive(future: impl Future<Output = ()>) {
    let mut future = pin!(future);
    while black_box(future.as_mut()).poll(&mut Context::from_waker(Waker::noop())).is_pending() {}
}

/// The parent's span exists already: the peer does not pay here for formatting its arguments.
fn tasks(criterion: &mut Criterion) {
    diagnose::install();
    tracing_subscriber::registry().with(ErrorLayer::default()).init();
    for (name, waits) in [("task-of-1-poll", 0), ("task-of-100-polls", 99)] {
        let mut group = criterion.benchmark_group(name);
        group.bench_function("diagnose", |bencher| {
            in_call(7, &mut || bencher.iter(|| drive(Spawner::here().future(task(waits)))));
        });
        group.bench_function("tracing", |bencher| {
            in_span(7, &mut || bencher.iter(|| drive(task(waits).in_current_span())));
        });
    }
    let mut group = criterion.benchmark_group("parallel-item");
    group.bench_function("diagnose", |bencher| {
        in_call(7, &mut || {
            let spawner = Spawner::here();
            bencher.iter(|| black_box(&spawner).run(|| black_box(1)));
        });
    });
    group.bench_function("tracing", |bencher| {
        in_span(7, &mut || {
            let span = Span::current();
            bencher.iter(|| black_box(&span).in_scope(|| black_box(1)));
        });
    });
}

criterion_group!(benches, tasks);
criterion_main!(benches);
