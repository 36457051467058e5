//! Programs that are very large, and programs that are not optimised.

use std::process::Command;
use std::time::Instant;

use crate::scratch::{self, Package, runtime};
use crate::table::{BASELINE, Measure, Unit};

/// Each is timed at two sizes, so that growth beyond the job's own shows.
pub fn large_programs() -> anyhow::Result<Vec<Measure>> {
    let (cache, mut measures) = (Package::cache(), Vec::new());
    let mut add = |work: String, time| {
        measures.push(Measure::new(&work, "diagnose", time, Unit::Nanoseconds))
    };
    Package::new("large", &runtime(), "fn main() {}")?.time_build("dev", &cache)?;
    for statements in [200, 2_000] {
        let body: String = (0..statements).map(|n| format!("let n = step(n, {n})?;\n")).collect();
        let package = Package::new("large", &runtime(), &format!(
            "fn step(n: u32, by: u32) -> Result<u32, u32> {{ n.checked_sub(by).ok_or(by) }}
            #[diagnose::diagnose] fn long(n: u32) -> Result<u32, u32> {{\n{body} Ok(n) }}
            #[diagnose::diagnose] fn main() {{ _ = long({}).map_err(|by| diagnose::report(&by)); }}",
            statements * statements / 3
        ))?;
        add(
            format!("build a function of {statements} statements"),
            package.time_build("dev", &cache)?,
        );
        add(
            format!("report from {statements} statements"),
            fastest(&mut Command::new(cache.join("debug/large")))?,
        );
    }
    for functions in [2_000, 20_000] {
        let source: String = (0..functions)
            .map(|n| format!("#[diagnose::diagnose] fn f{n}(n: u32) -> u32 {{ n.pow({n}) }}\n"))
            .collect();
        let main =
            "#[diagnose::diagnose] fn main() { _ = std::env::args().nth(1).map(|_| f99(9)); }";
        let package =
            Package::new("large", &runtime(), &format!("#![allow(dead_code)]\n{source}{main}"))?;
        add(format!("build {functions} functions"), package.time_build("dev", &cache)?);
        add(
            format!("start with {functions} functions"),
            fastest(&mut Command::new(cache.join("debug/large")))?,
        );
        for task in ["list", "report -- run -- panic"] {
            let mut tool = Command::new(std::env::current_exe()?);
            tool.args(task.split(' ')).current_dir(&package.0).env("CARGO_TARGET_DIR", &cache);
            add(format!("`{task}` with {functions} functions"), fastest(&mut tool)?);
        }
    }
    Ok(measures)
}

/// The nanoseconds of the fastest of a few runs. The first may have to build.
fn fastest(command: &mut Command) -> anyhow::Result<f64> {
    (0..3).try_fold(f64::INFINITY, |fastest, _| {
        let start = Instant::now();
        let status = command.output()?.status;
        anyhow::ensure!(matches!(status.code(), Some(0 | 101)), "{command:?} failed");
        Ok(fastest.min(start.elapsed().as_nanos() as f64))
    })
}

pub fn debug_calls() -> anyhow::Result<Vec<Measure>> {
    let peers = "tracing = '0.1'\ntracing-error = '0.2'\ntracing-subscriber = '0.3'";
    let main = include_str!("programs/debug_calls.rs");
    let package = Package::new("debug-calls", &format!("{}\n{peers}", runtime()), main)?;
    package.time_build("dev", &Package::cache())?;
    let printed = scratch::output(&mut Command::new(Package::cache().join("debug/debug-calls")))?;
    let times = printed.lines().zip([BASELINE, "diagnose", "tracing"]);
    let work = "call in a debug build";
    times
        .map(|(time, subject)| Ok(Measure::new(work, subject, time.parse()?, Unit::Nanoseconds)))
        .collect()
}
