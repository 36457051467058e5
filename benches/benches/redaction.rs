//! Redaction beside the usual way to do it: one regular expression, which finds far less.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use diagnose::Redaction;
use regex::Regex;

const ORDER: &str = r#"Order { id: 4012, customer: "Ann Author", lines: [Line { sku: "A-17", quantity: 3, price: 3.5 }], note: None }, "#;
const LOGIN: &str = r#"Login { user: "ann", password: "correct-horse-battery", url: "postgres://ann:hunter2@db/orders" }, "#;
const PATTERN: &str = r#"(?i)((?:password|passwd|secret|token|api[_-]?key|authorization|cookie|credentials?)\w*"?\s*[:=]\s*|bearer |://[^:/\s]+:)("[^"]*"|[^\s,@]+)"#;

fn redaction(criterion: &mut Criterion) {
    let (redaction, regex) = (Redaction::default(), Regex::new(PATTERN).unwrap());
    let mixed = ORDER.repeat(4) + LOGIN;
    let inputs = [
        ("redact_plain_value", ORDER.to_owned()),
        ("redact_value_with_secrets", LOGIN.to_owned()),
        ("redact_50_kb", mixed.repeat(100)),
        ("redact_500_kb", mixed.repeat(1000)),
    ];
    for (work, text) in inputs {
        let mut group = criterion.benchmark_group(work);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function("diagnose", |run| run.iter(|| redaction.apply(black_box(&text))));
        group.bench_function("regex", |run| {
            run.iter(|| regex.replace_all(black_box(&text), "$1[redacted]").into_owned());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600))
        .sample_size(20);
    targets = redaction
}
criterion_main!(benches);
