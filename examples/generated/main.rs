//! Prices parcels by rules that `build.rs` compiles. One parcel breaks a rule, and the report
//! points into `shipping.rules`.

use diagnose::diagnose;

include!(concat!(env!("OUT_DIR"), "/shipping.rs"));
diagnose::origin_map!(concat!(env!("OUT_DIR"), "/shipping.rs"));

#[diagnose]
fn main() {
    for (order, grams, boxes) in [("A-17", 1_200, 1), ("A-18", 800, 0), ("A-19", 52_000, 2)] {
        match std::panic::catch_unwind(|| quote(order, grams, boxes)) {
            Ok(line) => println!("{line}"),
            Err(_) => println!("{order}: no price"),
        }
    }
}

#[diagnose]
fn quote(order: &str, grams: u32, boxes: u32) -> String {
    let mut cents = 0;
    for rule in RULES {
        cents += rule(grams, boxes);
    }
    format!("{order}: {cents} cents")
}
