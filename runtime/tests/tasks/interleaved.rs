//! Ten thousand tasks that share four threads, and fail, panic and are cancelled among each other.

use std::future::pending;

use diagnose::{Collector, Findings, Link, Spawner, diagnose};
use tokio::task::{JoinHandle, yield_now};

use crate::{check, install, only_id, spawner};

type Outcome = Result<u32, &'static str>;

const TASKS: u32 = 10_000;

/// What a task does. Those from `Aborted` on make no finding.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Script {
    Propagates,
    Selects,
    Joins,
    ReportsLater,
    Panics,
    Aborted,
    Recovers,
    Succeeds,
}

fn script(id: u32) -> Script {
    use Script::*;
    // Findings are slow to make in a debug build, so most tasks fail without one.
    match id as usize % 29 {
        turn @ 0..5 => [Propagates, Selects, Joins, ReportsLater, Panics][turn],
        turn => [Aborted, Recovers, Succeeds][turn % 3],
    }
}

#[diagnose]
async fn fetch(id: u32, fails: bool) -> Outcome {
    yield_now().await;
    let found = check(id, fails)?;
    yield_now().await;
    Ok(found)
}

/// It is always cancelled, with an error that it has not dealt with.
#[diagnose]
async fn hang(id: u32) -> Outcome {
    let held = check(id, true);
    pending::<()>().await;
    held
}

#[diagnose(report)]
async fn handle(id: u32) -> Outcome {
    match script(id) {
        Script::Propagates => fetch(id, true).await,
        Script::Selects => tokio::select! {
            outcome = hang(id) => outcome,
            outcome = fetch(id, true) => outcome,
        },
        Script::Joins => {
            let (first, second) = tokio::join!(fetch(id, true), fetch(id, false));
            second.and(first)
        }
        Script::ReportsLater => {
            let held = check(id, true);
            fetch(id, false).await?;
            diagnose::report(&held.unwrap_err());
            Ok(id)
        }
        Script::Panics => Ok(fetch(id, true).await.unwrap()),
        Script::Aborted => hang(id).await,
        Script::Recovers => fetch(id, true).await.or(Ok(id)),
        Script::Succeeds => fetch(id, false).await,
    }
}

#[diagnose]
fn accept(id: u32) -> JoinHandle<Outcome> {
    tokio::spawn(Spawner::here().future(handle(id)))
}

/// Checks that each task that fails has one finding, with no value but its own.
fn run_all(spawn: impl Fn(u32, &Collector) -> JoinHandle<Outcome>) -> Findings {
    install();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
    let collector = Collector::new();
    runtime.block_on(async {
        let tasks: Vec<_> = (0..TASKS).map(|id| spawn(id, &collector)).collect();
        for (id, task) in (0..).zip(tasks) {
            if script(id) == Script::Aborted {
                task.abort();
            }
            let is_cancelled = task.await.is_err_and(|error| error.is_cancelled());
            assert_eq!(is_cancelled, script(id) == Script::Aborted);
        }
    });
    let findings = collector.take();
    let mut ids: Vec<_> = findings.iter().map(only_id).collect();
    ids.sort_unstable();
    assert_eq!(ids, (0..TASKS).filter(|id| script(*id) < Script::Aborted).collect::<Vec<_>>());
    for finding in findings.iter().filter(|it| script(only_id(it)) == Script::Propagates) {
        assert_eq!(finding.path().count(), 3);
    }
    findings
}

#[test]
fn each_finding_names_the_call_that_spawned_its_own_task() {
    let findings = run_all(|id, collector| collector.run(|| accept(id)));
    for finding in findings.iter() {
        assert_eq!(spawner(finding), Some(format!("accept(id: {})", only_id(finding))));
    }
}

#[test]
fn tasks_stay_apart_without_the_adapter_too() {
    let findings = run_all(|id, collector| {
        let collector = collector.clone();
        tokio::spawn(async move { collector.run_async(handle(id)).await })
    });
    let mut frames = findings.iter().flat_map(|finding| &finding.stack.frames);
    assert!(frames.all(|frame| frame.link != Link::Spawner));
}

#[test]
fn an_executor_inside_a_call_is_not_the_caller_of_its_tasks() {
    #[diagnose(report)]
    fn drive(id: u32, spawners: Vec<Spawner>) -> Outcome {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let spawn = |(id, spawner): (u32, Spawner)| runtime.spawn(spawner.future(handle(id)));
        for task in (0..).zip(spawners).map(spawn).collect::<Vec<_>>() {
            runtime.block_on(task).ok();
        }
        Err("its own")
    }
    #[diagnose]
    fn prepare(id: u32) -> Spawner {
        Spawner::here()
    }
    install();
    let findings = diagnose::collect(|| drive(99, (0..5).map(prepare).collect()));
    let mut ids: Vec<_> = findings.iter().map(only_id).collect();
    ids.sort_unstable();
    assert_eq!(ids, [0, 1, 2, 3, 4, 99]);
}
