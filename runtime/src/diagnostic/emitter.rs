//! What is known of a line of code that emits findings.

use std::collections::HashMap;
use std::panic;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::failures::anchor;
use crate::failure::Source;
use crate::frame::slots::thread;
use crate::location::{Location, Sources};
use crate::site::{self, Function};

#[derive(Clone)]
pub(super) struct Emitter {
    /// With a snippet, if it is in an annotated function.
    pub location: Location,
    pub anchor: String,
    function: Option<&'static Function>,
}

impl Emitter {
    /// The reason that its function, or the newest annotated call, gives for suppressing findings.
    pub fn suppression(&self) -> Option<String> {
        let newest = thread().top()?.function.get();
        self.function.into_iter().chain(newest).find_map(|it| it.table().suppression.clone())
    }
}

pub(super) fn describe(place: &'static panic::Location<'static>) -> Emitter {
    // Each takes a search of all functions and the reading of a file.
    static KNOWN: LazyLock<Mutex<HashMap<(&str, u32), Emitter>>> = LazyLock::new(Mutex::default);
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let (file, line) = (place.file(), place.line());
    if let Some(described) = known().get(&(file, line)) {
        return described.clone();
    }
    let around = site::unordered()
        .filter_map(|function| Some((function, function.point_on_line(file, line)?)))
        .max_by_key(|(function, _)| function.line());
    let (mut location, mut sources) = (Location::from(place), Sources::nearby());
    let source = around.map_or(Source::Line(file.to_owned(), line), |(function, at)| {
        let statement = function.locate(function.point(at).range);
        location.seal = statement.seal;
        Source::Point(function, at, line.saturating_sub(statement.line))
    });
    sources.complete(&mut location);
    let described = Emitter {
        location,
        anchor: anchor(&source, &mut sources),
        function: around.map(|it| it.0),
    };
    known().insert((file, line), described.clone());
    described
}
