//! The recorder of the process: its settings, and the rings that it hands to threads.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use super::clock::CLOCK;
#[cfg(feature = "output")]
use super::file::{Destination, FlightFile, State};
use super::published::Published;
use super::ring::Ring;
use crate::site;

/// A thread that begins while so many others record is not recorded.
const MAX_RINGS: usize = 1_024;

/// Where the flight recorder keeps calls. `DIAGNOSE_RECORD` sets it too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    /// Nowhere, so that a call reads no clock.
    #[default]
    Off,
    /// In the process's memory, for its findings and for [`History`](crate::History).
    Memory,
    /// In a mapped file in `DIAGNOSE_DIR`, which others can read while it runs and after it is killed.
    File,
}

pub struct Settings {
    /// How many ended calls each ring holds.
    pub calls: usize,
    pub keeps_text: bool,
    #[cfg(feature = "output")]
    pub destination: Option<&'static Destination>,
    /// Tells the user of a problem.
    pub say: fn(&str),
}

/// A ring, and the index at which it goes on.
pub type Seat = (Ring, usize);

/// A forked child makes its own, since the parent's lock may be held and its pages are shared.
pub struct Store {
    pub settings: &'static Settings,
    #[cfg(feature = "output")]
    file: OnceLock<Option<FlightFile>>,
    pool: Mutex<Pool>,
    threads: AtomicU32,
}

struct Pool {
    /// It has room for all from the start, so that nothing is allocated under the lock.
    free: Vec<Seat>,
    made: usize,
}

static SETTINGS: OnceLock<Settings> = OnceLock::new();
static STORE: Published<Store> = Published::new();

/// Only the first call counts.
pub fn start(settings: Settings) {
    LazyLock::force(&CLOCK);
    SETTINGS.get_or_init(|| settings);
    Store::open();
}

/// Makes each function's next call look at its names again, and describe it again.
pub fn forget_functions() {
    if SETTINGS.get().is_some() {
        site::unordered().for_each(|function| function.mark.store(0, Ordering::Relaxed));
    }
}

/// Tells readers of the mapped file, if there is one. A signal handler may call it.
#[cfg(feature = "output")]
pub fn set_state(state: State) {
    Store::current().and_then(Store::file).into_iter().for_each(|file| file.set_state(state));
}

/// Runs in a forked child, and only does what a signal handler may.
#[cfg(unix)]
pub fn begin_child() {
    if SETTINGS.get().is_none() {
        return;
    }
    #[cfg(feature = "output")]
    Store::current().and_then(Store::file).into_iter().for_each(FlightFile::leave_to_parent);
    STORE.forget();
    super::thread::begin_child();
}

impl Store {
    pub fn current() -> Option<&'static Self> {
        STORE.get()
    }

    /// `None` while the recorder is off.
    pub fn open() -> Option<&'static Self> {
        let settings = SETTINGS.get()?;
        let store = STORE.get_or_make(|| Self {
            settings,
            #[cfg(feature = "output")]
            file: OnceLock::new(),
            pool: Mutex::new(Pool { free: Vec::with_capacity(MAX_RINGS), made: 0 }),
            threads: AtomicU32::new(0),
        });
        #[cfg(feature = "output")]
        store.file.get_or_init(|| {
            // What was described in a parent's file is not in this one.
            forget_functions();
            FlightFile::create(settings.destination?, settings.say)
        });
        Some(store)
    }

    #[cfg(feature = "output")]
    pub fn file(&self) -> Option<&FlightFile> {
        self.file.get()?.as_ref()
    }

    /// Whether others may read the rings.
    pub fn is_public(&self) -> bool {
        cfg_select! {
            feature = "output" => self.file().is_some(),
            _ => false,
        }
    }

    /// A ring for a new thread, and the thread's number.
    pub fn take(&self) -> Option<(Seat, u32)> {
        let mut pool = self.pool();
        let free = pool.free.pop();
        pool.made += usize::from(free.is_none());
        let made = pool.made;
        drop(pool);
        if free.is_none() && made == MAX_RINGS + 1 {
            (self.settings.say)("the flight recorder follows at most 1024 threads at a time");
        }
        let seat = free.or_else(|| Some(((made <= MAX_RINGS).then(|| self.new_ring())??, 0)))?;
        Some((seat, self.threads.fetch_add(1, Ordering::Relaxed).wrapping_add(1)))
    }

    pub fn give_back(&self, seat: Seat) {
        self.pool().free.push(seat);
    }

    fn new_ring(&self) -> Option<Ring> {
        let calls = self.settings.calls;
        #[cfg(feature = "output")]
        if let Some(ring) = self.file().and_then(|file| file.add_ring(calls)) {
            return Some(ring);
        }
        Ring::in_memory(calls)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
