//! The runtime's lock-free files, compiled against loom's atomics and run in every interleaving.

mod atomic;
mod cells;
mod floods;
mod publishing;
mod stages;

#[allow(dead_code)]
#[path = "../../src/recorder/cell.rs"]
mod cell;
#[path = "../../src/diagnostic/flood.rs"]
mod flood;
#[allow(dead_code)]
#[path = "../../src/recorder/published.rs"]
mod published;
#[path = "../../src/recorder/shared.rs"]
mod shared;
#[path = "../../src/crash/stage.rs"]
mod stage;

/// Plain memory. Loom fails a model in which a write to it races with any other access.
#[derive(Default)]
struct Plain(loom::cell::Cell<u32>);

// SAFETY: loom runs one thread at a time.
unsafe impl Sync for Plain {}
