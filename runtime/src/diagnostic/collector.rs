//! Gathers the findings of one scope in memory.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::mem;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::submit::deliver;
use super::{Diagnostic, Findings, Level, Verbosity};
use crate::value::redact::Redaction;

/// Runs `work` and returns its findings, which are neither printed nor recorded.
///
/// A panic that leaves `work` goes on, and the findings so far go where they would have gone.
pub fn collect<T>(work: impl FnOnce() -> T) -> Findings {
    let lent = Lent::new();
    lent.0.run(|| drop(work()));
    lent.0.take()
}

/// Awaits `work` and returns its findings, on whichever threads it is polled.
pub async fn collect_async(work: impl IntoFuture) -> Findings {
    let lent = Lent::new();
    lent.0.run_async(async { drop(work.await) }).await;
    lent.0.take()
}

/// Takes the findings of the code that it runs. Clones share their findings and settings.
#[derive(Clone, Debug, Default)]
pub struct Collector(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    findings: Findings,
    verbosity: Option<Verbosity>,
    warnings_as_errors: bool,
    redaction: Option<Arc<Redaction>>,
    limit: Option<usize>,
    /// Once nobody can take its findings, where those of the tasks that outlive it go.
    successor: Option<Option<Collector>>,
}

const DEFAULT_LIMIT: usize = 100_000;

thread_local! {
    static INNERMOST: RefCell<Option<Collector>> = const { RefCell::new(None) };
    /// A spawner has brought the innermost collector to this thread.
    static IS_CARRIED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a collector takes this thread's findings.
pub(crate) fn collecting() -> bool {
    Collector::current().is_some()
}

/// Runs a spawned task in its collector. A task without one does not get another task's.
#[inline(always)]
pub(super) fn carry<T>(collector: Option<&Collector>, work: impl FnOnce() -> T) -> T {
    if collector.is_none() && !crate::local::with(&IS_CARRIED, Cell::get) {
        return work();
    }
    let _scope = Scope::enter(collector, true);
    work()
}

impl Collector {
    /// A collector with no findings yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The collector that takes this thread's findings, to pass to another thread or task.
    pub fn current() -> Option<Self> {
        let mut collector = INNERMOST.try_with(|innermost| innermost.borrow().clone()).ok()??;
        loop {
            let Some(successor) = collector.state().successor.clone() else { break };
            collector = successor?;
        }
        Some(collector)
    }

    /// Names the tool in its SARIF.
    #[must_use]
    pub fn tool(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        let tool = Some((name.into(), version.into()));
        self.state().findings.tool = tool;
        self
    }

    /// Sets how much it keeps, in place of the verbosity of the process.
    #[must_use]
    pub fn verbosity(self, verbosity: Verbosity) -> Self {
        self.state().verbosity = Some(verbosity);
        self
    }

    /// Raises each warning to an error.
    #[must_use]
    pub fn warnings_as_errors(self, raise: bool) -> Self {
        self.state().warnings_as_errors = raise;
        self
    }

    /// Sets what it hides, in place of the redaction of the process.
    #[must_use]
    pub fn redaction(self, redaction: Redaction) -> Self {
        self.state().redaction = Some(Arc::new(redaction));
        self
    }

    /// Keeps this many findings, 100,000 by default, and only counts the rest.
    #[must_use]
    pub fn limit(self, findings: usize) -> Self {
        self.state().limit = Some(findings);
        self
    }

    /// Runs `work`, and takes the findings of this thread meanwhile.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _scope = Scope::enter(Some(self), false);
        work()
    }

    /// Takes the findings of `work` while it is polled, and none of other tasks.
    pub fn run_async<F: IntoFuture>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        let (collector, work) = (self.clone(), work.into_future());
        async move {
            let mut work = pin!(work);
            poll_fn(|context| collector.run(|| work.as_mut().poll(context))).await
        }
    }

    /// Removes the findings so far, and returns them in the order in which they happened.
    pub fn take(&self) -> Findings {
        let mut state = self.state();
        let empty = Findings::of_tool(state.findings.tool.clone());
        mem::replace(&mut state.findings, empty)
    }

    pub(super) fn keep(&self, mut finding: Diagnostic) {
        let mut state = self.state();
        if let Some(successor) = state.successor.clone() {
            drop(state);
            return deliver(finding, successor);
        }
        if !state.verbosity.unwrap_or_else(Verbosity::of_process).shows(finding.level) {
            return;
        }
        if state.warnings_as_errors && finding.level == Level::Warning {
            finding.level = Level::Error;
        }
        let limit = state.limit.unwrap_or(DEFAULT_LIMIT);
        state.findings.push(finding, limit);
    }

    pub(super) fn own_redaction(&self) -> Option<Arc<Redaction>> {
        self.state().redaction.clone()
    }

    pub(super) fn own_verbosity(&self) -> Option<Verbosity> {
        self.state().verbosity
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds the collector around the innermost one, and puts it back.
struct Scope {
    outer: Option<Collector>,
    was_carried: bool,
}

impl Scope {
    fn enter(collector: Option<&Collector>, is_carried: bool) -> Self {
        super::failures::enable();
        crate::failure::settle();
        Self {
            outer: swap_innermost(collector.cloned()),
            was_carried: IS_CARRIED.replace(is_carried),
        }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        // A panic that was caught in here belongs to this collector.
        crate::failure::settle();
        swap_innermost(self.outer.take());
        IS_CARRIED.set(self.was_carried);
    }
}

fn swap_innermost(collector: Option<Collector>) -> Option<Collector> {
    INNERMOST.try_with(|innermost| innermost.replace(collector)).ok()?
}

/// A collector that its user cannot reach, and the one around it. The findings that are not
/// returned, after a panic or from tasks that outlive the work, go where they would have gone.
struct Lent(Collector, Option<Collector>);

impl Lent {
    fn new() -> Self {
        Self(Collector::new(), Collector::current())
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.0.state().successor = Some(self.1.clone());
        self.0.take().into_iter().for_each(|finding| deliver(finding, self.1.clone()));
    }
}
