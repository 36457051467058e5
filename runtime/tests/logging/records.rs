//! `log` records.

use std::collections::BTreeMap;
use std::sync::Mutex;

use log::kv::{Error, Key, Value, VisitSource};
use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::isolation::isolated;
use crate::{ODD, QUANTITY_LINE, install, quantity};

struct Kept {
    level: Level,
    place: (String, String, u32),
    text: String,
    pairs: BTreeMap<String, String>,
}

static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());

struct Keeper;

impl Log for Keeper {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        let place = (record.target().into(), record.file().unwrap().into(), record.line().unwrap());
        let (level, text) = (record.level(), record.args().to_string());
        let mut kept = Kept { level, place, text, pairs: BTreeMap::new() };
        record.key_values().visit(&mut kept).unwrap();
        KEPT.lock().unwrap().push(kept);
    }

    fn flush(&self) {}
}

impl VisitSource<'_> for Kept {
    fn visit_pair(&mut self, key: Key<'_>, value: Value<'_>) -> Result<(), Error> {
        self.pairs.insert(key.to_string(), value.to_string());
        Ok(())
    }
}

fn kept(filter: LevelFilter, work: impl FnOnce()) -> Vec<Kept> {
    log::set_logger(&Keeper).unwrap();
    log::set_max_level(filter);
    install();
    work();
    std::mem::take(&mut KEPT.lock().unwrap())
}

#[test]
fn a_record_has_the_whole_report_and_the_place_of_the_failure() {
    isolated("", |_| {
        let [record] = &kept(LevelFilter::Info, || _ = quantity("1O", "hunter2"))[..] else {
            panic!("expected one record")
        };
        assert_eq!(record.level, Level::Error);
        let file = "runtime/tests/logging/main.rs";
        assert_eq!(record.place, ("diagnose".into(), file.into(), QUANTITY_LINE));
        assert!(record.text.starts_with("error[error-returned]: invalid digit found in string\n"));
        assert!(record.text.contains(r#"quantity(field: "1O", password: [redacted])"#));
        assert_eq!(record.pairs["exception.type"], "error-returned");
        assert_eq!(record.pairs["code.function.name"], "logging::quantity");
    });
}

#[test]
fn the_level_filter_holds_and_counts_follow() {
    isolated("", |_| {
        let records = kept(LevelFilter::Error, || {
            ODD.finding("filtered").emit();
            (0..25).for_each(|_| _ = quantity("x", ""));
            diagnose::flush();
        });
        assert_eq!(records.len(), 21);
        let place = format!("runtime/tests/logging/main.rs:{QUANTITY_LINE}");
        assert_eq!(records[20].text, format!("error-returned at {place} happened 5 more times"));
        assert_eq!(records[20].pairs["diagnose.count"], "5");
        for name in ["diagnose.fingerprint", "code.function.name"] {
            assert_eq!(records[20].pairs[name], records[0].pairs[name]);
        }
        assert!(!records[20].pairs.contains_key("diagnose.call"));
    });
}

#[test]
fn a_huge_message_makes_a_bounded_record() {
    isolated("", |_| {
        let huge = "é, ".repeat(2_000) + "\n";
        let records = kept(LevelFilter::Warn, || ODD.finding(&huge.repeat(100)).emit());
        assert!(records[0].text.len() < 33 << 10);
        assert!(records[0].pairs["exception.message"].len() < 5 << 10);
    });
}

#[test]
fn no_planted_secret_is_in_a_record() {
    isolated("", |_| {
        let records = kept(LevelFilter::Info, crate::planted::fail_in_every_shape);
        assert!(records.len() >= 38);
        let mut texts = records.iter().flat_map(|it| it.pairs.values().chain([&it.text]));
        assert_eq!(texts.find(|text| text.contains("QZ")), None);
    });
}
