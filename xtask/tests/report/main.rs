//! `report` and `list`, through the real binary.

mod all;
mod bad_input;
mod generated;
mod ir;
mod merging;
mod own;
mod projects;
mod sandbox;
