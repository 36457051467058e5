//! The terminal, record and SARIF forms of findings that are built by hand.

#![cfg(feature = "output")]

mod records;
mod samples;
mod sarif;
mod terminal;
