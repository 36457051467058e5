//! What a spawner carries, and what it keeps out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::thread;

use diagnose::{Collector, Link, Spawner, Stack, collect, diagnose};
use tokio::task::yield_now;

use crate::{call, check, install, stack};

#[diagnose(report)]
fn job(id: u32) -> Result<u32, &'static str> {
    check(id, true)
}

#[diagnose]
fn explode(id: u32) {
    panic!("refused {id}");
}

fn poll_once<F: Future>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn a_failure_on_another_thread_names_the_spawning_statement_and_its_callers() {
    #[diagnose]
    fn start(batch: u32, password: u64) -> u32 {
        let next = batch + 1;
        let (worker, line) = (thread::spawn(Spawner::here().closure(move || job(next))), line!());
        worker.join().unwrap().ok();
        line + password as u32
    }
    #[diagnose]
    fn serve(port: u16) -> u32 {
        start(u32::from(port) / 10, 0)
    }
    install();
    let mut line = 0;
    let findings = collect(|| line = serve(80));
    let finding = findings.assert_fired("error-returned");
    assert_eq!(
        stack(finding),
        [
            "in check(id: 9, fails: true)",
            "in job(id: 9)",
            "spawned from start(batch: 8, password: [redacted])",
            "called by serve(port: 80)"
        ]
    );
    assert_eq!(finding.stack.frames[2].location.line, line);
    assert!(finding.related.is_empty());
}

#[test]
fn a_guard_that_fails_in_a_task_names_the_spawner() {
    #[diagnose::requires(id > 1, warn)]
    #[diagnose::ensures(|next| *next > 2)]
    fn guarded(id: u32) -> u32 {
        id + 1
    }
    #[diagnose]
    fn start(id: u32) {
        thread::spawn(Spawner::here().closure(move || guarded(id))).join().ok();
    }
    install();
    let findings = collect(|| start(1));
    assert_eq!(findings.len(), 2);
    for finding in findings.iter() {
        assert_eq!(stack(finding), ["in guarded(id: 1)", "spawned from start(id: 1)"]);
    }
}

#[test]
fn a_spawn_outside_annotated_calls_is_still_located() {
    install();
    let (findings, line) = (collect(|| Spawner::here().closure(|| job(1))()), line!());
    let step = &findings[0].related[0];
    assert_eq!((step.message.as_str(), step.location.line), ("spawned from here", line));
}

#[test]
fn spawns_chain_and_the_chain_is_bounded() {
    #[diagnose]
    fn relay(round: u32) -> Spawner {
        Spawner::here()
    }
    install();
    let after = |rounds| {
        let work = || {
            let last = (1..rounds).fold(relay(0), |spawner, round| spawner.run(|| relay(round)));
            last.run(|| job(0))
        };
        collect(work).into_iter().next().unwrap()
    };
    let short = after(2);
    assert_eq!(
        stack(&short)[2..],
        ["spawned from relay(round: 1)", "spawned from relay(round: 0)"]
    );
    assert!(short.notes.is_empty());
    let long = after(100_000);
    assert_eq!(stack(&long)[2], "spawned from relay(round: 99999)");
    assert!(long.stack.frames.len() < 20);
    assert_eq!(long.notes[0].text, "the oldest calls in the chain of spawns are left out");
}

#[test]
fn the_calls_below_a_task_and_its_failures_do_not_meet() {
    #[diagnose]
    fn elsewhere(id: u32) -> Spawner {
        Spawner::here()
    }
    #[diagnose(report)]
    fn worker(id: u32, stolen: &Spawner) -> Result<(), &'static str> {
        stolen.run(|| check(2, true).ok());
        stolen.run(|| job(2).ok());
        Err("its own")
    }
    install();
    let findings = collect(|| worker(1, &elsewhere(2)));
    assert_eq!(stack(&findings[0])[1..], ["in job(id: 2)", "spawned from elsewhere(id: 2)"]);
    assert_eq!(findings[1].message, "its own");
    assert_eq!((findings[1].stack.frames.len(), findings[1].also_failed.len()), (1, 0));
}

#[test]
fn the_barrier_holds_under_deep_recursion() {
    #[diagnose]
    fn descend(levels: u32, bottom: &dyn Fn()) {
        if levels == 0 { bottom() } else { descend(levels - 1, bottom) }
    }
    #[diagnose]
    fn inside(levels: u32) {
        if levels == 0 {
            let stack = Stack::capture(0, 1_000);
            assert!(stack.frames.iter().all(|frame| frame.function.ends_with("inside")));
        } else {
            inside(levels - 1);
        }
    }
    install();
    let spawner = Spawner::here();
    for levels in [0, 190, 191, 192, 300] {
        descend(levels, &|| spawner.run(|| inside(100)));
    }
}

#[test]
fn a_panic_is_settled_as_it_leaves_the_task_and_goes_on_unchanged() {
    #[diagnose]
    fn elsewhere(id: u32) -> Spawner {
        Spawner::here()
    }
    #[diagnose]
    fn worker(id: u32, stolen: Spawner, has_frame: bool) {
        stolen.run(|| if has_frame { explode(2) } else { panic!("refused {}", 2 * id) });
    }
    install();
    for (has_frame, own) in [(true, &["in explode(id: 2)"][..]), (false, &[])] {
        let collector = Collector::new();
        let stolen = collector.run(|| elsewhere(2));
        let payload = catch_unwind(AssertUnwindSafe(|| worker(1, stolen, has_frame))).unwrap_err();
        assert_eq!(payload.downcast_ref::<String>().unwrap(), "refused 2");
        let findings = collector.take();
        assert_eq!(findings.len(), 1);
        assert_eq!(stack(&findings[0]), [own, &["spawned from elsewhere(id: 2)"]].concat());
    }
}

