//! Connects findings, counts and guards to the record file.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};

use super::outputs::say;
use crate::diagnostic::{failures, repeats};
use crate::failure::errors::OFFERS_CANDIDATES;
use crate::guard::{self, Guard, Progress};
use crate::record::{Coverage, Writer};

static WRITER: OnceLock<Option<Writer>> = OnceLock::new();

pub fn open(directory: &Path) {
    WRITER.get_or_init(|| {
        let complain = |error| say(&format!("cannot keep records in {directory:?}: {error}"));
        let writer = Writer::create(directory).map_err(complain).ok()?;
        crate::recorder::file::DESTINATION.get_or_init(|| writer.destination());
        failures::CANDIDATES
            .get_or_init(|| |finding, lead| write(|writer| writer.candidate(finding, lead)));
        OFFERS_CANDIDATES.store(true, Relaxed);
        repeats::RECORDS.get_or_init(|| {
            |repeats| {
                for (thread, count) in &repeats.by_thread {
                    write(|writer| {
                        writer.repeats(
                            repeats.fingerprint,
                            repeats.level,
                            thread.as_deref(),
                            *count,
                        )
                    });
                }
            }
        });
        guard::on_first_evaluation(|guard| cover([guard]));
        Some(writer)
    });
}

/// Records what has become of the guards since the last time.
pub fn cover_all() {
    if let Some(Some(_)) = WRITER.get() {
        cover(crate::guards());
    }
}

fn cover(guards: impl IntoIterator<Item = &'static Guard>) {
    let news = guards.into_iter().filter_map(|guard| {
        let progress = guard.news()?;
        let (evaluated, failed) = (progress > Progress::Linked, progress == Progress::Failed);
        Some(Coverage { evaluated, failed, ..guard.into() })
    });
    write(|writer| writer.guards(news));
}

/// A failure to write is told once, and never reaches the program.
pub fn write(append: impl FnOnce(&Writer) -> io::Result<()>) {
    static COMPLAINED: Once = Once::new();
    let _errno = crate::errno::keep();
    if let Some(Some(writer)) = WRITER.get()
        && let Err(error) = append(writer)
    {
        COMPLAINED.call_once(|| say(&format!("cannot write to {:?}: {error}", writer.path())));
    }
}
