//! `examples/service` under its own load, beside a build without the attributes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::Context;

use crate::process::peak_memory;
use crate::scratch::{self, cargo, fresh_folder, repository};
use crate::table::{Measure, Unit};

const PEER: &str = "without attributes";

pub fn under_load() -> anyhow::Result<Vec<Measure>> {
    let (program, logs) = (build("cache", "")?, fresh_folder("service")?);
    let bare = Server::start(&build("cache-off", "--cfg diagnose_off")?, &logs.join("bare"))?;
    let ours = Server::start(&program, &logs.join("ours"))?;
    let mut measures = Vec::new();
    let mut printed = String::new();
    for (requests, total) in [("20000", "20,000"), ("980000", "a million")] {
        let mut load = Command::new(&program);
        printed = scratch::output(load.args(["load", requests, &bare.address, &ours.address]))?;
        for (subject, server) in [("diagnose", &ours), (PEER, &bare)] {
            let memory = peak_memory(server.process.id())?;
            measures.push(Measure::new(
                &format!("memory after {total}"),
                subject,
                memory,
                Unit::Bytes,
            ));
        }
        let output = fs::metadata(logs.join("ours"))?.len() as f64;
        measures.push(Measure::new(
            &format!("output after {total}"),
            "diagnose",
            output,
            Unit::Bytes,
        ));
    }
    let number = |line: usize, unit: &str| -> anyhow::Result<f64> {
        let before = printed.lines().nth(line).and_then(|line| line.split_once(unit));
        Ok(before.and_then(|it| it.0.rsplit(' ').next()).context("no such figure")?.parse()?)
    };
    // The share is the median over turns that followed each other, so it holds less noise.
    let (time, share) = (1e9 / number(0, " a second")?, number(1, "%")? / 100.0);
    for (subject, time) in [("diagnose", time / share), (PEER, time)] {
        measures.push(Measure::new("a request", subject, time, Unit::Nanoseconds));
    }
    Ok(measures)
}

fn build(cache: &str, flags: &str) -> anyhow::Result<PathBuf> {
    let (mut cargo, cache) = (cargo(&repository()), repository().join("target/bench").join(cache));
    cargo.args(["build", "--release", "--package=diagnose-examples", "--example=service"]);
    scratch::output(cargo.env("CARGO_TARGET_DIR", &cache).env("RUSTFLAGS", flags))?;
    Ok(cache.join("release/examples/service"))
}

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(program: &Path, log: &Path) -> anyhow::Result<Self> {
        let mut command = Command::new(program);
        command.args(["serve", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(File::create(log)?);
        let (mut process, mut greeting) = (command.spawn()?, String::new());
        BufReader::new(process.stdout.as_mut().context("no pipe")?).read_line(&mut greeting)?;
        let address = greeting.split('/').nth(2).context("the server did not start")?.to_owned();
        Ok(Self { process, address })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
