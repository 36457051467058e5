//! The `diagnose` command.
