//! Origin maps of a million entries, beside the `sourcemap` crate on the same file.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use diagnose::origin::{Origin, OriginMap, Writer};
use sourcemap::SourceMap;

const PIECES: [&str; 3] = ["n += 1; ", "total += 1; ", "subtotal += 10; "];
const MEAN_LENGTH: u32 = 12;

fn origins(criterion: &mut Criterion) {
    look_up(criterion, "origin-lookup-1k", 1_000, 10);
    look_up(criterion, "origin-lookup-1m", 1_000_000, 10);
    look_up(criterion, "origin-lookup-1m-one-line", 1_000_000, 1_000_000);

    let json = map(1_000_000, 10).to_json();
    let mut group = criterion.benchmark_group("origin-read-1m");
    group.sample_size(10);
    group.bench_function("diagnose", |b| b.iter(|| OriginMap::from_json(&json).unwrap()));
    group.bench_function("sourcemap", |b| {
        b.iter(|| SourceMap::from_slice(json.as_bytes()).unwrap())
    });
}

fn look_up(criterion: &mut Criterion, work: &str, entries: u32, per_line: u32) {
    let ours = map(entries, per_line);
    let theirs = SourceMap::from_slice(ours.to_json().as_bytes()).unwrap();
    // Scattered positions, counted from 0.
    let mut random = fastrand::Rng::with_seed(1);
    let mut position =
        move || (random.u32(..entries / per_line), random.u32(..per_line * MEAN_LENGTH));
    let mut group = criterion.benchmark_group(work);
    group.bench_function("diagnose", |b| {
        b.iter(|| {
            let (line, column) = position();
            let origin = black_box(&ours).lookup(line + 1, column + 1).unwrap();
            (origin.file, origin.line, origin.column, origin.function)
        });
    });
    group.bench_function("sourcemap", |b| {
        b.iter(|| {
            let (line, column) = position();
            let token = black_box(&theirs).lookup_token(line, column).unwrap();
            (token.get_source(), token.get_src_line(), token.get_src_col(), token.get_name())
        });
    });
}

fn map(entries: u32, per_line: u32) -> OriginMap {
    let files: Vec<_> = (0..20).map(|file| format!("rules/{file}.rules")).collect();
    let names: Vec<_> = (0..1_000).map(|name| format!("rule_{name}")).collect();
    let mut out = Writer::new();
    for entry in 0..entries {
        let origin = Origin::new(&files[entry as usize / 50_000], entry % 50_000 / 4 + 1)
            .at_column(entry % 4 * 9 + 1)
            .in_function(&names[entry as usize / 1_000]);
        let choice = BuildHasherDefault::<DefaultHasher>::new().hash_one(entry);
        out.write_from(origin, PIECES[choice as usize % PIECES.len()]);
        if (entry + 1) % per_line == 0 {
            out.write("\n");
        }
    }
    out.finish().map
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = origins
}
criterion_main!(benches);
