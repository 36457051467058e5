//! Writing SARIF beside serde-sarif, and merging records beside just parsing them.

#[path = "../xtask/src/sample.rs"]
mod sample;

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs};

use criterion::{Criterion, SamplingMode, Throughput};
use diagnose::record::Writer;
use diagnose::sarif::Log;
use diagnose::terminal;

use crate::sample::finding;

/// Makes this program act as the tool, so that merging is timed through the real command.
const AS_TOOL: &str = "DIAGNOSE_BENCH_AS_TOOL";

fn main() -> ExitCode {
    if env::var_os(AS_TOOL).is_some() {
        return diagnose_xtask::main();
    }
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(10)
        .configure_from_args();
    for results in [10, 5_000] {
        sarif(&mut criterion, results);
    }
    merge(&mut criterion);
    let finding = finding(1);
    criterion.bench_function("terminal/diagnose", |b| b.iter(|| terminal::render(&finding)));
    criterion.final_summary();
    ExitCode::SUCCESS
}

/// The peer is given the finished tree of the very same log, and only has to serialize it.
fn sarif(criterion: &mut Criterion, results: u32) {
    let (findings, log) = (Vec::from_iter((0..results).map(finding)), Log::new("bench", "1.0.0"));
    let tree: serde_sarif::sarif::Sarif = serde_json::from_str(&log.to_string(&findings)).unwrap();
    let mut group = criterion.benchmark_group(format!("sarif of {results} results"));
    group.bench_function("diagnose", |b| b.iter(|| log.to_string(black_box(&findings))));
    group.bench_function("serde-sarif", |b| b.iter(|| serde_json::to_vec(black_box(&tree))));
}

/// Every record is a whole finding, which is the worst case: a flood is mostly counts.
fn merge(criterion: &mut Criterion) {
    const PROCESSES: u32 = 100;
    const RECORDS_EACH: u32 = 1_000;
    let folder = tempfile::tempdir().unwrap();
    let records = folder.path().join("records");
    let findings = Vec::from_iter((0..100).map(finding));
    for _ in 0..PROCESSES {
        let writer = Writer::create(&records).unwrap();
        findings
            .iter()
            .cycle()
            .take(RECORDS_EACH as usize)
            .for_each(|it| writer.finding(it).unwrap());
    }
    let mut group = criterion.benchmark_group("merge");
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements((PROCESSES * RECORDS_EACH).into()));
    group.bench_function("diagnose", |b| b.iter(|| run_tool(folder.path())));
    group.bench_function("serde_json", |b| b.iter(|| skim(&records)));
}

fn run_tool(folder: &Path) {
    let mut tool = Command::new(env::current_exe().unwrap());
    tool.env(AS_TOOL, "1").args(["report", "--from", "records"]).current_dir(folder);
    assert!(tool.stderr(Stdio::null()).status().unwrap().success());
}

/// Checks that each line is JSON, and keeps nothing.
fn skim(records: &Path) {
    for file in fs::read_dir(records).unwrap() {
        for line in fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
        }
    }
}
