use std::sync::Arc;

use diagnose::ir::{JsonError, Unit};
use diagnose::plan::{Builder, Error, ErrorKind, Plan};

use crate::add;

pub const VERSION_1: &str = include_str!("unit-v1.json");

pub fn load(json: &str) -> Result<Plan, Error> {
    let builder = Builder::new("host");
    builder.bind("fee", Arc::new(2.0));
    builder.define("total", |prices: &Vec<f64>| prices.iter().sum::<f64>());
    builder.define("label", |unit: &String, total: &f64| format!("{total} {unit}"));
    builder.define_scope("rounding", || (), || ());
    builder.load(Unit::from_json(json).unwrap()).compile()
}

#[test]
fn version_1_loads_runs_and_is_written_back() {
    assert_eq!(load(VERSION_1).unwrap().run::<String>((&1.0,)).unwrap(), "3.5 EUR");
    let value = |json: &str| json.parse::<serde_json::Value>().unwrap();
    assert_eq!(value(&Unit::from_json(VERSION_1).unwrap().to_json()), value(VERSION_1));
}

#[test]
fn constants_survive_exactly() {
    for constant in [0.1 + 0.2, -0.0, f64::MIN_POSITIVE, f64::MAX, f64::NEG_INFINITY, f64::NAN] {
        let builder = Builder::new("a \"name\"\n\u{1b}[0m");
        let program = builder.finalize(builder.api("add", (constant, -0.0), add)).unwrap();
        let unit = Unit::from_json(program.unit().to_json()).unwrap();
        assert_eq!(&unit, program.unit());
        assert!(!format!("{unit}{}", unit.to_dot()).contains('\u{1b}'));
        builder.define("add", |a: &f64, b: &f64| a + b);
        let found = builder.load(unit).compile().unwrap().run::<f64>(()).unwrap();
        assert!(found.to_bits() == constant.to_bits() || found.is_nan() && constant.is_nan());
    }
}

#[test]
fn a_loaded_unit_gets_typed_errors_that_name_the_statement() {
    for (from, to, index, message) in [
        (r#""callee": "label""#, r#""callee": "total""#, 1, "inputs: expected 1, found 2"),
        (r#""callee": "label""#, r#""callee": "other""#, 1, "nothing is called `other`"),
        (r#"{"symbol": 2}"#, r#"{"symbol": 3}"#, 1, "symbol `text` is not defined"),
        (r#""net", "type": "f64""#, r#""net", "type": "u8""#, 0, "expected `u8`, found `f64`"),
        (r#""net", "type": "f64""#, r#""net", "type": "Money""#, 0, "type `Money` is not known"),
        (r#""text": "0.5""#, r#""text": "half""#, 0, "not a valid `f64`"),
        (r#", "text": "0.5""#, "", 0, "cannot be loaded"),
        (r#"{"scope": "rounding"}"#, r#""loop""#, 0, "a plan cannot run `loop`"),
    ] {
        assert!(VERSION_1.contains(from), "{from}");
        let error = load(&VERSION_1.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(
            (error.statement().unwrap().index, &*error.location().file),
            (index, "prices.rules")
        );
    }
    let error = load(VERSION_1).unwrap().run::<String>((&1u8,)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Type { .. }));
}

#[test]
fn files_as_editors_save_them() {
    let saved = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(Unit::from_json(saved).unwrap(), Unit::from_json(VERSION_1).unwrap());
    let wide =
        Vec::from_iter(format!("\u{feff}{VERSION_1}").encode_utf16().flat_map(u16::to_le_bytes));
    assert!(Unit::from_json(wide).unwrap_err().to_string().contains("not UTF-8"));
}

#[test]
fn other_versions_bad_indices_and_deep_nesting_are_refused() {
    let error = |from: &str, to: &str| Unit::from_json(VERSION_1.replace(from, to)).unwrap_err();
    assert_eq!(error(r#""version": 1"#, r#""version": 2, "name": []"#), JsonError::Version(2));
    let invalid =
        JsonError::Invalid("statement 1 (`method label`): symbol 9 is not defined".into());
    assert_eq!(error(r#"{"symbol": 2}"#, r#"{"symbol": 9}"#), invalid);
    let deep = format!("{}{}", r#"{"list": ["#.repeat(100_000), "]}".repeat(100_000));
    assert!(error(r#"{"symbol": 2}"#, &deep).to_string().contains("recursion limit"));
}

#[test]
fn an_error_says_where_it_is() {
    for (from, to, message) in [
        (r#""line": 3,"#, r#""line": 3.5,"#, "in `statements[0].origin`: "),
        (
            r#""text": "0.5""#,
            r#""text": 0.5"#,
            "in `statements[0].inputs[0].list[2].constant.text`: ",
        ),
        (r#""kind": "method""#, r#""kind": "Method""#, "in `statements[1].kind`: unknown variant"),
        (r#""callee": "label","#, "", "in `statements[1]`: missing field `callee`"),
        (r#""params": [1]"#, r#""params": [-1]"#, "in `params[0]`: "),
        (r#""params": [1],"#, "", "IR: missing field `params`"),
        ("diagnose-ir", "sarif", "its `format` is not `diagnose-ir`"),
    ] {
        let error = Unit::from_json(VERSION_1.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn other_writers_escapes_and_unknown_fields_are_read() {
    let name =
        r#""name": "\u00e9\ud83e\udd80\/\b\\", "weights": [-1.5e-3, 1E400, {"a": null}, true]"#;
    let unit = Unit::from_json(VERSION_1.replace(r#""name": "price""#, name)).unwrap();
    assert_eq!(unit.name(), "é🦀/\u{8}\\");

    let text = String::from_iter((0..=0x2100).chain([0xffff, 0x10ffff]).filter_map(char::from_u32));
    let written = Builder::new(&text).finalize(()).unwrap().unit().to_json();
    assert_eq!(written.parse::<serde_json::Value>().unwrap()["name"], text);
    assert_eq!(Unit::from_json(written).unwrap().name(), text);
}

#[test]
fn a_small_file_cannot_fill_the_memory() {
    let long_path = VERSION_1.replace("prices.rules", &"a".repeat(40_000));
    let contexts = r#"{"kind": "block", "parent": 0, "origin": {"line": 1}},"#.repeat(15_000);
    let json = long_path.replace(r#"{"kind": {"scope""#, &(contexts + r#"{"kind": {"scope""#));
    assert_eq!(Unit::from_json(json), Err(JsonError::TooLarge));
    assert_eq!(Unit::from_json("{".repeat(10_000_001)), Err(JsonError::TooLarge));
}
