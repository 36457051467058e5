//! This repository's `cargo xtask`: the `diagnose` command, and `bench [TOPIC]...`.

#[cfg(unix)]
#[allow(dead_code, reason = "the tests of the page use the rest")]
#[path = "../../../xtask/tests/report/browser.rs"]
mod browser;
mod builds;
mod criterion;
mod process;
mod published;
mod records;
mod sample;
mod scale;
mod scratch;
mod service;
mod table;
mod whole_crate;

use std::process::ExitCode;

use anyhow::ensure;

use crate::table::Measure;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(("bench", topics)) = arguments.split_first().map(|(task, rest)| (&**task, rest))
    else {
        return diagnose_xtask::main();
    };
    bench(topics).map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

type Topic = fn() -> anyhow::Result<Vec<Measure>>;

/// What criterion cannot time, since it takes a build of its own.
const OWN_TOPICS: &[(&str, Topic)] = &[
    ("expansion", builds::expansion),
    ("clean-build", builds::clean),
    ("whole-crate", whole_crate::parse_json),
    ("debug", scale::debug_calls),
    ("scale", scale::large_programs),
    ("service", service::under_load),
    ("records", records::merge),
    #[cfg(unix)]
    ("page", records::page),
    ("all", published::small_crates),
    ("all-large", published::large_crates),
];

fn bench(asked: &[String]) -> anyhow::Result<()> {
    let mut known = criterion::topics()?;
    known.extend(OWN_TOPICS.iter().map(|(name, _)| name.to_string()));
    for topic in asked {
        ensure!(known.contains(topic), "no topic `{topic}`; there are {}", known.join(", "));
    }
    for topic in if asked.is_empty() { &known } else { asked } {
        let measures = match OWN_TOPICS.iter().find(|(name, _)| name == topic) {
            Some((_, measure)) => measure()?,
            None => criterion::run(topic)?,
        };
        println!("## {topic}\n\n{}", table::ratios(&measures));
    }
    Ok(())
}
