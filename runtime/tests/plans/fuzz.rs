//! Damaged IR files are refused, or else work with everything that takes a unit.

use std::ops::Range;

use diagnose::ir::Unit;
use diagnose::plan::Builder;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::json::{VERSION_1, load};

#[test]
fn damaged_files_never_panic() {
    fuzz(0..1_500);
}

#[test]
#[ignore = "it takes minutes"]
fn damaged_files_never_panic_in_a_long_run() {
    fuzz(1_500..120_000);
}

fn fuzz(seeds: Range<u64>) {
    let functions = diagnose::functions().map(|function| function.unit().to_json());
    let samples = Vec::from_iter(functions);
    let (mut accepted, mut ran) = (0, 0);
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        let sample =
            if seed % 3 == 0 { &samples[random.usize(..samples.len())] } else { VERSION_1 };
        let text = if seed % 4 == 0 {
            damage_bytes(sample, random)
        } else {
            damage_values(sample, random)
        };
        let outcome = std::panic::catch_unwind(|| Unit::from_json(&text).map(exercise));
        let outcome = outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", text.escape_ascii()));
        accepted += u64::from(outcome.is_ok());
        ran += u64::from(outcome == Ok(true));
    }
    let count = seeds.end - seeds.start;
    println!("{count} files, {accepted} accepted, {ran} ran");
    assert!(accepted > count / 5 && accepted < count && ran > count / 20);
}

/// Returns whether it ran.
fn exercise(unit: Unit) -> bool {
    let written = unit.to_json();
    let rewritten = format!("{:#}", written.parse::<Value>().unwrap());
    assert_eq!(Unit::from_json(rewritten).unwrap(), unit);
    assert!(unit.to_string().starts_with("unit ") && unit.to_dot().ends_with("}\n"));
    for (index, statement) in unit.statements().iter().enumerate().rev().step_by(7) {
        assert!(unit.slice([index]).statements.contains(&index));
        if let Some(slice) = unit.slice_line(statement.origin.line) {
            let shown = format!("{}{}", unit.display_slice(&slice), unit.slice_to_dot(&slice));
            assert!(!shown.contains('\u{1b}'));
        }
    }
    let _ = Builder::new("host").load(unit).key().map_err(|error| error.to_string());
    let run = load(&written).and_then(|plan| plan.run::<()>((&1.0,)));
    run.map_err(|error| error.to_string()).is_ok()
}

fn damage_bytes(sample: &str, random: &mut Rng) -> Vec<u8> {
    let pieces =
        [r"\", r"\u", r"\ud800", r"\udc00", r"\u001b", "\"", ",", "[", "{", "}", "-", ".5", "é"];
    let mut bytes = sample.as_bytes().to_vec();
    for _ in 0..=random.usize(..3) {
        let at = random.usize(..bytes.len());
        match random.usize(..4) {
            0 => bytes[at] = random.usize(..256) as u8,
            1 => drop(bytes.drain(at..(at + random.usize(..40)).min(bytes.len()))),
            _ => drop(bytes.splice(at..at, pieces[random.usize(..pieces.len())].bytes())),
        }
    }
    bytes
}

fn damage_values(sample: &str, random: &mut Rng) -> Vec<u8> {
    let mut file = sample.parse().unwrap();
    (0..=random.usize(..3)).for_each(|_| damage(&mut file, random));
    file.to_string().into_bytes()
}

fn damage(value: &mut Value, random: &mut Rng) {
    let words = [
        "",
        "=",
        "total",
        "label",
        "price",
        "call",
        "ast",
        "layer",
        "loop",
        "closure",
        "body",
        "f64",
        "u8",
        "alloc::vec::Vec<f64>",
        "NaN",
        "\u{1b}[0m",
    ];
    let fields = ["leaves", "condition", "choice", "lastRun", "context", "parent"];
    let (roll, small) = (random.usize(..24), random.usize(..5));
    match value {
        Value::Array(items) if !items.is_empty() => {
            let [at, other] = [(); 2].map(|()| random.usize(..items.len()));
            match roll {
                0 | 1 => drop(items.remove(at)),
                2..5 => items.insert(other, items[at].clone()),
                5 => items.swap(at, other),
                _ => damage(&mut items[at], random),
            }
        }
        Value::Array(items) => items.push(small.into()),
        Value::Object(object) if roll < 3 || object.is_empty() => {
            object.insert(fields[random.usize(..fields.len())].into(), small.into());
        }
        Value::Object(object) if roll < 6 && object.contains_key("symbol") => {
            *value = json!({"list": vec![value.clone(); small]});
        }
        Value::Object(object) => {
            // The statements are most of a unit.
            let key = object.keys().nth(random.usize(..object.len())).unwrap().clone();
            let key =
                if roll > 14 && object.contains_key("statements") { "statements" } else { &key };
            match roll {
                6 => drop(object.remove(key)),
                _ => damage(&mut object[key], random),
            }
        }
        Value::String(text) => *text = words[random.usize(..words.len())].into(),
        _ if roll < 3 => {
            *value = [json!(u32::MAX), json!(u64::MAX), json!(0.5), json!(-1), Value::Null][small]
                .clone()
        }
        _ => *value = small.into(),
    }
}
