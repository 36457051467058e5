//! Opts the application in.

mod outputs;
mod recording;
#[cfg(feature = "output")]
mod records;
#[cfg(all(diagnose_tool, feature = "output"))]
mod tool;

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use crate::diagnostic::failures;
use crate::failure::errors::LISTS_SWALLOWED;
use crate::recorder::{Recording, store};
use crate::site::Function;
use crate::value::Capture;
use crate::value::redact::Redaction;

/// Starts to report failures: on stderr, and in `DIAGNOSE_DIR` if that is set.
///
/// `#[diagnose] fn main` calls it. The panic hook that is set keeps running. Calling it again
/// changes nothing, except that it chains to a hook that has replaced ours.
pub fn install() {
    Installer::new().install();
}

/// [`install()`] with settings. What is not set stays as it is, and the environment has the last word.
///
/// ```no_run
/// diagnose::Installer::new()
///     .capture(diagnose::Capture::Builtin)
///     .redaction(diagnose::Redaction::default().secret("iban"))
///     .install();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing happens until `install` is called"]
pub struct Installer {
    capture: Option<Capture>,
    redaction: Option<Redaction>,
    prints: Option<bool>,
    directory: Option<PathBuf>,
    swallowed: Option<bool>,
    #[cfg(feature = "log")]
    log: Option<bool>,
    #[cfg(feature = "tracing")]
    tracing: Option<bool>,
    recorder: recording::Wishes,
}

impl Installer {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets which arguments are formatted, unless `DIAGNOSE_CAPTURE` does.
    pub fn capture(self, capture: Capture) -> Self {
        Self { capture: Some(capture), ..self }
    }

    /// Sets which names hold secrets.
    pub fn redaction(self, redaction: Redaction) -> Self {
        Self { redaction: Some(redaction), ..self }
    }

    /// Sets whether findings are printed on stderr. They are, except under the tool.
    pub fn print(self, prints: bool) -> Self {
        Self { prints: Some(prints), ..self }
    }

    /// Keeps records in this folder, unless `DIAGNOSE_DIR` or an earlier call names another.
    pub fn directory(self, directory: impl Into<PathBuf>) -> Self {
        Self { directory: Some(directory.into()), ..self }
    }

    /// Makes findings of the errors that are thrown away, as `DIAGNOSE_SWALLOWED=1` does.
    pub fn swallowed(self, lists: bool) -> Self {
        Self { swallowed: Some(lists), ..self }
    }

    /// Sets whether findings become `log` records. With this feature, they do.
    #[cfg(feature = "log")]
    pub fn log(self, logs: bool) -> Self {
        Self { log: Some(logs), ..self }
    }

    /// Sets whether findings become `tracing` events. With this feature, they do.
    #[cfg(feature = "tracing")]
    pub fn tracing(self, traces: bool) -> Self {
        Self { tracing: Some(traces), ..self }
    }

    /// Starts the flight recorder, unless `DIAGNOSE_RECORD` says otherwise. Once it has started,
    /// its settings stay. Other threads that have already made an annotated call are not recorded.
    pub fn record(mut self, recording: Recording) -> Self {
        self.recorder.recording = Some(recording);
        self
    }

    /// Sets how many ended calls each thread keeps, from 16 to 1,048,576, unless
    /// `DIAGNOSE_RECORD_CALLS` does. The default is 1,024, and each takes 128 bytes.
    pub fn record_calls(mut self, calls: usize) -> Self {
        self.recorder.calls = Some(calls);
        self
    }

    /// Sets whether the starts of strings are recorded, unless `DIAGNOSE_RECORD_STRINGS` does. By
    /// default they are in memory, and not in a file.
    pub fn record_strings(mut self, records: bool) -> Self {
        self.recorder.strings = Some(records);
        self
    }

    /// Applies the settings, and opts in.
    pub fn install(self) {
        if let Some(redaction) = self.redaction {
            redaction.make_current();
            store::forget_functions();
        }
        let is_asked_for = std::env::var_os("DIAGNOSE_SWALLOWED").is_some_and(|value| value == "1");
        if let Some(lists) = is_asked_for.then_some(true).or(self.swallowed) {
            LISTS_SWALLOWED.store(lists, Relaxed);
        }
        let directory = std::env::var_os("DIAGNOSE_DIR").filter(|value| !value.is_empty());
        outputs::open(self.prints, directory.map(PathBuf::from).or(self.directory));
        let capture = Capture::from_environment().unwrap_or_else(|value| {
            outputs::say(&format!(
                "DIAGNOSE_CAPTURE is {value:?}; expected builtin, default or all"
            ));
            None
        });
        capture.or(self.capture).or(Capture::current()).unwrap_or_default().make_current();
        #[cfg(feature = "log")]
        crate::logging::log::FACADE.open(self.log);
        #[cfg(feature = "tracing")]
        crate::logging::tracing::FACADE.open(self.tracing);
        failures::listen();
        recording::start(self.recorder);
    }
}

/// Only the `main` at a crate's root starts a program.
pub fn start_main(function: &Function) {
    if function.is_at_crate_root() {
        install();
    }
}
