//! Async functions.

use std::num::ParseIntError;

use diagnose::{Diagnostic, Stack, diagnose};
use tokio::task::yield_now;

use crate::{call, findings, others, path, underlined};

pub fn run<T>(work: impl Future<Output = T>) -> Vec<Diagnostic> {
    findings(|| tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work))
}

#[diagnose]
async fn fetch(key: String) -> Result<u32, ParseIntError> {
    yield_now().await;
    key.parse()
}

#[test]
fn a_path_crosses_awaits() {
    #[diagnose(report)]
    async fn load(key: &str) -> anyhow::Result<u32> {
        yield_now().await;
        anyhow::ensure!(!key.is_empty());
        Ok(fetch(key.to_owned()).await? + 1)
    }
    let findings = run(load("x"));
    assert_eq!(path(&findings[0]), [r#"fetch(key: "x")"#, r#"load(key: "x")"#]);
    assert_eq!(underlined(&findings[0].stack.frames[1].location), "fetch(key.to_owned()).await?");
}

#[test]
fn joined_futures_are_shown_apart() {
    #[diagnose(report)]
    async fn both() -> Result<u32, ParseIntError> {
        let (left, right) = tokio::join!(fetch("left".into()), fetch("right".into()));
        yield_now().await;
        Ok(left? + right?)
    }
    let findings = run(both());
    assert_eq!(path(&findings[0]), ["both()"]);
    let mut others = others(&findings[0]);
    others.sort();
    assert_eq!(others, [r#"fetch(key: "left")"#, r#"fetch(key: "right")"#]);
}

#[test]
fn a_pending_path_survives_an_await_and_a_move_to_another_thread() {
    #[diagnose]
    async fn job(key: &'static str) {
        if let Err(error) = fetch(key.to_owned()).await {
            yield_now().await;
            diagnose::report(&error);
        }
    }
    let mut job = Box::pin(job("moved"));
    let mut poll = || {
        findings(|| {
            job.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
        })
    };
    let found: Vec<_> = (0..3)
        .flat_map(|_| std::thread::scope(|scope| scope.spawn(&mut poll).join().unwrap()))
        .collect();
    assert_eq!(path(&found[0]), [r#"fetch(key: "moved")"#]);
    assert_eq!(call(&found[0].stack.frames[1]), r#"job(key: "moved")"#);
}

#[test]
fn a_suspended_call_is_not_on_the_stack_and_cancelling_it_is_no_failure() {
    #[diagnose]
    async fn look(id: u8) -> Stack {
        assert_ne!(id, 0);
        yield_now().await;
        Stack::capture(0, None)
    }
    let findings = run(async {
        let (first, second) = tokio::join!(look(1), look(2));
        let calls = |stack: Stack| stack.frames.iter().map(call).collect::<Vec<_>>();
        assert_eq!([calls(first), calls(second)], [["look(id: 1)"], ["look(id: 2)"]]);
        tokio::select! { biased; _ = look(3) => {} () = async {} => {} }
        assert!(Stack::capture(0, None).frames.is_empty());
    });
    assert_eq!(findings, []);
}

#[test]
fn a_panic_has_the_frames_of_its_task() {
    #[diagnose]
    async fn divide(by: u32) -> u32 {
        yield_now().await;
        100 / by
    }
    #[diagnose]
    async fn outer(by: u32) -> u32 {
        divide(by).await
    }
    let findings = run(async { tokio::spawn(outer(0)).await });
    assert_eq!(findings.iter().map(path).collect::<Vec<_>>(), [["divide(by: 0)", "outer(by: 0)"]]);
}
