//! Runs the criterion benchmarks, whose ids are `WORK/SUBJECT`, and reads their results.

use std::fs;
use std::path::Path;

use anyhow::Context;
use serde_json::Value;
use walkdir::WalkDir;

use crate::scratch::{self, cargo, repository};
use crate::table::{Measure, Unit};

const PACKAGE: &str = "diagnose-benches";
const ROUNDS: usize = 3;

pub fn topics() -> anyhow::Result<Vec<String>> {
    let metadata =
        cargo_metadata::MetadataCommand::new().current_dir(repository()).no_deps().exec()?;
    let package = metadata.packages.into_iter().filter(|package| package.name == PACKAGE);
    let targets = package.flat_map(|package| package.targets);
    Ok(targets.filter(|target| target.is_bench()).map(|target| target.name).collect())
}

/// The fastest sample of all rounds counts: on a shared machine, noise only ever adds.
pub fn run(topic: &str) -> anyhow::Result<Vec<Measure>> {
    let mut measures = round(topic)?;
    for _ in 1..ROUNDS {
        for (fastest, new) in measures.iter_mut().zip(round(topic)?) {
            fastest.value = fastest.value.min(new.value);
        }
    }
    Ok(measures)
}

fn round(topic: &str) -> anyhow::Result<Vec<Measure>> {
    let home = scratch::fresh_folder(&format!("criterion/{topic}"))?;
    let mut bench = cargo(&repository());
    bench.args(["bench", "--package", PACKAGE, "--bench", topic, "--"]);
    bench.args(["--warm-up-time=0.1", "--measurement-time=0.4", "--noplot", "--nresamples=1001"]);
    // A loop that happens to lie across two cache lines took 1.5 times as long as its twin.
    bench.env("RUSTFLAGS", "-Cllvm-args=-align-all-functions=6 -Cllvm-args=-align-loops=64");
    bench.env("CARGO_TARGET_DIR", repository().join("target/bench/aligned"));
    scratch::output(bench.env("CRITERION_HOME", &home))?;
    let entries = WalkDir::new(home).into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut results: Vec<_> = entries.into_iter().filter(|it| it.file_name() == "new").collect();
    results.sort_by_key(|result| result.metadata().ok().and_then(|it| it.modified().ok()));
    results.iter().map(|result| read(result.path())).collect()
}

fn read(result: &Path) -> anyhow::Result<Measure> {
    let json = |name: &str| -> anyhow::Result<Value> {
        Ok(serde_json::from_slice(&fs::read(result.join(name))?)?)
    };
    let (id, sample) = (json("benchmark.json")?, json("sample.json")?);
    let numbers = |name: &str| serde_json::from_value::<Vec<f64>>(sample[name].clone());
    let samples = numbers("times")?.into_iter().zip(numbers("iters")?);
    let fastest = samples.map(|(time, calls)| time / calls).fold(f64::INFINITY, f64::min);
    let (work, subject) = (id["full_id"].as_str().and_then(|id| id.rsplit_once('/')))
        .with_context(|| format!("{} is not a result for `WORK/SUBJECT`", result.display()))?;
    Ok(Measure::new(work, subject, fastest, Unit::Nanoseconds))
}
