use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use diagnose::Location;
use diagnose::origin::{Error, Origin, OriginMap, Writer};

use crate::{place, sample};

const FOREIGN: &str = r#"{"version":3,"sourceRoot":"in","sources":["a"],"mappings":";IACA,JAAE"}"#;

#[test]
fn version_1_opens() {
    let (stored, fresh) = (OriginMap::load("tests/origins/fixtures/v1.rs").unwrap(), sample().map);
    for column in 1..60 {
        assert_eq!(place(&stored, 3, column), place(&fresh, 3, column));
    }
}

#[test]
fn a_map_with_its_sources_survives_storage() {
    let mut map = sample().map;
    map.embed_sources();
    assert_eq!(OriginMap::from_json(map.to_json()), Ok(map));
}

#[test]
#[cfg(not(feature = "embed-source"))]
fn only_quoted_lines_are_stored_by_default() {
    let json = sample().map.to_json();
    assert!(json.contains("at most 50") && !json.contains("900 / weight"), "{json}");
}

#[test]
fn maps_of_other_tools_open() {
    let map = OriginMap::from_json(format!("\u{feff}{FOREIGN}\r\n")).unwrap();
    assert_eq!(place(&map, 2, 4), Some(("in/a", 2, 3)));
    assert_eq!(place(&map, 2, 5), Some(("in/a", 2, 1)));
}

#[test]
fn any_json_around_the_mappings_is_read() {
    let json = r#"{
        "file": null, "names": null, "ignoreList": [ 0 ], "sourceRoot": null,
        "x_other": { "took": -1.5e-3, "steps": [ [], {}, true, "]}\"" ] },
        "sources": [ null, "d\/\u00e9\ud83d\ude9a" ], "sourcesContent": [ null, "a\r\n\tb\\" ],
        "mappings": "ACCA", "version": 3
    }"#;
    let map = OriginMap::from_json(json).unwrap();
    assert_eq!(place(&map, 1, 1), Some(("d/é🚚", 2, 1)));
    assert_eq!(map.lookup(1, 1).unwrap().source_line, Some("\tb\\"));
}

#[test]
fn every_character_survives_storage() {
    let text = String::from_iter(('\0'..='\u{ff}').filter(|it| *it != '\n')) + "\u{2028}🚚";
    let (mut out, origin) = (Writer::new(), Origin::new(&text, 1));
    out.write_from(origin.in_function(&text).with_source_line(&text), "x");
    let map = out.finish().map;
    let json: serde_json::Value = serde_json::from_str(&map.to_json()).unwrap();
    assert_eq!(json["names"][0], text);
    assert_eq!(OriginMap::from_json(json.to_string()), Ok(map));
}

#[test]
fn a_map_is_refused_once_its_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let (file, generated) = (folder.path().join("a b, ü.rs"), sample());
    generated.save(&file).unwrap();
    fs::write(&file, format!("\u{feff}{}", generated.text.replace('\n', "\r\n"))).unwrap();
    assert!(OriginMap::load(&file).is_ok());
    fs::write(&file, format!("\n{}", generated.text)).unwrap();
    assert_eq!(OriginMap::load(&file), Err(Error::Stale));

    fs::write(file.with_added_extension("map"), FOREIGN).unwrap();
    assert!(OriginMap::load(&file).is_ok());
    let later = SystemTime::now() + Duration::from_secs(60);
    File::options().write(true).open(&file).unwrap().set_modified(later).unwrap();
    assert_eq!(OriginMap::load(&file), Err(Error::Stale));
}

#[test]
fn corruption_is_named() {
    let mappings = |text: &str| FOREIGN.replace(";IACA,JAAE", text);
    let ours = sample().map.to_json();
    for (json, cause) in [
        (String::new(), "EOF"),
        ("[".repeat(100_000), "Invalid type"),
        (FOREIGN.replace(":3", ":2"), "version is 2"),
        (r#"{"version":3}"#.into(), "no `mappings`"),
        (r#"{"version":3,"sections":[]}"#.into(), "index map"),
        (mappings("AA"), "cut short"),
        (mappings("AAAg"), "cut short"),
        (mappings(";;AA!A"), "base 64, for generated line 3"),
        (mappings("ACAA"), "source is not listed"),
        (mappings("AAAAA"), "name is not listed"),
        (mappings("AADA"), "out of range"),
        (mappings("AAAAAA"), "more than 5"),
        (mappings("gggggggggA"), "too large"),
        (ours.replace(r#""mappings":""#, r#""mappings":";"#), "checksum"),
        (ours.replace(r#""version":1"#, r#""version":9"#), "has version 9"),
    ] {
        let message = OriginMap::from_json(&json).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damaged_maps_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let parts = ["", "0", "4294967295", ",", ";", "/", "+/////D", "\"", "\\n", "é", "-", "null"];
    let (originals, mut opened) = ([sample().map.to_json(), FOREIGN.to_owned()], 0);
    for round in 0..6_000 {
        let mut json = originals[round % 2].clone().into_bytes();
        let at = random.usize(..json.len() - 1);
        json.splice(at..at + random.usize(..3), parts[random.usize(..parts.len())].bytes());
        let Ok(map) = OriginMap::from_json(json) else { continue };
        opened += 1;
        for column in [0, 1, 20, 45, u32::MAX] {
            map.locate(&Location::new("", 2 + round as u32 % 2).at_column(column).until(3, column));
        }
        assert!(OriginMap::from_json(map.compose("in/a", &map).to_json()).is_ok());
    }
    assert!((100..5_000).contains(&opened), "{opened}");
}
