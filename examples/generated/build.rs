//! Compiles `shipping.rules` to Rust, and records where each piece came from.

use std::env;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;

use diagnose::origin::{Origin, Writer};

const RULES: &str = "shipping.rules";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RULES}");
    let rules = std::fs::read_to_string(RULES)?;
    let mut out = Writer::new();
    out.source(RULES, &rules);
    let mut calls = Vec::new();
    for (text, line) in rules.trim_start_matches('\u{feff}').lines().zip(1..) {
        if text.trim().is_empty() || text.starts_with('#') {
            continue;
        }
        let (name, formula) =
            text.split_once(':').ok_or(format!("{RULES}:{line}: expected `:`"))?;
        let rule = Origin::new(RULES, line).in_function(name);
        let formula = formula.trim_start();
        let column = text.chars().count() - formula.chars().count() + 1;

        writeln!(out, "#[diagnose::diagnose]\n#[allow(unused_variables)]")?;
        out.write_from(rule, &format!("fn rule_{line}(grams: u32, boxes: u32) -> u32 {{\n"));
        out.write("    ");
        out.copy_from(rule.at_column(column as u32), formula);
        out.write("\n}\n");
        calls.push(format!("rule_{line}"));
    }
    writeln!(out, "const RULES: &[fn(u32, u32) -> u32] = &[{}];", calls.join(", "))?;
    Ok(out.finish().save(Path::new(&env::var("OUT_DIR")?).join("shipping.rs"))?)
}
