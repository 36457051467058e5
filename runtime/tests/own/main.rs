//! Redaction, and the program's own rules, notes, collectors and sinks.

mod redacted_findings;
mod redacted_text;
