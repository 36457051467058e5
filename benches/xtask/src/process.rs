//! What a process has used. It reads `/proc`, so it needs Linux.

use std::fs;
use std::process::{Command, Output};

use anyhow::Context;

/// `/proc` counts in hundredths of a second, whatever the kernel's own tick.
const NANOSECONDS_A_TICK: f64 = 1e7;

/// Runs `command`, and gives the nanoseconds of CPU that it and its children took.
pub fn cpu_time(command: &mut Command) -> anyhow::Result<(f64, Output)> {
    let of_children = || -> anyhow::Result<f64> {
        let stat = fs::read_to_string("/proc/self/stat")?;
        let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
        fields.skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()? * NANOSECONDS_A_TICK)).sum()
    };
    let (before, output) = (of_children()?, command.output()?);
    Ok((of_children()? - before, output))
}

/// The most bytes that a running process has held so far.
pub fn peak_memory(id: u32) -> anyhow::Result<f64> {
    let status = fs::read_to_string(format!("/proc/{id}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("the process has ended")?.trim().parse::<f64>()? * 1024.0)
}
