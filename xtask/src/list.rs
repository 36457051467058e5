//! `list`: the inventory of the workspace's binaries and tests.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use diagnose::Location;
use diagnose::terminal::escape;

use crate::inventory::inventories;
use crate::workspace::Workspace;

/// The flags of `list`.
#[derive(clap::Args)]
pub struct Options {
    /// Arguments for `cargo build` [default: --workspace --all-targets]
    #[arg(last = true, value_name = "CARGO ARGS")]
    pub cargo: Vec<String>,
}

/// Prints every annotated function, guard and rule, each once however many binaries hold it.
pub fn run(options: &Options) -> Result<ExitCode> {
    let all = inventories(&Workspace::find(&options.cargo)?, &options.cargo)?;
    let functions = all.iter().flat_map(|it| &it.functions);
    let functions = functions.map(|it| {
        let after_name = it.signature.find('(').map_or("", |at| &it.signature[at..]);
        (&it.location, format!("{}{after_name}", it.name))
    });
    let guards = all.iter().flat_map(|it| &it.guards);
    let guards = guards.map(|it| match &*it.kind {
        "guard" => (&it.location, format!("guard {}", it.text)),
        kind => (&it.location, format!("{kind}({}) of {}", it.text, it.function)),
    });
    let rules = all.iter().flat_map(|it| &it.rules);
    let rules = BTreeSet::from_iter(
        rules.map(|it| (it.id.to_string(), format!("{}: {}", it.level, it.summary))),
    );

    let mut text = String::new();
    table(&mut text, "functions", in_source_order(functions));
    table(&mut text, "guards", in_source_order(guards));
    table(&mut text, "rules", rules.into_iter().collect());
    // The reader may be `head`, and gone.
    let _ = io::stdout().write_all(text.as_bytes());

    let faults = BTreeSet::from_iter(all.iter().flat_map(|it| it.faults.clone()));
    ensure!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
    Ok(ExitCode::SUCCESS)
}

fn in_source_order<'a>(
    rows: impl Iterator<Item = (&'a Location, String)>,
) -> Vec<(String, String)> {
    let rows = BTreeSet::from_iter(rows.map(|(at, text)| (&at.file, at.line, at.column, text)));
    rows.into_iter().map(|(file, line, _, text)| (format!("{file}:{line}"), text)).collect()
}

fn table(out: &mut String, title: &str, rows: Vec<(String, String)>) {
    let width = rows.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0).min(60);
    let _ = writeln!(out, "{title}: {}", rows.len());
    for (key, text) in rows {
        let _ = writeln!(out, "  {:width$}  {}", escape(&key), escape(&text));
    }
}
