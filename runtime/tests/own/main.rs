//! Redaction, and the program's own rules, notes, collectors and sinks.

mod collectors;
mod damaged_text;
mod notes;
mod redacted_findings;
mod redacted_text;
mod rules;
mod short_forms;
mod sinks;
