//! Tasks and threads: who spawned them, and that no report holds another task's values.

#![expect(unused_variables, reason = "some arguments are there only to be reported")]

mod adapter;
#[path = "../plans/counting.rs"]
mod counting;
mod interleaved;
mod memory;
mod stolen;

use diagnose::{Diagnostic, Frame, Link};

/// A call without its module: `job(id: 7)`.
fn call(frame: &Frame) -> String {
    let (text, name) = (frame.to_string(), frame.function.rsplit("::").next().unwrap());
    text[frame.function.len() - name.len()..].to_owned()
}

/// Each frame as a report introduces it.
fn stack(finding: &Diagnostic) -> Vec<String> {
    let frames = finding.stack.frames.iter();
    frames.map(|frame| format!("{} {}", frame.link.phrase(), call(frame))).collect()
}

/// Checks that every `id` that is shown anywhere in `finding` is the same, and gives it.
#[track_caller]
fn only_id(finding: &Diagnostic) -> u32 {
    let others = finding.also_failed.iter().flat_map(|other| &other.frames);
    let arguments = finding.stack.frames.iter().chain(others).flat_map(|frame| &frame.arguments);
    let ids = arguments.filter(|argument| argument.name == "id");
    let mut ids: Vec<u32> = ids.filter_map(|id| id.value.to_string().parse().ok()).collect();
    ids.dedup();
    assert_eq!(ids.len(), 1, "{}", diagnose::terminal::render(finding));
    ids[0]
}

fn spawner(finding: &Diagnostic) -> Option<String> {
    finding.stack.frames.iter().find(|frame| frame.link == Link::Spawner).map(call)
}

/// Every error reads the same, so that only what was observed can tell whose it is.
#[diagnose::diagnose]
fn check(id: u32, fails: bool) -> Result<u32, &'static str> {
    if fails { Err("refused") } else { Ok(id) }
}

/// Opts in, and keeps thousands of expected panic messages out of the output.
fn install() {
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            if !info.payload_as_str().is_some_and(|message| message.contains("refused")) {
                previous(info);
            }
        }));
        diagnose::Installer::new().print(false).install();
    });
}
