//! Functions of unusual shape and size. Each is timed beside itself without the attribute.

use std::hint::black_box;
use std::panic::{self, catch_unwind};

use criterion::{Criterion, criterion_group, criterion_main};
use diagnose::{Capture, Installer, diagnose};

#[derive(Debug)]
struct Image {
    pixels: Vec<u32>,
}

macro_rules! variant {
    ($module:ident $(, #[$attribute:meta])?) => {
        $(#[$attribute])?
        mod $module {
            use super::{Image, black_box};

            #[inline]
            fn scale(value: f32, factor: f32) -> f32 {
                value.max(0.0) * factor
            }

            #[inline(never)]
            pub fn over_helper(values: &mut [f32], factor: f32) {
                values.iter_mut().for_each(|value| *value = scale(*value, factor));
            }

            #[inline(never)]
            pub fn own_loop(sums: &mut [u32], terms: &[u32]) {
                for (sum, term) in sums.iter_mut().zip(terms) {
                    let doubled = term.wrapping_mul(2);
                    *sum = sum.wrapping_add(doubled);
                }
            }

            #[inline(never)]
            pub fn one(a: u64) -> u64 {
                black_box(a)
            }

            #[inline(never)]
            #[expect(clippy::too_many_arguments, reason = "that is what is timed")]
            pub fn twenty(
                a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64, h: u64, i: u64, j: u64,
                k: &str, l: &str, m: &str, n: &str, o: &str, p: f64, q: f64, r: f64, s: f64, t: f64,
            ) -> u64 {
                let lengths = k.len() + l.len() + m.len() + n.len() + o.len();
                black_box(a + b + c + d + e + f + g + h + i + j + (lengths as f64 + p + q + r + s + t) as u64)
            }

            #[inline(never)]
            pub fn slice(pixels: &[u32]) -> Result<u32, u8> {
                pixels.get(black_box(usize::MAX)).copied().ok_or(1)
            }

            #[inline(never)]
            pub fn holder(image: &Image) -> Result<u32, u8> {
                image.pixels.get(black_box(usize::MAX)).copied().ok_or(1)
            }

            #[inline(never)]
            pub fn descend(depth: u32, end: Result<u32, u8>) -> Result<u32, u8> {
                if depth == 0 { end } else { Ok(black_box(descend(depth - 1, end)?)) }
            }

            #[inline(never)]
            pub fn explode(depth: u32) -> u32 {
                if depth == 0 { panic!("at the bottom") } else { black_box(explode(depth - 1)) }
            }
        }
    };
}

variant!(plain);
variant!(ours, #[diagnose]);

/// Times `work`, which reaches each variant as `subject`, beside the plain one called `other`.
macro_rules! compare {
    ($criterion:ident, $work:expr, $other:literal, $timed:expr) => {{
        let mut group = $criterion.benchmark_group($work);
        group.sample_size(30).bench_function($other, |bencher| {
            use plain as subject;
            bencher.iter($timed)
        });
        group.bench_function("diagnose", |bencher| {
            use ours as subject;
            bencher.iter($timed)
        });
    }};
}

fn shapes(criterion: &mut Criterion) {
    panic::set_hook(Box::new(|_| ()));
    Installer::new().print(false).install();
    let (mut floats, mut sums, terms) = (vec![1.0; 4096], vec![1; 4096], vec![3; 4096]);
    compare!(criterion, "loop over an inline helper", "untouched", || {
        subject::over_helper(&mut floats, black_box(1.0))
    });
    compare!(criterion, "loop in the function", "untouched", || subject::own_loop(
        &mut sums, &terms
    ));
    compare!(criterion, "1 argument", "bare", || subject::one(black_box(1)));
    compare!(criterion, "20 arguments", "bare", || {
        let (n, s, x) = black_box((1, "text", 1.5));
        subject::twenty(n, n, n, n, n, n, n, n, n, n, s, s, s, s, s, x, x, x, x, x)
    });
    for depth in [1_000, 10_000] {
        for (outcome, end) in [("success", Ok(0)), ("error", Err(1))] {
            compare!(criterion, format!("{outcome} {depth} calls deep"), "bare", || {
                subject::descend(black_box(depth), end).unwrap_or(0)
            });
        }
    }
    for depth in [5, 1_000, 10_000] {
        compare!(criterion, format!("panic {depth} calls deep"), "untouched", || {
            catch_unwind(|| subject::explode(depth - 1)).is_err()
        });
    }
    Installer::new().capture(Capture::All).install();
    for megabytes in [1, 100] {
        let image = Image { pixels: vec![7; megabytes * 250_000] };
        compare!(criterion, format!("error with a slice of {megabytes} MB"), "bare", || {
            subject::slice(&image.pixels).unwrap_or(0)
        });
        compare!(criterion, format!("error with a struct of {megabytes} MB"), "bare", || {
            subject::holder(&image).unwrap_or(0)
        });
    }
}

criterion_group!(benches, shapes);
criterion_main!(benches);
