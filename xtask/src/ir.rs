//! `ir`: the statements of one function, or those that can affect one of its lines.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use diagnose::ir::Unit;
use diagnose::record::Listed;

use crate::inventory::inventories_with_ir;
use crate::workspace::Workspace;

/// An error lists this many candidates.
const MAX_CANDIDATES: usize = 12;

/// The flags of `ir`.
#[derive(clap::Args)]
pub struct Options {
    /// A path or any end of one, such as `Order::total`; add `@LINE` to choose among equals
    pub function: String,
    /// Keep only what can affect this line of the function's file
    #[arg(long, value_name = "LINE")]
    pub slice: Option<u32>,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Arguments for `cargo build` [default: --workspace --all-targets]
    #[arg(last = true, value_name = "CARGO ARGS")]
    pub cargo: Vec<String>,
}

/// The values of `--format`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// One statement a line
    Text,
    /// The versioned format that `Unit::from_json` reads
    Json,
    /// For Graphviz
    Dot,
}

/// Prints the function's unit, or a slice of it.
pub fn run(options: &Options) -> Result<ExitCode> {
    let (name, line) = match options.function.rsplit_once('@') {
        Some((name, line)) => (name, Some(line.parse().context("expected a line after `@`")?)),
        None => (options.function.as_str(), None),
    };
    let all = inventories_with_ir(&Workspace::find(&options.cargo)?, &options.cargo, name)?;
    let functions: Vec<_> = all.iter().flat_map(|inventory| &inventory.functions).collect();
    let function = choose(&functions, name, line)?;
    let unit = Unit::from_json(function.unit.as_deref().unwrap_or_default())?;
    let slice =
        options.slice.map(|line| unit.slice_line(line).with_context(|| no_statement(&unit, line)));
    let text = match (options.format, slice.transpose()?) {
        (Format::Text, None) => unit.to_string(),
        (Format::Text, Some(slice)) => unit.display_slice(&slice).to_string(),
        (Format::Json, None) => unit.to_json() + "\n",
        (Format::Json, Some(slice)) => unit.slice_to_json(&slice) + "\n",
        (Format::Dot, None) => unit.to_dot(),
        (Format::Dot, Some(slice)) => unit.slice_to_dot(&slice),
    };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot print")
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// The binaries have sent the unit of each function that `name` fits.
fn choose<'a>(functions: &[&'a Listed], name: &str, line: Option<u32>) -> Result<&'a Listed> {
    let is_on_line = |it: &Listed| line.is_none_or(|line| it.location.line == line);
    let mut found: Vec<_> =
        functions.iter().copied().filter(|it| it.unit.is_some() && is_on_line(it)).collect();
    let is_exact = |it: &&Listed| it.path == name || it.name == name;
    if found.iter().any(is_exact) {
        found.retain(is_exact);
    }
    // Several binaries can hold one function, and under different crate names.
    let places = BTreeSet::from_iter(found.iter().map(|it| (it.location.to_string(), &it.name)));
    match places.len() {
        1 => Ok(found[0]),
        0 => {
            let last = |path: &str| path.rsplit("::").next().unwrap_or(path).to_lowercase();
            let mut closest = functions.to_vec();
            closest.sort_by_cached_key(|it| {
                (strsim::levenshtein(&last(&it.path), &last(name)), &it.path)
            });
            let on_line = line.map_or(String::new(), |line| format!(" on line {line}"));
            bail!(
                "no annotated function{on_line} is called `{name}`; the closest are:{}",
                list(closest)
            )
        }
        count => bail!("`{name}` fits {count} functions; name one of:{}", list(found)),
    }
}

fn list(functions: Vec<&Listed>) -> String {
    let mut seen = BTreeSet::new();
    let rows = functions
        .iter()
        .map(|it| format!("\n{}@{}  in {}", it.path, it.location.line, it.location.file));
    let rows: Vec<_> = rows.filter(|row| seen.insert(row.clone())).collect();
    let more = rows.len().saturating_sub(MAX_CANDIDATES);
    rows[..rows.len() - more].concat()
        + &if more > 0 { format!("\nand {more} more") } else { String::new() }
}

fn no_statement(unit: &Unit, line: u32) -> String {
    let lines = unit.statements().iter().map(|statement| statement.origin.line);
    let known = lines.clone().min().zip(lines.max());
    let known = known.map_or("it has none".into(), |(first, last)| {
        format!("they are on lines {first} to {last}")
    });
    format!("`{}` has no statement on line {line}; {known}", unit.name())
}
