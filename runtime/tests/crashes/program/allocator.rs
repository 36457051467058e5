//! The recorder must not come back into an allocator that it is recording.

use std::alloc::{GlobalAlloc, Layout, System};

struct Annotated;

#[diagnose::diagnose]
unsafe impl GlobalAlloc for Annotated {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Annotated = Annotated;

#[diagnose::diagnose]
fn main() {
    diagnose::Installer::new().redaction(diagnose::Redaction::default().secret("iban")).install();
    let text = std::thread::spawn(|| 12.to_string()).join().unwrap();
    println!("{text} {}", diagnose::History::capture().calls.len() > 1);
}
