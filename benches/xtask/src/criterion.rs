//! Runs the criterion benchmarks, whose ids are `WORK/SUBJECT`, and reads their medians.

use std::fs;
use std::path::Path;

use anyhow::Context;
use serde_json::Value;
use walkdir::WalkDir;

use crate::scratch::{self, cargo, repository};
use crate::table::{Measure, Unit};

const PACKAGE: &str = "diagnose-benches";

pub fn topics() -> anyhow::Result<Vec<String>> {
    let metadata =
        cargo_metadata::MetadataCommand::new().current_dir(repository()).no_deps().exec()?;
    let package = metadata.packages.into_iter().filter(|package| package.name == PACKAGE);
    let targets = package.flat_map(|package| package.targets);
    Ok(targets.filter(|target| target.is_bench()).map(|target| target.name).collect())
}

pub fn run(topic: &str) -> anyhow::Result<Vec<Measure>> {
    let home = scratch::fresh_folder(&format!("criterion/{topic}"))?;
    let mut bench = cargo(&repository());
    bench.args(["bench", "--package", PACKAGE, "--bench", topic, "--"]);
    bench.args(["--warm-up-time=0.5", "--measurement-time=2", "--noplot", "--nresamples=2000"]);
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
    let (id, estimates) = (json("benchmark.json")?, json("estimates.json")?);
    let id = id["full_id"].as_str().and_then(|id| id.rsplit_once('/'));
    let ((work, subject), median) = (id.zip(estimates["median"]["point_estimate"].as_f64()))
        .with_context(|| format!("{} is not a result for `WORK/SUBJECT`", result.display()))?;
    Ok(Measure::new(work, subject, median, Unit::Nanoseconds))
}
