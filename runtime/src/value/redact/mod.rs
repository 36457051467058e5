//! Hides secrets.
