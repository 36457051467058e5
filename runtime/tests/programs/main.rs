//! Whole programs, built by cargo and run as processes.

mod builds;
mod endings;
mod exceptions;
mod guard_meaning;
mod guards;
mod hardships;
mod linking;
mod misuse;
mod project;
mod transparency;
