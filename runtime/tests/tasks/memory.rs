//! What a suspended call keeps is freed with it.

use std::future::pending;
use std::pin::pin;
use std::task::{Context, Waker};

use diagnose::{Spawner, diagnose};

use crate::counting::{ALLOCATIONS, RELEASES};
use crate::{check, install};

#[diagnose]
async fn hang(id: u32) -> Result<u32, &'static str> {
    let held = check(id, true);
    diagnose::note!("task {id} waits");
    pending::<()>().await;
    held
}

#[test]
fn a_call_that_is_cancelled_with_an_error_and_a_note_leaks_neither() {
    install();
    let cancel = |id| {
        let context = &mut Context::from_waker(Waker::noop());
        assert!(pin!(hang(id)).poll(context).is_pending());
        assert!(pin!(Spawner::here().future(hang(id))).poll(context).is_pending());
    };
    cancel(0);
    let held = || ALLOCATIONS.get().wrapping_sub(RELEASES.get());
    let before = held();
    (1..100).for_each(cancel);
    assert_eq!(held(), before);
}
