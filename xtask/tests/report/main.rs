//! `report` and `list`, through the real binary.

mod all;
mod bad_input;
#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod crashes;
mod damaged_records;
mod generated;
mod guards;
mod ir;
mod merging;
mod own;
#[cfg(unix)]
mod page;
mod projects;
#[allow(dead_code, reason = "the tests of the runtime use the rest")]
#[path = "../../../runtime/tests/outputs/samples.rs"]
mod samples;
mod sandbox;
mod secrets;
mod settings;
mod swallowed;
