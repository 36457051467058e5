//! Carries the spawning call's stack into a future or a closure.

use std::cell::Cell;
use std::fmt;
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::collector::{self, Collector};
use super::{Diagnostic, Note, Step};
use crate::call::barrier::Barrier;
use crate::failure::parked::Parked;
use crate::frame::spawners::Spawners;
use crate::value::Capture;

/// The calls that are running where work is handed to another task or thread.
///
/// A finding in that work ends with them, as "spawned from", and goes to their [`Collector`]. It
/// holds nothing of the other tasks that share its thread. Until the program opts in, a spawner is
/// empty, and only runs the work.
///
/// ```
/// use diagnose::{Link, Spawner, diagnose};
///
/// #[diagnose(report)]
/// fn resize(width: u32) -> Result<u16, std::num::TryFromIntError> {
///     width.try_into()
/// }
///
/// #[diagnose]
/// fn upload(album: u64) {
///     let worker = std::thread::spawn(Spawner::here().closure(|| resize(70_000)));
///     worker.join().unwrap().ok();
/// }
///
/// let findings = diagnose::collect(|| upload(7));
/// let spawner = &findings.assert_fired("error-returned").stack.frames[1];
/// assert_eq!(spawner.link, Link::Spawner);
/// assert_eq!(spawner.arguments[0].to_string(), "album: 7");
/// ```
#[derive(Clone)]
pub struct Spawner {
    spawners: Spawners,
    collector: Option<Collector>,
}

thread_local! {
    /// The chain that `run` used last. Threads that counted a reference for each item of a
    /// parallel loop would fight over the count.
    static SPARE: Cell<Spawners> = Cell::default();
}

impl Spawner {
    /// Copies the positions and scalar arguments of the running calls, and their own spawners.
    #[inline]
    #[track_caller]
    pub fn here() -> Self {
        if Capture::current().is_none() {
            return Self { spawners: Spawners::default(), collector: None };
        }
        Self { spawners: Spawners::extended(Location::caller()), collector: Collector::current() }
    }

    /// Wraps a future, for `tokio::spawn` and its like.
    #[inline]
    pub fn future<F: IntoFuture>(self, work: F) -> Spawned<F::IntoFuture> {
        Spawned { work: Some(work.into_future()), spawner: self, parked: None }
    }

    /// Wraps a closure, for `thread::spawn`, `spawn_blocking` or `rayon::spawn`.
    #[inline]
    pub fn closure<T>(mut self, work: impl FnOnce() -> T) -> impl FnOnce() -> T {
        move || enter(&mut self.spawners, self.collector.as_ref(), &mut None, work, |_| false)
    }

    /// Runs `work` now. One spawner can serve all the items of a parallel iterator.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        if Capture::current().is_none() {
            return work();
        }
        let spare = SPARE.try_with(Cell::take).ok().filter(|spare| spare.is_same(&self.spawners));
        let mut spawners = spare.unwrap_or_else(|| self.spawners.clone());
        let outcome = enter(&mut spawners, self.collector.as_ref(), &mut None, work, |_| false);
        let _ = SPARE.try_with(|spare| spare.set(spawners));
        outcome
    }
}

/// The barrier is inside the collector, which so gets the panic that the barrier settles. A task
/// that `goes_on` later keeps its open errors in `parked`.
#[inline(always)]
fn enter<T>(
    spawners: &mut Spawners,
    collector: Option<&Collector>,
    parked: &mut Option<Box<Parked>>,
    work: impl FnOnce() -> T,
    goes_on: impl FnOnce(&T) -> bool,
) -> T {
    if Capture::current().is_none() {
        return work();
    }
    collector::carry(
        collector,
        #[inline(always)]
        || {
            let barrier = Barrier::raise(spawners, parked);
            let outcome = work();
            if goes_on(&outcome) {
                barrier.park(parked);
            }
            outcome
        },
    )
}

pin_project_lite::pin_project! {
    /// The future of [`Spawner::future`].
    #[must_use = "futures do nothing unless they are awaited or spawned"]
    pub struct Spawned<F> {
        // `None` once it has ended.
        #[pin]
        work: Option<F>,
        spawner: Spawner,
        parked: Option<Box<Parked>>,
    }

    impl<F> PinnedDrop for Spawned<F> {
        // The destructors of a cancelled task are part of that task.
        fn drop(this: Pin<&mut Self>) {
            let mut this = this.project();
            if this.work.is_some() {
                let Spawner { spawners, collector } = this.spawner;
                enter(spawners, collector.as_ref(), this.parked, || this.work.set(None), |_| false);
            }
        }
    }
}

impl<F: Future> Future for Spawned<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let mut this = self.project();
        let Spawner { spawners, collector } = this.spawner;
        let work = || {
            let work = this.work.as_mut().as_pin_mut();
            let poll = work.expect("`Spawned` was polled after it had ended").poll(context);
            if poll.is_ready() {
                this.work.set(None);
            }
            poll
        };
        enter(spawners, collector.as_ref(), this.parked, work, Poll::is_pending)
    }
}

impl fmt::Debug for Spawner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").finish_non_exhaustive()
    }
}

impl<F> fmt::Debug for Spawned<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawned").finish_non_exhaustive()
    }
}

/// Ends the stack of `diagnostic` with the calls that spawned its task.
pub(super) fn attach(diagnostic: &mut Diagnostic, spawners: &Spawners) {
    diagnostic.stack.frames.extend(spawners.frames().map(|placed| placed.frame));
    let step =
        |place: &Location<'_>| Step { message: "spawned from here".into(), location: place.into() };
    diagnostic.related.extend(spawners.place_without_frame().map(step));
    if spawners.is_cut() {
        diagnostic.notes.push(Note::new("the oldest calls in the chain of spawns are left out"));
    }
}
