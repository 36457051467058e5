//! Notes and sections, through real calls.

use std::panic::catch_unwind;
use std::pin::pin;
use std::task::{Context, Waker};
use std::{fmt, thread};

use diagnose::{
    Collector, Findings, Note, Verbosity, collect, collect_async, diagnose, note, section,
};
use tokio::task::yield_now;

type Outcome = Result<(), &'static str>;

fn fail_if(fails: bool) -> Outcome {
    if fails { Err("refused") } else { Ok(()) }
}

/// The notes of each finding on one line, with each section's content in brackets.
fn outlines(findings: &Findings) -> Vec<String> {
    fn outline(notes: &[Note]) -> String {
        let one = |note: &Note| match &note.children[..] {
            [] => note.text.clone(),
            children => format!("{} [{}]", note.text.replace("notes::", ""), outline(children)),
        };
        notes.iter().map(one).collect::<Vec<_>>().join(", ")
    }
    findings.iter().map(|finding| outline(&finding.notes)).collect()
}

fn plain_helper(name: &str) {
    note!("helper of {name}");
}

#[diagnose]
#[inline]
fn inner(name: &str, fails: bool) -> Outcome {
    let _section = section!("section {name}");
    plain_helper(name);
    fail_if(fails)
}

#[diagnose(report)]
fn outer(fails: bool) -> Outcome {
    note!("start");
    inner("good", false)?;
    {
        let _first = section!("first");
        let _second = section!("second");
        note!("deep");
    }
    note!("end");
    inner("bad", fails)
}

#[test]
fn only_the_calls_that_failed_show_their_notes() {
    assert_eq!(
        outlines(&collect(|| (outer(false), outer(true)))),
        ["in `inner`: [section bad [helper of bad]], \
          in `outer`: [start, first [second [deep]], end]"]
    );
}

#[diagnose(report)]
fn runs(work: &dyn Fn(), fails: bool) -> Outcome {
    work();
    fail_if(fails)
}

#[test]
fn a_call_never_inherits_the_notes_of_the_one_before() {
    let findings = collect(|| (runs(&|| note!("stale"), false), runs(&|| (), true)));
    assert_eq!(outlines(&findings), [""]);
}

#[test]
fn a_panic_shows_the_notes_of_the_calls_that_it_unwinds() {
    let panics = || {
        let _section = section!("risky");
        note!("token=abc123");
        panic!("stop");
    };
    let findings = collect(|| catch_unwind(|| runs(&panics, false)));
    assert_eq!(outlines(&findings), ["in `runs`: [risky [token=[redacted]]]"]);
}

#[test]
fn notes_below_the_verbosity_or_outside_a_call_are_not_evaluated() {
    let never = || -> u8 { panic!("evaluated") };
    let at = |verbosity, work: &dyn Fn()| {
        let collector = Collector::new().verbosity(verbosity);
        collector.run(|| (note!("{}", never()), runs(work, true))).1.unwrap_err();
        outlines(&collector.take())
    };
    assert_eq!(at(Verbosity::Quiet, &|| drop(section!("{}", never()))), [""]);
    assert_eq!(at(Verbosity::Normal, &|| note!(verbose, "{}", never())), [""]);
    assert_eq!(at(Verbosity::Verbose, &|| note!(verbose, "fine")), ["in `runs`: [fine]"]);
}

#[test]
fn the_newest_notes_are_kept_with_their_open_sections() {
    let flood = || {
        let _file = section!("file");
        for row in 0..10_000 {
            let _row = section!("row {row}");
            note!("read");
        }
    };
    let outline = &outlines(&collect(|| runs(&flood, true)))[0];
    assert!(
        outline.starts_with("in `runs`: [… 19937 left out, file [row 9968, row 9969 [read]"),
        "{outline}"
    );
    assert!(outline.ends_with("row 9999 [read]]]"), "{outline}");

    let huge = || (0..100).for_each(|_| note!("{}", "é".repeat(10_000)));
    let nested = || drop((0..1_000).map(|_| section!("deeper")).collect::<Vec<_>>());
    for outline in outlines(&collect(|| (runs(&huge, true), runs(&nested, true)))) {
        assert!((500..4_200).contains(&outline.len()), "{outline}");
    }
}

#[test]
fn a_formatter_that_panics_harms_nothing() {
    let hostile = || note!("{}", fmt::from_fn(|_| panic!("in a formatter")));
    let findings = collect(|| assert_eq!(runs(&hostile, true), Err("refused")));
    assert_eq!(outlines(&findings), ["in `runs`: [a note whose formatter panicked or failed]"]);
}

#[diagnose(report)]
async fn task(name: &str, fails: bool) -> Outcome {
    let _section = section!("task {name}");
    for turn in 0..2 {
        yield_now().await;
        note!("{name}{turn}");
    }
    yield_now().await;
    yield_now().await;
    fail_if(fails)
}

#[tokio::test]
async fn interleaved_tasks_keep_their_own_notes() {
    let all = async { tokio::join!(task("a", true), task("b", false), task("c", true)) };
    let mut outlines = outlines(&collect_async(all).await);
    outlines.sort();
    assert_eq!(outlines, ["in `task`: [task a [a0, a1]]", "in `task`: [task c [c0, c1]]"]);
}

#[test]
fn notes_move_with_a_task_from_thread_to_thread() {
    let collector = Collector::new();
    let mut future = pin!(collector.run_async(task("a", true)));
    let mut poll = || future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending();
    while thread::scope(|scope| scope.spawn(&mut poll).join().unwrap()) {}
    assert_eq!(outlines(&collector.take()), ["in `task`: [task a [a0, a1]]"]);
}

#[diagnose(report)]
async fn side_by_side() -> Outcome {
    let work = async |name| {
        let _step = section!("step");
        yield_now().await;
        note!("{name}");
    };
    tokio::join!(section!("left").around(work("l")), section!("right").around(work("r")));
    note!("joined");
    fail_if(true)
}

#[tokio::test]
async fn futures_of_one_call_can_each_have_a_section() {
    assert_eq!(
        outlines(&collect_async(side_by_side()).await),
        ["in `side_by_side`: [left [step [l]], right [step [r]], joined]"]
    );
}
