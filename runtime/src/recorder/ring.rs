//! The cells of one thread. When the thread ends, the next one goes on where it stopped.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::cell::{self, CHECK, Cell};
use crate::frame::slots::{self, DIRECT, RING};

/// One for each slot.
const FRAMES: usize = DIRECT + RING;

/// Its words are atomic since a signal handler or another process may read them at any moment.
#[repr(C, align(128))]
pub struct Shared([AtomicU64; cell::WORDS]);

#[repr(C)]
struct Head {
    name: Shared,
    frames: [Shared; FRAMES],
}

#[derive(Clone, Copy)]
pub struct Ring {
    head: &'static Head,
    calls: &'static [Shared],
}

impl Ring {
    pub fn bytes(calls: usize) -> usize {
        size_of::<Head>() + calls * size_of::<Shared>()
    }

    /// The memory bypasses the global allocator, and is never freed.
    pub fn in_memory(calls: usize) -> Option<Self> {
        let layout = Layout::from_size_align(Self::bytes(calls), align_of::<Shared>()).ok()?;
        // SAFETY: the layout has a size.
        let start = unsafe { System.alloc_zeroed(layout) };
        // SAFETY: the memory has that size and alignment, and nothing else points to it.
        (!start.is_null()).then(|| unsafe { Self::at(start, calls) })
    }

    /// # Safety
    ///
    /// `start` is aligned to 128, and points to `Self::bytes(calls)` initialised bytes that stay
    /// writable while the process lives and that it uses for nothing else.
    pub unsafe fn at(start: *mut u8, calls: usize) -> Self {
        let head = start.cast::<Head>();
        // SAFETY: both parts lie in that memory, and any bytes are valid atomics.
        unsafe {
            Self { head: &*head, calls: std::slice::from_raw_parts(head.add(1).cast(), calls) }
        }
    }

    pub fn name(self) -> &'static Shared {
        &self.head.name
    }

    /// The cell of the running call at `depth`. Deep calls share cells as they share slots.
    #[inline(always)]
    pub fn frame(self, depth: usize) -> &'static Shared {
        &self.head.frames[slots::index(depth)]
    }

    pub fn frames(self) -> &'static [Shared] {
        &self.head.frames
    }

    /// Writes over the oldest call, which is at `next`, and gives the new `next`.
    #[inline(always)]
    pub fn push(self, next: usize, cell: &Cell) -> usize {
        let at = if next < self.calls.len() { next } else { 0 };
        self.calls.get(at).into_iter().for_each(|oldest| oldest.set(cell));
        at + 1
    }

    pub fn newest_first(self, next: usize) -> impl Iterator<Item = &'static Shared> {
        let (newer, older) = self.calls.split_at(next);
        older.iter().chain(newer).rev()
    }

    #[cfg(all(unix, feature = "output"))]
    pub fn holds(self, address: usize) -> bool {
        address.wrapping_sub(std::ptr::from_ref(self.head).addr()) < Self::bytes(self.calls.len())
    }
}

impl Shared {
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        u64::from_le(self.0[index].load(Relaxed))
    }

    #[inline(always)]
    pub fn get(&self) -> Cell {
        let mut cell = [0; _];
        for (index, word) in cell.iter_mut().enumerate() {
            *word = self.word(index);
        }
        cell
    }

    #[inline(always)]
    pub fn set(&self, cell: &Cell) {
        self.0.iter().zip(cell).for_each(|(shared, word)| shared.store(word.to_le(), Relaxed));
    }

    /// Without its checksum, the old call cannot come back while a new one is half written.
    #[inline(always)]
    pub fn clear(&self) {
        self.0[0].store(0, Relaxed);
        self.0[CHECK].store(0, Relaxed);
    }
}
