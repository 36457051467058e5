//! Tells the sinks of the occurrences that were only counted.

use std::sync::{Mutex, Once, PoisonError};
use std::thread;
use std::time::Duration;

use super::flood::Timer;
use super::{Diagnostic, repeats, sink, submit};
use crate::failure::{self, aside};
use crate::frame::Frame;
use crate::value::user;

/// A count is told so long after it began, even if the flood is over by then.
const DELAY: Duration = Duration::from_secs(5);

static TIMER: Timer = Timer::new();

/// Hands the sinks all that is still owed to them, and lets them [flush](crate::Sink::flush).
///
/// That happens by itself as the process exits. Call it earlier if `main` shuts its logging down,
/// such as by dropping the guard of a background writer.
pub fn flush() {
    if !failure::fork::enlist() {
        return;
    }
    failure::settle();
    submit::for_sinks(|| {
        tell();
        sink::each(|sink| sink.flush());
    });
}

/// As [`flush`], for a process that is about to exit or abort.
pub(super) fn flush_at_end() {
    if failure::fork::enlist() && sink::any() {
        failure::settle();
        aside::run(flush);
    }
}

/// Arranges the flush at the exit, once.
pub(super) fn watch_exit() {
    static WATCHED: Once = Once::new();
    extern "C" fn exiting() {
        user::contained(flush_at_end);
    }
    WATCHED.call_once(|| aside::at_exit(exiting));
}

/// A count has begun.
pub(super) fn schedule() {
    let wait = || {
        thread::sleep(DELAY);
        TIMER.ring(|| submit::for_sinks(tell));
    };
    if sink::any() {
        TIMER.start(|| thread::Builder::new().name("diagnose-counts".into()).spawn(wait).is_ok());
    }
}

/// A forked child does not have its parent's timer.
#[cfg(unix)]
pub(super) fn begin_child() {
    TIMER.reset();
}

fn tell() {
    failure::fork::enlist();
    // An exit must not overtake counts that the timer has taken.
    static TELLING: Mutex<()> = Mutex::new(());
    let _turn = TELLING.lock().unwrap_or_else(PoisonError::into_inner);
    for mut repeats in repeats::take_untold() {
        submit::prepare(&mut repeats, None);
        sink::each(|sink| sink.repeated(&repeats));
    }
}

/// What all the occurrences of `finding` have in common: no message, and no values.
pub(super) fn outline(finding: &Diagnostic) -> Diagnostic {
    let mut outline = Diagnostic::new(finding.rule.clone(), "", finding.location.clone());
    (outline.level, outline.anchor) = (finding.level, finding.anchor.clone());
    outline.suppression.clone_from(&finding.suppression);
    let first = finding.stack.frames.iter().take(1).cloned();
    outline.stack.frames =
        first.map(|frame| Frame { arguments: Vec::new(), error: None, ..frame }).collect();
    outline
}
