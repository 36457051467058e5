use diagnose::Location;
use diagnose::origin::{Origin, Writer};

use crate::{RULES_PATH, place, sample};

#[test]
fn origins_on_one_line_resolve_by_column() {
    let map = sample().map;
    assert_eq!(place(&map, 3, 15), None);
    assert_eq!(place(&map, 3, 16), Some(("limits.txt", 7, 1)));
    assert_eq!(place(&map, 3, 37), Some(("limits.txt", 7, 1)));
    assert_eq!(place(&map, 3, 38), None);
    assert_eq!(place(&map, 3, 39), Some((RULES_PATH, 2, 8)));
    assert_eq!(place(&map, 3, 45), Some((RULES_PATH, 2, 14)));
    for (line, column) in [(0, 0), (1, 1), (4, 1), (u32::MAX, u32::MAX)] {
        assert_eq!(place(&map, line, column), None);
    }
}

#[test]
fn every_column_of_a_long_uneven_line_resolves() {
    let (mut out, mut expected) = (Writer::new(), Vec::new());
    for line in 1..=3_000 {
        let length = if line % 1_400 == 0 { 9_000 } else { line as usize % 3 + 1 };
        out.write_from(Origin::new("a", line), &"x".repeat(length));
        expected.resize(expected.len() + length, line);
    }
    let map = out.finish().map;
    for (line, column) in expected.into_iter().zip(1..).chain([(3_000, u32::MAX)]) {
        assert_eq!(place(&map, 1, column), Some(("a", line, 1)));
    }
    assert_eq!(place(&map, 1, 0), None);
}

#[test]
fn a_line_alone_leads_to_its_leftmost_origin() {
    let map = sample().map;
    let origin = map.lookup_line(3).unwrap();
    assert_eq!((origin.function, origin.source_line), (Some("limit"), Some("at most 50")));
    assert_eq!(map.lookup_line(2), None);
    assert_eq!(map.locate(&Location::new("fee.rs", 3)).unwrap().to_string(), "limits.txt:7");
}

#[test]
fn a_stretch_leads_to_the_first_origin_within_it() {
    let (map, start) = (sample().map, Location::new("fee.rs", 3).at_column(2));
    assert_eq!(map.locate(&start.clone().until(3, 16)), None);
    assert_eq!(map.locate(&start.until(3, 17)).unwrap().to_string(), "limits.txt:7:1");
}

#[test]
fn a_copy_keeps_its_lines_and_its_end() {
    let mut out = Writer::new();
    out.source("a", "\u{feff}one\r\nx = f(\r\n  2)\r\n");
    out.write("\u{feff}let ");
    out.copy_from(Origin::new("a", 2), "x = f(\r\n  2)");
    out.write(";");
    let generated = Location::new("out.rs", 1).at_column(9).until(2, 5);
    let origin = out.finish().map.locate(&generated).unwrap();
    assert_eq!((origin.line, origin.column, origin.end), (2, Some(5), Some((3, 5))));
    assert_eq!(origin.snippet.unwrap().text, "x = f(\n  2)");
    assert_eq!(origin.generated.as_deref(), Some(&generated));
}

#[test]
fn maps_compose() {
    let first = sample();
    let mut out = Writer::new();
    out.write_from(Origin::new("header.txt", 1), "// Twice generated.\n");
    out.write("  ");
    let line = first.text.lines().nth(2).unwrap();
    out.copy_from(Origin::new("fee.rs", 3).in_function("outer"), line);
    let map = out.finish().map.compose("fee.rs", &first.map);

    assert_eq!(place(&map, 1, 5), Some(("header.txt", 1, 1)));
    assert_eq!(place(&map, 2, 2), None);
    for column in 1..=line.chars().count() as u32 {
        let expected = place(&first.map, 3, column).or(Some(("fee.rs", 3, column)));
        assert_eq!(place(&map, 2, column + 2), expected);
    }
    assert_eq!(map.lookup(2, 3).unwrap().function, Some("outer"));
    assert_eq!(map.lookup(2, 18).unwrap().function, Some("limit"));
    assert_eq!(map.lookup(2, 18).unwrap().source_line, Some("at most 50"));
}
