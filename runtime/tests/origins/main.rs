//! Origin maps: writing, storing, composing and registering them.

mod failures;
mod lookup;
mod registration;
mod storage;

use diagnose::origin::{Generated, Origin, OriginMap, Writer};

const RULES: &str = "# tariffs 🚚\nfee 🚚: 900 / weight\n";
const RULES_PATH: &str = "tests/origins/fixtures/tarifs été, 2.rules";

/// Uses every part of the format. The fixture of version 1 was saved from this.
fn sample() -> Generated {
    let mut out = Writer::new();
    out.source(RULES_PATH, RULES);
    out.write("// Generated.\npub fn fee(weight: u32) -> u32 {\n\tlet _ = \"🚚漢\"; ");
    let rule = Origin::new("limits.txt", 7).in_function("limit").with_source_line("at most 50");
    out.write_from(rule, "assert!(weight <= 50);");
    out.write(" ");
    out.copy_from(Origin::new(RULES_PATH, 2).at_column(8).in_function("fee 🚚"), "900 / weight");
    out.write("\n}\n");
    out.finish()
}

fn place(map: &OriginMap, line: u32, column: u32) -> Option<(&str, u32, u32)> {
    map.lookup(line, column).map(|origin| (origin.file, origin.line, origin.column))
}
