//! What a guard adds to an annotated function, when it holds and when it keeps failing.
//!
//! `unguarded` is `#[diagnose]` alone. The peers stand inside `#[diagnose]` too, so that each
//! difference from `unguarded` is the cost of the checks.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use diagnose::{Installer, diagnose};

#[derive(Debug)]
struct Order {
    quantity: u64,
    items: Vec<u64>,
}

#[diagnose::guard]
fn shippable(quantity: u64) -> bool {
    quantity > 0 && quantity <= 1_000
}

#[inline(never)]
fn total(order: &Order, cents: u64) -> u64 {
    order.quantity * cents
}

/// Declares one function for each way to check a condition, and a benchmark of them all.
macro_rules! passing {
    ($name:ident $title:literal |$order:ident, $cents:ident| $before:expr $(, |$ret:ident| $after:expr)?) => {
        fn $name(criterion: &mut Criterion) {
            #[diagnose]
            #[inline(never)]
            fn unguarded($order: &Order, $cents: u64) -> u64 {
                total($order, $cents) + 1
            }

            #[diagnose::requires($before)]
            $(#[diagnose::ensures(|$ret| $after)])?
            #[inline(never)]
            fn ours($order: &Order, $cents: u64) -> u64 {
                total($order, $cents) + 1
            }

            #[diagnose]
            #[inline(never)]
            fn asserted($order: &Order, $cents: u64) -> u64 {
                assert!($before);
                let result = total($order, $cents) + 1;
                $(let $ret = &result; assert!($after);)?
                result
            }

            #[diagnose]
            #[contracts::requires($before)]
            $(#[contracts::ensures({ let $ret = &ret; $after })])?
            #[inline(never)]
            fn contracted($order: &Order, $cents: u64) -> u64 {
                total($order, $cents) + 1
            }

            let mut group = criterion.benchmark_group($title);
            let order = Order { quantity: 12, items: vec![3, 4] };
            type Subject = fn(&Order, u64) -> u64;
            let subjects: [(_, Subject); 4] =
                [("diagnose", ours), ("unguarded", unguarded), ("assert", asserted), ("contracts", contracted)];
            for (name, subject) in subjects {
                group.bench_function(name, |bencher| bencher.iter(|| subject(black_box(&order), black_box(350))));
            }
        }
    };
}

passing!(comparison "passing guard" |order, cents| order.quantity > 0 && cents < 10_000);
passing!(indexing "passing guard on a list" |order, cents| !order.items.is_empty() && order.items[0] < cents);
passing!(named "passing named guard" |order, cents| shippable(order.quantity));
passing!(both "passing pair of guards" |order, cents| cents > 0, |total| *total > cents);

fn failing(criterion: &mut Criterion) {
    #[diagnose::requires(order.quantity > 0, "{cents} cents for nothing", warn)]
    #[inline(never)]
    fn warns(order: &Order, cents: u64) -> u64 {
        total(order, cents) + 1
    }

    #[diagnose::requires(shippable(order.quantity), else = 0)]
    #[inline(never)]
    fn returns(order: &Order, cents: u64) -> u64 {
        total(order, cents) + 1
    }

    Installer::new().print(false).install();
    let order = Order { quantity: 0, items: Vec::new() };
    criterion.bench_function("failing warn guard/diagnose", |bencher| {
        bencher.iter(|| warns(black_box(&order), black_box(350)));
    });
    criterion.bench_function("failing named guard with else/diagnose", |bencher| {
        bencher.iter(|| returns(black_box(&order), black_box(350)));
    });
}

criterion_group!(benches, comparison, indexing, named, both, failing);
criterion_main!(benches);
