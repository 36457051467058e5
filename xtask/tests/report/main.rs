//! `report` and `list`, through the real binary.

mod bad_input;
mod merging;
mod projects;
mod sandbox;
