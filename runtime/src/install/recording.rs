//! Starts the flight recorder.

use super::outputs::say;
use crate::frame::slots::thread;
use crate::recorder::store::{self, Settings};
use crate::recorder::{Recording, thread};

const DEFAULT_CALLS: usize = 1_024;
const MIN_CALLS: usize = 16;
const MAX_CALLS: usize = 1 << 20;

/// What the installer was told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    pub recording: Option<Recording>,
    pub calls: Option<usize>,
    pub strings: Option<bool>,
}

pub fn start(wishes: Wishes) {
    let modes = [("off", Recording::Off), ("memory", Recording::Memory), ("file", Recording::File)];
    let recording = variable("DIAGNOSE_RECORD", "off, memory or file", |text| {
        modes.into_iter().find(|(name, _)| *name == text).map(|(_, mode)| mode)
    });
    let recording = recording.or(wishes.recording).unwrap_or_default();
    if recording != Recording::Off {
        let calls = variable("DIAGNOSE_RECORD_CALLS", "a number from 16 to 1048576", |text| {
            text.parse().ok().filter(|calls| (MIN_CALLS..=MAX_CALLS).contains(calls))
        });
        let strings = variable("DIAGNOSE_RECORD_STRINGS", "0 or 1", |text| {
            matches!(text, "0" | "1").then_some(text == "1")
        });
        let wants_file = recording == Recording::File;
        let destination = cfg_select! {
            feature = "output" => crate::recorder::file::DESTINATION.get().filter(|_| wants_file),
            _ => None::<()>,
        };
        if wants_file && destination.is_none() {
            say("calls are recorded in memory, since a file needs a usable DIAGNOSE_DIR");
        }
        store::start(Settings {
            calls: calls.or(wishes.calls).unwrap_or(DEFAULT_CALLS).clamp(MIN_CALLS, MAX_CALLS),
            keeps_text: strings.or(wishes.strings).unwrap_or(!wants_file),
            #[cfg(feature = "output")]
            destination,
            say,
        });
    }
    thread().attend_to_next_call();
    // The calls that are running may make no other.
    if thread().depth.get() > 0 {
        thread::join();
    }
}

fn variable<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    let parsed = value.to_str().and_then(parse);
    if parsed.is_none() {
        say(&format!("{name} is {value:?}; expected {expected}"));
    }
    parsed
}
