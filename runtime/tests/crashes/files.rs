//! The mapped file, read from outside.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use diagnose::{Outcome, Value};
use tempfile::TempDir;

use crate::project::run;
use crate::{PROJECT, findings, flights, line_of, stack, story};

const SOURCE: &str = include_str!("program/flights.rs");

fn recording(mut command: Command) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    command.env("DIAGNOSE_DIR", folder.path()).env("DIAGNOSE_RECORD", "file");
    (command, folder)
}

/// A story that has got as far as waiting. It goes on when its input is closed.
fn waiting(profile: &str, name: &str) -> (Child, TempDir) {
    let (mut command, folder) = recording(story(profile, name));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    (child, folder)
}

fn kill(mut child: Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
}

fn mapped_file(folder: &Path) -> PathBuf {
    let mut paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.extension().unwrap() == "flight").unwrap()
}

fn calls(flight: &diagnose::record::Flight) -> Vec<String> {
    flight
        .history()
        .calls
        .iter()
        .map(|call| call.frame.to_string().replace("flights::", ""))
        .collect()
}

#[track_caller]
pub fn assert_absent(folder: &Path, secrets: &[&[u8]]) {
    for entry in folder.read_dir().unwrap() {
        let bytes = fs::read(entry.unwrap().path()).unwrap();
        for secret in secrets {
            assert!(
                !bytes.windows(secret.len()).any(|it| it == *secret),
                "{}",
                secret.escape_ascii()
            );
        }
    }
}

#[test]
fn it_shows_a_hang_and_then_a_kill() {
    for profile in ["debug", "release"] {
        let (child, folder) = waiting(profile, "import");
        let [hung] = &findings(folder.path())[..] else { panic!() };
        assert_eq!(hung.message, "the process is still running");
        assert_eq!(
            stack(hung),
            ["flights::wait(ticket: 5)", "flights::import(batch: 4, file: \"…\" (10 bytes))"]
        );
        assert_eq!(hung.stack.frames[1].location.line, line_of(SOURCE, "wait(batch + 1)"));
        assert_eq!((hung.recent.len(), hung.thread.as_deref()), (3, Some("main")));
        assert_absent(folder.path(), &[b"orders"]);
        assert_eq!(
            mapped_file(folder.path()).metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );

        kill(child);
        let [killed] = &findings(folder.path())[..] else { panic!() };
        assert!(killed.message.contains("killed"));
        assert_eq!((&killed.stack, &killed.recent), (&hung.stack, &hung.recent));
    }
}

#[test]
fn a_clean_exit_leaves_calls_and_no_finding() {
    let (mut command, folder) = recording(story("release", "import"));
    run(&mut command).was_quiet();
    assert_eq!(findings(folder.path()), []);
    assert_eq!(calls(&flights(folder.path())[0]).len(), 5);
}

#[test]
fn secrets_never_reach_it() {
    for strings in ["0", "1"] {
        let (mut command, folder) = recording(story("release", "secrets"));
        run(command.env("DIAGNOSE_RECORD_STRINGS", strings)).was_quiet();
        let [pin, key] = [918_273_u64, 555_666_777].map(u64::to_le_bytes);
        assert_absent(folder.path(), &[b"correct", b"hunter", &pin, &key]);
        let calls = calls(&flights(folder.path())[0]).join("\n");
        assert!(
            calls.contains("password: [redacted], pin: [redacted])")
                && calls.contains("value: 640)")
        );
        assert_eq!(calls.contains("label: \"orders.csv\""), strings == "1");
    }
}

#[test]
fn a_forked_child_has_a_file_of_its_own() {
    let (child, folder) = waiting("debug", "fork");
    let mut flights = flights(folder.path());
    flights.sort_by_key(|flight| flight.process_id() != child.id());
    let step = |number| format!("step(number: {number}, label: \"\")");
    let parent = || "parent(generation: 0)".to_owned();
    let expected =
        [vec![parent(), step(1), step(3), "wait(ticket: 0)".into()], vec![parent(), step(2)]];
    assert_eq!(Vec::from_iter(flights.iter().map(calls)), expected);
    assert_eq!(flights[1].history().calls[0].outcome, Outcome::Abandoned);
    let [finding] = &findings(folder.path())[..] else { panic!() };
    assert_eq!(finding.message, "the process is still running");
    kill(child);
}

#[test]
fn threads_that_come_and_go_share_one_ring() {
    let (mut command, folder) = recording(story("release", "churn"));
    run(&mut command).was_quiet();
    assert!(mapped_file(folder.path()).metadata().unwrap().len() < 200_000);
    let history = flights(folder.path())[0].history();
    assert_eq!(history.calls.len(), 300);
    for call in &history.calls {
        assert_eq!(
            history.threads[&call.thread],
            format!("worker {}", call.frame.arguments[0].value)
        );
    }
}

#[test]
fn a_reader_that_races_with_the_writer_sees_only_real_calls() {
    let (child, folder) = waiting("release", "spin");
    let number = |value: &Value| value.to_string().parse::<u64>().unwrap();
    let mut checked = 0;
    while checked < 30_000 {
        let flight = &flights(folder.path())[0];
        assert_eq!(flight.damage(), None);
        for call in flight.history().calls.iter().filter(|call| call.frame.function.ends_with("er"))
        {
            assert_eq!(
                number(&call.frame.arguments[0].value),
                !number(&call.frame.arguments[1].value)
            );
            checked += 1;
        }
        for pair in flight.findings().iter().flat_map(|finding| finding.stack.frames.windows(2)) {
            assert_eq!(pair[0].arguments[0], pair[1].arguments[0]);
        }
    }
    kill(child);
}

#[test]
fn a_deep_stack_says_what_it_has_lost() {
    let (child, folder) = waiting("release", "climb");
    let frames = findings(folder.path()).remove(0).stack.frames;
    assert_eq!((frames.len(), frames[0].folded), (192, 109));
    assert_eq!(frames[0].to_string(), "flights::climb(level: 191, stop: 300)");
    kill(child);
}

#[test]
fn a_task_that_waits_is_found_and_one_that_was_dropped_is_not() {
    let (child, folder) = waiting("release", "stuck");
    let [finding] = &findings(folder.path())[..] else { panic!() };
    assert_eq!(stack(finding), ["flights::fetch(row: 101)", "flights::serve(client: 1)"]);
    assert_eq!(finding.location.line, line_of(SOURCE, "future::pending"));
    kill(child);
}

/// A page that the disk has no room for faults in the same way.
#[test]
fn the_program_survives_when_the_file_is_cut_under_it() {
    let (mut child, folder) = waiting("release", "cut");
    fs::File::create(mapped_file(folder.path())).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_program_survives_a_limit_on_file_sizes() {
    let mut limited = PROJECT.command("sh");
    limited.args(["-c", "ulimit -f 8; exec \"$0\" import"]).arg(story("release", "").get_program());
    run(&mut recording(limited).0).ended(0).said("they are kept in memory");
}

#[test]
fn an_annotated_allocator_can_be_recorded() {
    let ran = run(&mut recording(PROJECT.binary("debug/allocator")).0);
    assert_eq!(ran.was_quiet().stdout, "12 true\n");
}

#[test]
fn wrong_settings_are_named() {
    run(story("debug", "").env("DIAGNOSE_RECORD", "disk"))
        .ended(0)
        .said("expected off, memory or file");
    let ran =
        run(story("debug", "").env("DIAGNOSE_RECORD", "file").env("DIAGNOSE_RECORD_CALLS", "3"));
    ran.ended(0).said("needs a usable DIAGNOSE_DIR").said("expected a number from 16");
}
