//! What the attribute and the dependency add to a build.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use crate::scratch::{Package, fresh_folder, runtime};
use crate::table::{BASELINE, Measure, Unit};

const FUNCTIONS: usize = 500;
const ROUNDS: usize = 3;

/// A parameter's type, a value for it, and a number made from the parameter `P`.
const PARAMETERS: [(&str, &str, &str); 11] = [
    ("u64", "seed", "P"),
    ("&str", "&text", "P.len() as u64"),
    ("&Order", "&order", "P.quantity"),
    ("String", "text.clone()", "P.into_bytes().len() as u64"),
    ("bool", "seed > 3", "u64::from(P)"),
    ("&[u32]", "&list", "P.iter().map(|n| u64::from(*n)).sum::<u64>()"),
    ("Option<i32>", "Some(seed as i32)", "P.unwrap_or(1) as u64"),
    ("f64", "seed as f64", "P as u64"),
    ("Tier", "Tier::Gold", "P as u64"),
    ("&mut Vec<u32>", "&mut list.clone()", "P.pop().map_or(0, u64::from)"),
    ("Order", "order.clone()", "P.item.len() as u64"),
];

pub fn expansion() -> anyhow::Result<Vec<Measure>> {
    let dependencies = format!("{}\ntracing = '0.1'\n[profile.release]\nstrip = true", runtime());
    let (cache, mut measures) = (Package::cache(), Vec::new());
    for (subject, attribute) in [
        (BASELINE, ""),
        ("diagnose", "#[diagnose::diagnose]"),
        ("tracing", "#[tracing::instrument(err)]"),
    ] {
        let name = format!("with-{subject}");
        let package = Package::new(&name, &dependencies, &program(attribute))?;
        for profile in ["dev", "release"] {
            let mut fastest = f64::INFINITY;
            for _ in 0..=ROUNDS {
                fastest = fastest.min(package.time_build(profile, &cache)?);
            }
            let work = format!("{profile} build of {FUNCTIONS} functions");
            measures.push(Measure::new(&work, subject, fastest, Unit::Nanoseconds));
        }
        let bytes = fs::metadata(cache.join("release").join(name))?.len();
        measures.push(Measure::new("their stripped binary", subject, bytes as f64, Unit::Bytes));
    }
    Ok(measures)
}

/// Functions of one to four parameters, in hundreds of different signatures.
fn program(attribute: &str) -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    for number in 0..FUNCTIONS {
        let chosen = (0..=number % 4).map(|place| {
            let digit = number * 7919 / PARAMETERS.len().pow(place as u32);
            (place, PARAMETERS[digit % PARAMETERS.len()])
        });
        let (mut parameters, mut values, mut sum) = (String::new(), String::new(), String::new());
        for (place, (ty, value, term)) in chosen {
            _ = write!(parameters, "p{place}: {ty}, ");
            _ = write!(values, "{value}, ");
            _ = write!(sum, " + ({})", term.replace('P', &format!("p{place}")));
        }
        _ = writeln!(
            functions,
            "{attribute}
#[inline(never)]
fn f{number}({parameters}) -> Result<u64, Refused> {{
    let sum = {number}{sum};
    if sum % 97 == 0 {{
        return Err(Refused(sum));
    }}
    Ok(check(sum)? + 1)
}}"
        );
        _ = writeln!(calls, "black_box(f{number}({values}).is_ok());");
    }
    include_str!("programs/many_functions.rs").replace("CALLS", &calls) + &functions
}

pub fn clean() -> anyhow::Result<Vec<Measure>> {
    let peers =
        "tracing = '0.1'\ntracing-subscriber = '0.3'\ntracing-error = '0.2'\ncolor-eyre = '0.6'";
    let mut measures = Vec::new();
    for (subject, dependencies, main) in [
        ("diagnose", &*runtime(), include_str!("programs/with_diagnose.rs")),
        ("tracing and color-eyre", peers, include_str!("programs/with_color_eyre.rs")),
    ] {
        let package = Package::new("dependent", dependencies, main)?;
        let cache = fresh_folder("empty-cache")?;
        package.cargo(&["fetch"], &cache)?;
        let tree = package.cargo(&["tree", "--prefix=none", "--no-dedupe"], &cache)?;
        let crates = BTreeSet::from_iter(tree.lines().skip(1)).len();
        measures.push(Measure::new("dependencies", subject, crates as f64, Unit::Crates));
        for profile in ["dev", "release"] {
            let (work, time) =
                (format!("clean {profile} build"), package.time_build(profile, &cache)?);
            measures.push(Measure::new(&work, subject, time, Unit::Nanoseconds));
        }
    }
    Ok(measures)
}
