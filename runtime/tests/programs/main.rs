//! Whole programs, built by cargo and run as processes.

mod builds;
mod endings;
mod exceptions;
mod hardships;
mod linking;
mod misuse;
mod project;
mod transparency;
