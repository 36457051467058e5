//! Writing SARIF beside serde-sarif, and merging records beside just parsing them.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs};

use criterion::{Criterion, SamplingMode, Throughput};
use diagnose::record::Writer;
use diagnose::sarif::Log;
use diagnose::{Argument, Diagnostic, Frame, Location, Rule, Snippet, Value, terminal};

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

/// An error that passed through five calls with three arguments each.
fn finding(site: u32) -> Diagnostic {
    let place = |depth: u32| {
        let (file, line) = (format!("src/stage_{}.rs", (site + depth) % 40), site + depth + 1);
        Location::new(file, line).at_column(15).until(line, 43)
    };
    let frame = |depth| {
        let mut frame = Frame::default();
        frame.function = format!("stage_{depth}::step_{site}");
        frame.path = format!("orders::{}", frame.function);
        frame.location = place(depth);
        let values = [
            ("line", format!("\"A-{site},1O,3.50\"")),
            ("number", (site * 7).to_string()),
            ("order", format!("Order {{ id: {site}, sku: \"A-17\", qty: 3 }}")),
        ];
        let argument =
            |(name, text): (&str, _)| Argument { name: name.into(), value: Value::Shown(text) };
        frame.arguments = values.map(argument).into();
        frame
    };
    let mut finding =
        Diagnostic::new(Rule::ERROR_RETURNED, "invalid digit found in string", place(0));
    let text = "    let qty = field.trim().parse::<u32>()?;".into();
    finding.location.snippet = Some(Snippet { line: site + 1, text });
    finding.anchor = format!("orders::step_{site}");
    finding.depends_on = vec!["line".into()];
    finding.stack.frames = (0..5).map(frame).collect();
    finding
}
