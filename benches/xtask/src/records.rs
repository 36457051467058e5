//! The optimised tool on very many records, and its page on very many findings.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::ensure;
use diagnose::record::Writer;

use crate::process::peak_memory;
use crate::sample::finding;
use crate::scratch::{fresh_folder, optimised_tool};
use crate::table::{Measure, Unit};

/// Each process has 1,000 whole findings at 100 sites. The files are links to one, so the disk
/// has no part in the time.
pub fn merge() -> anyhow::Result<Vec<Measure>> {
    let (tool, mut measures) = (optimised_tool()?, Vec::new());
    for (processes, total) in [(100, "100,000"), (1_000, "a million")] {
        let folder = fresh_folder("records")?;
        let writer = Writer::create(folder.join("in"))?;
        (0..1_000).try_for_each(|number| writer.finding(&finding(number % 100)))?;
        for process in 1..processes {
            fs::hard_link(writer.path(), folder.join(format!("in/{process}.jsonl")))?;
        }
        let runs = (0..3).map(|_| report(&tool, &folder)).collect::<anyhow::Result<Vec<_>>>()?;
        let (time, memory) = runs
            .into_iter()
            .fold((f64::INFINITY, 0.0_f64), |best, run| (best.0.min(run.0), best.1.max(run.1)));
        measures.extend([
            Measure::new(&format!("merge {total} records"), "diagnose", time, Unit::Nanoseconds),
            Measure::new(&format!("memory for {total}"), "diagnose", memory, Unit::Bytes),
        ]);
    }
    Ok(measures)
}

/// Each time lasts until Chromium has begun the next frame, and is the fastest of five.
#[cfg(unix)]
pub fn page() -> anyhow::Result<Vec<Measure>> {
    let folder = fresh_folder("page")?;
    let writer = Writer::create(folder.join("in"))?;
    (0..5_000).try_for_each(|site| writer.finding(&finding(site)))?;
    let (time, _) = report(&optimised_tool()?, &folder)?;
    let file = folder.join("report.html").canonicalize()?;
    let mut measures = vec![
        Measure::new("all outputs of 5,000 findings", "diagnose", time, Unit::Nanoseconds),
        Measure::new("their page", "diagnose", fs::metadata(&file)?.len() as f64, Unit::Bytes),
    ];
    let mut page = crate::browser::Browser::open(&file);
    // The keys that prepare, and the key that is timed.
    for (work, before, key) in [
        ("load it", "Escape", None),
        ("show the next finding", "Escape", Some("j")),
        ("the first key of a search", "/", Some("4")),
        ("a later key", "/ s t e p _ 4 7 1", Some("1")),
    ] {
        let times = (0..5).map(|_| {
            page.visit(&file);
            page.press(before);
            let start = Instant::now();
            match key {
                Some(key) => page.press(key),
                None => _ = (page.visit(&file), page.eval("0")),
            }
            start.elapsed().as_nanos() as f64
        });
        let fastest = times.fold(f64::INFINITY, f64::min);
        measures.push(Measure::new(work, "diagnose", fastest, Unit::Nanoseconds));
    }
    let shown = page.texts("#shown");
    ensure!(shown == ["1 of 5000"], "the search found {shown:?}");
    Ok(measures)
}

/// The nanoseconds and the peak bytes of `report --from in`.
fn report(tool: &Path, folder: &Path) -> anyhow::Result<(f64, f64)> {
    let mut command = Command::new(tool);
    command.args(["report", "--from=in", "--html=report.html"]).stderr(Stdio::null());
    command.current_dir(folder).env("CARGO_TARGET_DIR", folder.join("target"));
    let (start, mut process, mut memory) = (Instant::now(), command.spawn()?, 0.0);
    while process.try_wait()?.is_none() {
        memory = peak_memory(process.id()).unwrap_or(memory);
        thread::sleep(Duration::from_millis(2));
    }
    ensure!(process.wait()?.success(), "{command:?} failed");
    Ok((start.elapsed().as_nanos() as f64, memory))
}
