//! Under rayon, a thread that waits runs other work on top of its own calls.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use diagnose::{Spawner, collect, diagnose};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::{check, install, only_id, spawner, stack};

const BATCHES: u32 = 300;
const ITEMS: u32 = 6;

thread_local! {
    /// How many batches are on this thread's stack.
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

#[diagnose(report)]
fn item(id: u32, index: u32) -> Result<u32, &'static str> {
    match index {
        0 => check(id, true),
        1 => Ok(check(id, true).unwrap()),
        _ => check(id, true).or(Ok(id)),
    }
}

#[diagnose(report)]
fn batch(id: u32, stolen: &AtomicU32) -> Result<u32, &'static str> {
    let nesting = NESTING.replace(NESTING.get() + 1);
    stolen.fetch_add(nesting.min(1), Relaxed);
    let spawner = Spawner::here();
    (0..ITEMS).into_par_iter().for_each(|index| {
        catch_unwind(AssertUnwindSafe(|| spawner.run(|| item(id, index)))).ok();
    });
    // Waiting steals too, but only by chance.
    if nesting < 3 {
        rayon::yield_now();
    }
    NESTING.set(nesting);
    check(id, true)
}

#[test]
fn stolen_work_and_the_calls_below_it_keep_their_own_values() {
    install();
    let pool = ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let stolen = &AtomicU32::new(0);
    let findings = collect(|| {
        let spawner = &Spawner::here();
        pool.scope(|scope| {
            for id in 0..BATCHES {
                scope.spawn(move |_| _ = spawner.run(|| batch(id, stolen)));
            }
        });
    });
    assert!(stolen.load(Relaxed) > 0);
    let mut counts = vec![0; BATCHES as usize];
    for finding in findings.iter() {
        let id = only_id(finding);
        counts[id as usize] += 1;
        match spawner(finding) {
            Some(call) => assert!(call.starts_with(&format!("batch(id: {id},")), "{call}"),
            None => assert_eq!((stack(finding).len(), finding.also_failed.len()), (2, 0)),
        }
    }
    assert_eq!(counts, [3; BATCHES as usize]);
}

#[test]
fn a_panic_that_rayon_passes_on_is_one_finding() {
    #[diagnose]
    fn split(id: u32) {
        let spawner = Spawner::here();
        rayon::join(|| spawner.run(|| item(id, 2)), || spawner.run(|| item(id, 1))).0.ok();
    }
    install();
    let findings = collect(|| catch_unwind(|| split(3)));
    assert_eq!(findings.len(), 1);
    assert_eq!(
        stack(&findings[0]),
        ["in check(id: 3, fails: true)", "in item(id: 3, index: 1)", "spawned from split(id: 3)"]
    );
}
