//! Acts out the story that its argument names.

mod deaths;
mod flights;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Once it is set, an allocation ends the process with status 99.
static MUST_NOT_ALLOCATE: AtomicBool = AtomicBool::new(false);

struct Strict;

unsafe impl GlobalAlloc for Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if MUST_NOT_ALLOCATE.load(Relaxed) {
            unsafe { libc::_exit(99) }
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Strict = Strict;

fn main() {
    let story = std::env::args().nth(1).unwrap();
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    deaths::prepare(&story);
    if std::env::var_os("WITHOUT").is_none() {
        diagnose::install();
    }
    deaths::act(&story);
    flights::act(&story);
}
