//! Connects findings to stderr and to the record file.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[cfg(feature = "output")]
use super::records;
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
        crate::failure::aside::at_exit(finish);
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
