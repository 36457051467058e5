//! Findings as `log` records.

use log::kv::Value;
use log::{Level, Record};

use super::TARGET;
use super::entry::{Entry, Field, Severity};
use super::facade::Facade;

pub(crate) static FACADE: Facade = Facade::new(write);

fn write(entry: &Entry<'_>) {
    let level = match entry.severity() {
        Severity::Error => Level::Error,
        Severity::Warn => Level::Warn,
        Severity::Info => Level::Info,
    };
    if !log::log_enabled!(target: TARGET, level) {
        return;
    }
    // Most loggers show no key-values, so the text must stand alone.
    let (text, attributes) =
        (entry.report().unwrap_or_else(|| entry.headline()), entry.attributes());
    let pairs = attributes.named().map(|(name, field)| match field {
        Field::Text(text) => (name, Value::from(text)),
        Field::Number(number) => (name, Value::from(number)),
    });
    log::logger().log(
        &Record::builder()
            .level(level)
            .target(TARGET)
            .file(attributes.file)
            .line(attributes.line)
            .key_values(&pairs.collect::<Vec<_>>().as_slice())
            .args(format_args!("{text}"))
            .build(),
    );
}
