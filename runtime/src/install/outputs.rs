//! Connects findings to stderr and to the record file.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::diagnostic::{self, Diagnostic, repeats};
use crate::failure::fork;
use crate::stderr::with_stderr;
use crate::value::user;

static PRINTS: AtomicBool = AtomicBool::new(!cfg!(diagnose_tool));

pub fn open(prints: Option<bool>, directory: Option<PathBuf>) {
    static OPENED: Once = Once::new();
    PRINTS.store(prints.unwrap_or(PRINTS.load(Relaxed)), Relaxed);
    match directory {
        #[cfg(feature = "output")]
        Some(directory) => records::open(&directory),
        #[cfg(not(feature = "output"))]
        Some(_) => say("no records are kept, since the `output` feature is off"),
        None => {}
    }
    #[cfg(all(unix, feature = "output"))]
    crate::crash::arm(PRINTS.load(Relaxed));
    OPENED.call_once(|| {
        diagnostic::set_output(output);
        diagnostic::untold::at_exit(finish);
    });
}

/// A line of our own on stderr. Unlike `eprintln!`, it never panics.
pub fn say(text: &str) {
    let _ = with_stderr(|out| out.write_all(format!("diagnose: {text}\n").as_bytes()));
}

#[cfg_attr(not(feature = "output"), expect(unused_variables))]
fn output(finding: &Diagnostic) {
    #[cfg(feature = "output")]
    {
        records::write(|writer| writer.finding(finding));
        if finding.explanation.is_some() {
            records::cover_all();
        }
        if PRINTS.load(Relaxed) {
            crate::terminal::print(finding);
        }
    }
}

/// Tells the records, if any are kept, which guards there are and what has become of them.
pub fn cover_guards() {
    #[cfg(feature = "output")]
    records::cover_all();
}

/// Runs as the process exits.
extern "C" fn finish() {
    if !fork::enlist() {
        return;
    }
    crate::failure::settle();
    #[cfg(all(unix, feature = "output"))]
    crate::crash::outlived();
    #[cfg(feature = "output")]
    crate::recorder::store::set_state(crate::recorder::file::State::Exited);
    user::shielded(|| {
        cover_guards();
        let lines = repeats::flush();
        lines.iter().filter(|_| PRINTS.load(Relaxed)).for_each(|line| say(line));
    });
}

#[cfg(feature = "output")]
mod records {
    use std::io;
    use std::path::Path;
    use std::sync::atomic::Ordering::Relaxed;
    use std::sync::{Once, OnceLock};

    use super::say;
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
}