#[test]
fn a_panic_that_was_caught_earlier_does_not_join_the_next_task() {
    #[diagnose]
    fn elsewhere(id: u32) -> Spawner {
        Spawner::here()
    }
    #[diagnose]
    fn worker(id: u32, next: Spawner) {
        swallow(|| explode(id));
        next.run(|| check(2, false).ok());
    }
    fn swallow(work: impl FnOnce()) {
        catch_unwind(AssertUnwindSafe(work)).unwrap_err();
    }
    install();
    let findings = collect(|| worker(1, elsewhere(2)));
    assert_eq!(stack(&findings[0]), ["in explode(id: 1)"]);
}

#[test]
fn an_error_keeps_its_path_when_the_task_moves_before_reporting_it() {
    install();
    let findings = collect(|| {
        let task = |id| {
            Box::pin(Spawner::here().future(async move {
                let outcome = check(id, true);
                yield_now().await;
                diagnose::report(&outcome.unwrap_err());
            }))
        };
        let (mut first, mut second) = (task(1), task(2));
        assert!(poll_once(first.as_mut()).is_pending());
        let elsewhere = thread::spawn(move || {
            assert!(poll_once(second.as_mut()).is_pending());
            assert!(poll_once(first.as_mut()).is_ready());
        });
        elsewhere.join().unwrap();
    });
    assert_eq!(findings.len(), 1);
    assert_eq!(stack(&findings[0]), ["in check(id: 1, fails: true)"]);
}

#[test]
fn an_unwrap_in_the_task_itself_has_the_path_of_its_error() {
    install();
    let work = || {
        let task = Spawner::here().closure(|| {
            check(4, true).unwrap();
        });
        thread::spawn(task).join()
    };
    assert_eq!(stack(collect(work).assert_fired("panic")), ["in check(id: 4, fails: true)"]);
}

#[test]
fn the_destructors_of_a_cancelled_task_belong_to_it() {
    struct Rollback;
    impl Drop for Rollback {
        fn drop(&mut self) {
            job(5).ok();
        }
    }
    #[diagnose]
    fn begin(id: u32) -> Spawner {
        Spawner::here()
    }
    install();
    let collector = Collector::new();
    {
        let task = pin!(collector.run(|| begin(5)).future(async {
            let _rollback = Rollback;
            std::future::pending::<()>().await;
        }));
        assert!(poll_once(task).is_pending());
    }
    let findings = collector.take();
    assert_eq!(findings.len(), 1);
    assert_eq!(stack(&findings[0])[2], "spawned from begin(id: 5)");
}

#[test]
fn a_captured_stack_ends_with_the_spawners() {
    #[diagnose]
    fn look(id: u32, skip: usize) -> Stack {
        Stack::capture(skip, None)
    }
    #[diagnose]
    fn start(id: u32, skip: usize) -> Stack {
        thread::spawn(Spawner::here().closure(move || look(id + 1, skip))).join().unwrap()
    }
    install();
    let calls =
        |stack: Stack| stack.frames.iter().map(|it| (it.link, call(it))).collect::<Vec<_>>();
    let spawner = |skip| (Link::Spawner, format!("start(id: 1, skip: {skip})"));
    assert_eq!(calls(start(1, 0)), [(Link::Failed, "look(id: 2, skip: 0)".into()), spawner(0)]);
    assert_eq!(calls(start(1, 1)), [spawner(1)]);
}

#[test]
fn a_task_that_outlives_its_collector_loses_no_finding() {
    install();
    let outer = collect(|| {
        let (go, wait) = mpsc::channel();
        let mut worker = None;
        let inner = collect(|| {
            let late = move || wait.recv().map(|()| job(6));
            worker = Some(thread::spawn(Spawner::here().closure(late)));
        });
        go.send(()).unwrap();
        worker.unwrap().join().unwrap().ok();
        assert!(inner.is_empty());
    });
    assert_eq!(stack(&outer[0])[1], "in job(id: 6)");
}

#[test]
fn a_task_without_a_collector_does_not_use_that_of_the_task_below() {
    install();
    let (without, collector) = (Spawner::here(), Collector::new());
    collector.run(Spawner::here).run(|| without.run(|| job(7))).ok();
    assert!(collector.take().is_empty());
    assert_eq!(collect(|| without.run(|| job(8))).len(), 1);
}

#[test]
fn a_spawner_and_its_future_can_cross_threads_and_unwinding() {
    fn crosses<T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: T) {}
    crosses(Spawner::here());
    crosses(Spawner::here().future(std::future::ready(1)));
}

#[test]
fn the_calls_below_a_spawner_are_not_said_to_be_on_this_thread() {
    #[diagnose]
    fn outer(work: fn() -> Stack) -> Stack {
        work()
    }
    #[diagnose]
    fn spawn() -> Stack {
        std::thread::spawn(Spawner::here().closure(|| Stack::capture(0, 8))).join().unwrap()
    }
    crate::install();
    let phrases: Vec<_> = outer(spawn).frames.iter().map(|frame| frame.link.phrase()).collect();
    assert_eq!(phrases, ["spawned from", "also on the spawner's stack:"]);
}
