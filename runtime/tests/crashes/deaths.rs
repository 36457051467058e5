//! What a process says as it dies, and that it dies as it would have.

use std::os::unix::process::ExitStatusExt;

use diagnose::Link;

use crate::project::{Ran, run};
use crate::{PROJECT, findings, line_of, stack, story};

const SOURCE: &str = include_str!("program/deaths.rs");

/// Runs a story with and without diagnose, and checks that both end alike.
fn compared(profile: &str, name: &str) -> Ran {
    let (ran, bare) =
        (run(&mut story(profile, name)), run(story(profile, name).env("WITHOUT", "1")));
    assert_eq!(ran.status, bare.status, "{profile} {name}");
    assert_ne!(ran.status.code(), Some(99), "the handler allocated");
    for line in ["has overflowed its stack", "own handler"] {
        assert_eq!(ran.stderr.contains(line), bare.stderr.contains(line));
    }
    ran
}

#[test]
fn each_death_prints_the_stack_and_keeps_its_signal() {
    for profile in ["debug", "release"] {
        for (how, cause, signal) in [
            ("abort", "aborted (SIGABRT)", 6),
            ("null", "invalid memory access (SIGSEGV)", 11),
            ("protected", "invalid memory access (SIGSEGV)", 11),
            ("illegal", "illegal instruction (SIGILL)", 4),
            ("overflow", "stack overflow", 6),
            ("mutual", "stack overflow", 6),
            ("wide", "stack overflow", 6),
        ] {
            for place in ["plain", "thread"] {
                let ran = compared(profile, &format!("{place} {how}"));
                let (line, length) = (line_of(SOURCE, "die(how, -2.5)"), how.len());
                ran.said(&format!("error[crash]: {cause}\n")).said("rate: -2.5)").said(&format!(
                    "= in Ledger::post(self: <&Self>, account: 7, memo: \"…\" (12 bytes), \
                     pin: [redacted], how: \"…\" ({length} bytes))    src/deaths.rs:{line}\n"
                ));
                assert_eq!(
                    ran.stderr.contains("thread: a worker with a long name"),
                    place == "thread"
                );
                assert_eq!(
                    (ran.status.signal(), ran.stderr.matches("error[").count()),
                    (Some(signal), 1)
                );
                assert!(ran.stderr.lines().count() < 32);
            }
        }
    }
}

#[test]
fn a_folded_recursion_counts_every_call_and_shows_none_from_before() {
    for profile in ["debug", "release"] {
        let folder = tempfile::tempdir().unwrap();
        let ran = run(story(profile, "plain overflow").env("DIAGNOSE_DIR", folder.path()));
        let [finding] = &findings(folder.path())[..] else { panic!() };
        let mut level = 0;
        for frame in finding.stack.frames.iter().rev().skip(2) {
            let expected = format!("deaths::descend(level: {level}, twice: {})", 2 * level);
            assert_eq!(frame.to_string(), expected);
            level += 1 + frame.folded;
        }
        let deepest = finding.stack.frames[0].arguments[0].value.to_string();
        let left_out = deepest.parse::<u32>().unwrap() - 3;
        ran.said(&format!("descend(level: {deepest},"))
            .said(&format!("… {left_out} recursive calls left out"));
        assert!(left_out > 1_000);
    }
}

#[test]
fn the_earlier_handler_runs_after_the_report() {
    for how in ["handled null", "handled abort"] {
        let ran = compared("debug", how);
        assert!(ran.ended(42).said("account: 7").stderr.ends_with("own handler\n"));
    }
}

#[test]
fn a_signal_that_the_program_survives_leaves_no_finding() {
    assert_eq!(compared("debug", "handled protected").ended(0).stderr, "own handler\n");
    for name in ["handled protected", "handled sent", "plain sent"] {
        let folder = tempfile::tempdir().unwrap();
        let ran = run(story("debug", name)
            .env("DIAGNOSE_DIR", folder.path())
            .env("DIAGNOSE_RECORD", "file"));
        assert_eq!(
            ran.ended(0).stderr.contains("error["),
            ran.stderr.contains("no crash after all")
        );
        assert_eq!(findings(folder.path()), []);
    }
}

#[test]
fn a_closed_stderr_does_not_change_the_signal() {
    assert_eq!(compared("debug", "unheard abort").status.signal(), Some(6));
}

#[test]
fn a_crash_is_one_finding_with_the_calls_just_before() {
    for mode in ["off", "memory", "file"] {
        let folder = tempfile::tempdir().unwrap();
        let ran = run(story("release", "later null")
            .env("DIAGNOSE_DIR", folder.path())
            .env("DIAGNOSE_RECORD", mode));
        let [finding] = &findings(folder.path())[..] else { panic!() };
        assert_eq!((&*finding.rule.id, stack(finding).len()), ("crash", 2));
        assert_eq!(finding.stack.frames[1].location.line, line_of(SOURCE, "die(how, -2.5)"));
        assert_eq!(finding.location.line, line_of(SOURCE, "8 as *mut u8"));
        let recent = Vec::from_iter(finding.recent.iter().map(|call| call.frame.to_string()));
        let expected =
            [0, 1, 2].map(|it| format!("flights::step(number: {it}, label: \"…\" (16 bytes))"));
        assert_eq!(recent, expected[..if mode == "off" { 0 } else { 3 }]);
        recent.iter().for_each(|call| _ = ran.said(call));
        crate::files::assert_absent(folder.path(), &[b"hunter2", &918_273_u64.to_le_bytes()]);
        ran.never_said("hunter2").never_said("918273");
    }
}

#[test]
fn a_crash_in_spawned_work_names_the_spawner() {
    let folder = tempfile::tempdir().unwrap();
    run(story("debug", "spawned").env("DIAGNOSE_DIR", folder.path()))
        .said("spawned from deaths::hand_over(job: 12)");
    let frames = &findings(folder.path())[0].stack.frames;
    assert_eq!(
        Vec::from_iter(frames.iter().map(|it| (it.link, it.folded))),
        [(Link::Failed, 0), (Link::Spawner, 0)]
    );
}

#[test]
fn a_panic_that_aborts_is_reported_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = story("debug", "callback");
    let ran = run(command.env("DIAGNOSE_DIR", folder.path()).env("DIAGNOSE_RECORD", "file"));
    assert_eq!(ran.said("callback(code: 3)").never_said("error[crash]").status.signal(), Some(6));
    assert_eq!(findings(folder.path()), []);
}

#[test]
fn without_unwinding_a_panic_has_scalars_and_prefixes() {
    PROJECT.cargo("build --profile aborting --bin crashes").was_quiet();
    let ran = compared("aborting", "plain panic");
    ran.said("error[panic]: out of balance").never_said("error[crash]");
    ran.said(r#"in deaths::die(how: "panic", rate: -2.5)"#);
    ran.said(r#"account: 7, memo: "rent for May", pin: [redacted], how: "panic")"#);
    let ran = compared("aborting", "guard");
    ran.said("error[guard-violated]").said(r#"debit(amount: 71, account: "savings")"#);
    ran.said(r#"withdraw(amount: 70, account: "savings")"#).never_said("error[crash]");
    compared("aborting", "plain abort").said("error[crash]").never_said("rent");
}
