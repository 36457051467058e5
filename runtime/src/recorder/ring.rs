//! The cells of one thread. When the thread ends, the next one goes on where it stopped.

use std::alloc::{GlobalAlloc, Layout, System};

use super::shared::Shared;
use crate::frame::slots::{self, DIRECT, RING};

/// One for each slot.
const FRAMES: usize = DIRECT + RING;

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

    /// The cell to write over, which is at `next`. That moves on.
    #[inline(always)]
    pub fn oldest(self, next: &std::cell::Cell<usize>) -> &'static Shared {
        let at = if next.get() < self.calls.len() { next.get() } else { 0 };
        next.set(at + 1);
        &self.calls[at]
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

/// The cell of a running call, of which a few words are read where `Entry::unsealed` puts them.
#[derive(Clone, Copy)]
pub struct Running(&'static Shared);

impl Running {
    /// `None` unless the cell holds the call at `depth`.
    #[inline(always)]
    pub fn at(frame: &'static Shared, depth: usize) -> Option<Self> {
        (frame.word(0) != 0 && frame.word(3) as u32 as usize == depth).then_some(Self(frame))
    }

    /// Whether more than its depth is left.
    #[inline(always)]
    pub fn is_known(self) -> bool {
        self.0.word(2) as u32 != 0
    }

    #[inline(always)]
    pub fn flags(self) -> u8 {
        (self.0.word(3) >> 56) as u8
    }

    #[inline(always)]
    pub fn began(self) -> u64 {
        self.0.word(6)
    }

    #[inline(always)]
    pub fn id_and_task(self) -> (u32, u32) {
        (self.0.word(4) as u32, self.0.word(7) as u32)
    }
}
