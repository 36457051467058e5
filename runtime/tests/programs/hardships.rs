//! Wherever a failure happens, the program does what it would do without us.

use std::sync::LazyLock;

use crate::project::{Project, Ran, run};

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::new("hardships", "2024", "");
    let source = include_str!("sources/hardships.rs");
    let untouched = source.split_inclusive('\n').filter(|line| !line.contains("diagnose"));
    project.write("src/main.rs", source);
    project.write("src/bin/hardships-untouched.rs", &untouched.collect::<String>());
    project.cargo("build").ended(0);
    project.cargo("build --release --bin hardships").ended(0);
    project
});

/// Runs the story in the untouched program, and in both builds with and without the recorder.
fn unchanged(story: &str, check: impl Fn(&Ran)) {
    let plain = run(PROJECT.binary("debug/hardships-untouched").arg(story));
    assert_ne!(plain.stdout, "");
    for binary in ["debug/hardships", "release/hardships"] {
        for recording in ["off", "file"] {
            let (mut command, records) = (PROJECT.binary(binary), tempfile::tempdir().unwrap());
            command.env("DIAGNOSE_DIR", records.path()).env("DIAGNOSE_RECORD", recording);
            let ran = run(command.arg(story));
            assert_eq!((&ran.stdout, ran.status), (&plain.stdout, plain.status));
            check(&ran);
        }
    }
}

fn reports_both(story: &str, places: &[&str]) {
    unchanged(story, |ran| {
        for place in places {
            ran.said(&format!("refuse(place: {place:?})"));
            ran.said(&format!("explode(place: {place:?})"));
        }
    });
}

#[test]
fn on_many_threads_at_once() {
    reports_both("threads", &["a thread"]);
    unchanged("threads", |ran| {
        let counts = ran.stderr.split("happened ").skip(1);
        let counted = counts.map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap());
        assert_eq!(ran.stderr.matches("-->").count() + counted.sum::<usize>(), 32 * 501);
    });
}

#[test]
fn in_a_destructor() {
    reports_both("drop", &["a destructor"]);
}

#[test]
fn during_unwinding() {
    reports_both("unwinding", &["the cleanup"]);
    unchanged("unwinding", |ran| _ = ran.said(r#"explode(place: "the outer call")"#));
}

#[test]
fn in_thread_local_destructors() {
    reports_both("thread locals", &["the thread", "an early destructor", "a late destructor"]);
}

#[test]
fn in_an_allocator() {
    unchanged("allocator", |ran| _ = ran.was_quiet());
}

#[test]
fn in_a_sink() {
    reports_both("sink", &["the program"]);
}

#[cfg(unix)]
#[test]
fn after_a_fork() {
    unchanged("fork", |ran| {
        assert_eq!(ran.said(r#""the child""#).stdout, "true true\ntrue\n");
        ran.never_said("happened 30 more times\n");
    });
    unchanged("fork with a sink", |ran| _ = ran.said("a finding"));
}

#[cfg(unix)]
#[test]
fn while_another_thread_holds_stderr() {
    reports_both("locked stderr", &["a worker"]);
}

#[cfg(unix)]
#[test]
fn with_stderr_closed() {
    for story in ["closed stderr", "closed early", "no reader"] {
        unchanged(story, |ran| _ = ran.was_quiet());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_stderr_on_a_full_disk() {
    unchanged("full stderr", |ran| _ = ran.was_quiet());
}

#[cfg(unix)]
#[test]
fn between_a_system_call_and_the_look_at_its_error() {
    unchanged("errno", |ran| _ = ran.said(r#"refuse(place: "a system call")"#));
}

#[cfg(unix)]
#[test]
fn with_no_room_for_records() {
    reports_both("no room", &["a full disk"]);
    unchanged("no room", |ran| _ = ran.said("cannot write to"));
}
