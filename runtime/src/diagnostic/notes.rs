//! Notes and sections, which a call shows only if it fails.

use std::future::poll_fn;
use std::pin::pin;
use std::{fmt, mem};

use super::Verbosity;
use super::submit::is_heard;
use crate::frame::notebook::Notebook;
use crate::frame::slots::thread;
use crate::value::{Capture, user};

/// A note or a title is cut after this many bytes.
const NOTE_BYTES: usize = 512;

/// Attaches a remark to the newest annotated call on this thread. It is shown if that call fails.
///
/// It takes what `format!` takes. Nothing is evaluated or formatted unless the program has opted
/// in, an annotated call is running and the [`Verbosity`] allows it. `note!(verbose, "…")` is kept
/// only at `Verbosity::Verbose`.
///
/// ```
/// #[diagnose::diagnose(report)]
/// fn import(rows: &[&str]) -> Result<(), std::num::ParseIntError> {
///     diagnose::note!("{} rows", rows.len());
///     rows[0].parse::<u32>().map(drop)
/// }
///
/// let findings = diagnose::collect(|| import(&["1O"]));
/// assert_eq!(findings[0].notes[0].children[0].text, "1 rows");
/// ```
#[macro_export]
macro_rules! note {
    ($($text:tt)+) => {
        $crate::__when_noted!(add_note, (); $($text)+)
    };
}

/// Opens a [`Section`] with a title, which takes this call's notes until it is dropped.
///
/// It takes what [`note!`] takes, and is formatted only when a note would be.
#[macro_export]
macro_rules! section {
    ($($title:tt)+) => {
        $crate::__when_noted!(open_section, $crate::__own::NO_SECTION; $($title)+)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __when_noted {
    (@$verbosity:ident $action:ident, $otherwise:expr; $($text:tt)+) => {
        match $crate::__own::keeps_notes($crate::Verbosity::$verbosity) {
            true => $crate::__own::$action(::core::format_args!($($text)+)),
            false => $otherwise,
        }
    };
    ($action:ident, $otherwise:expr; verbose, $($text:tt)+) => {
        $crate::__when_noted!(@Verbose $action, $otherwise; $($text)+)
    };
    ($action:ident, $otherwise:expr; $($text:tt)+) => {
        $crate::__when_noted!(@Normal $action, $otherwise; $($text)+)
    };
}

/// A section that [`section!`] opened. Notes and sections go into it until it is dropped.
#[derive(Debug)]
#[must_use = "a section ends when it is dropped; bind it, as in `let _section = …`"]
pub struct Section(Option<Open>);

#[derive(Debug)]
struct Open {
    notebook: Notebook,
    id: u64,
    /// The section that took the notes before.
    outer: u64,
}

/// What `section!` gives while notes are not kept.
pub const NO_SECTION: Section = Section(None);

impl Section {
    /// Makes it take just the notes of `work`, for futures that one call polls side by side.
    pub fn around<F: IntoFuture>(self, work: F) -> impl Future<Output = F::Output> {
        let mut inner = self.0.as_ref().map_or(0, |open| {
            open.notebook.pages().current = open.outer;
            open.id
        });
        let work = work.into_future();
        async move {
            let (section, mut work) = (self, pin!(work));
            poll_fn(|context| {
                // A future that was spawned is no longer polled within the call.
                let is_polling = |notebook: &&Notebook| {
                    Notebook::of_newest_call().is_some_and(|newest| newest.is(notebook))
                };
                let notebook = section.0.as_ref().map(|open| &open.notebook).filter(is_polling);
                let mut swap = || notebook.map(|it| mem::swap(&mut it.pages().current, &mut inner));
                swap();
                let poll = work.as_mut().poll(context);
                swap();
                poll
            })
            .await
        }
    }
}

impl Drop for Section {
    fn drop(&mut self) {
        if let Some(open) = &self.0 {
            open.notebook.pages().close(open.id);
        }
    }
}

/// Whether a note that needs this verbosity could be shown.
#[inline]
pub fn keeps_notes(needed: Verbosity) -> bool {
    Capture::current().is_some() && is_wanted(needed)
}

fn is_wanted(needed: Verbosity) -> bool {
    let is_in_call = thread().top().is_some();
    is_in_call && !user::is_busy() && is_heard() && Verbosity::here() >= needed
}

/// Adds a note to the newest call.
pub fn add_note(text: fmt::Arguments<'_>) {
    add(text, false);
}

/// Opens a section in the newest call.
pub fn open_section(title: fmt::Arguments<'_>) -> Section {
    Section(add(title, true))
}

fn add(text: fmt::Arguments<'_>, is_section: bool) -> Option<Open> {
    user::shielded(|| {
        let text = user::text(&mut [0; NOTE_BYTES], text)
            .unwrap_or_else(|| "a note whose formatter panicked or failed".to_owned());
        let notebook = Notebook::of_newest_call()?;
        let mut pages = notebook.pages();
        let (outer, id) = (pages.current, pages.add(text, is_section));
        drop(pages);
        Some(Open { notebook, id, outer })
    })?
}
