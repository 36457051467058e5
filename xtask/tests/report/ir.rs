//! `ir`, on the same workspace as `report`.

use diagnose::ir::Unit;

use crate::projects::tool;

#[test]
fn a_function_and_its_slice_in_each_format() {
    let whole = tool("ir order").stdout;
    assert!(whole.contains("call till::quantity(line)") && whole.contains("len(password)"));
    let slice = tool("ir order --slice 24").stdout;
    assert!(slice.contains("inputs: line: &str\n") && !slice.contains("password"));
    let unit = Unit::from_json(tool("ir till::order@23 --format json").stdout).unwrap();
    assert_eq!(unit.to_string(), whole);
    assert_eq!(tool("ir order --format dot").stdout, unit.to_dot());
}

#[test]
fn a_wrong_name_or_line_gets_help() {
    tool("ir quantty").said(2, "the closest are:\n  till::quantity@17  in src/lib.rs");
    tool("ir order --slice 99").said(2, "no statement on line 99; they are on lines 24 to 25");
}
