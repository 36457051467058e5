//! The notes of one call, and which running call has which.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Note;
use super::slots::{self, Slot, thread};

/// The most that the notes of one call take, once encoded.
pub const NOTEBOOK_BYTES: usize = 4_096;
const MAX_ENTRIES: usize = 64;
/// The count of notes left out starts an encoding; a parent and a length start each entry.
const HEAD: usize = 8;
const ENTRY_HEAD: usize = 3;
const NO_PARENT: u8 = u8::MAX;

/// Shared with the open sections, which may outlive the call or move to another thread with it.
#[derive(Clone, Debug, Default)]
pub struct Notebook(Arc<Mutex<Pages>>);

/// The newest notes, oldest first, with the sections that are still open.
#[derive(Debug, Default)]
pub struct Pages {
    entries: VecDeque<Entry>,
    bytes: usize,
    /// How many were ever added, which is the id of the last.
    added: u64,
    /// The id of the section that takes new notes, or 0.
    pub current: u64,
}

#[derive(Debug)]
struct Entry {
    id: u64,
    parent: u64,
    is_open: bool,
    text: String,
}

thread_local! {
    /// By slot. A call that succeeds does nothing to its notebook, so one counts only while the
    /// slot says that its call has notes, which the next call to fill the slot undoes.
    static SHELF: RefCell<Vec<Option<Notebook>>> = const { RefCell::new(Vec::new()) };
}

impl Notebook {
    /// That of the newest call on this thread, begun if need be.
    pub fn of_newest_call() -> Option<Self> {
        let depth = thread().depth.get().checked_sub(1)?;
        at(depth, |slot, place| {
            if !slot.has_notes() {
                slot.set_has_notes();
                // Most calls succeed, so the memory of the last is used again.
                match place.as_mut().and_then(|stale| Arc::get_mut(&mut stale.0)) {
                    Some(pages) => pages.get_mut().unwrap_or_else(PoisonError::into_inner).clear(),
                    None => *place = Some(Self::default()),
                }
            }
            place.clone()
        })
    }

    /// Removes that of the call at `depth`, which is running or has just given up its slot.
    pub fn take(depth: usize) -> Option<Self> {
        at(depth, |slot, place| place.take_if(|_| slot.has_notes()))
    }

    /// Gives it to the call at `depth`, which is being polled again.
    pub fn put_back(self, depth: usize) {
        at(depth, |slot, place| {
            slot.set_has_notes();
            place.replace(self)
        });
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the notes into `room`, which has `NOTEBOOK_BYTES`, and gives their length.
    pub fn encode(&self, room: &mut [u8]) -> usize {
        let pages = self.pages();
        let mut length = HEAD;
        room[..HEAD].copy_from_slice(&(pages.added - pages.entries.len() as u64).to_le_bytes());
        for Entry { parent, text, .. } in &pages.entries {
            let parent = pages.index(*parent).map_or(NO_PARENT, |index| index as u8);
            let [low, high] = (text.len() as u16).to_le_bytes();
            for part in [&[parent, low, high], text.as_bytes()] {
                room[length..][..part.len()].copy_from_slice(part);
                length += part.len();
            }
        }
        length
    }

    /// Takes the notes of the call at `depth`, for a report.
    pub fn take_notes(depth: usize) -> Vec<Note> {
        Self::take(depth).map_or_else(Vec::new, |notebook| {
            let mut room = vec![0; NOTEBOOK_BYTES];
            let length = notebook.encode(&mut room);
            decode(&room[..length])
        })
    }
}

fn at<T>(depth: usize, work: impl FnOnce(&Slot, &mut Option<Notebook>) -> Option<T>) -> Option<T> {
    let on_shelf = |shelf: &RefCell<Vec<_>>| {
        // An allocator may be annotated, and make notes while the shelf grows.
        let (mut shelf, index) = (shelf.try_borrow_mut().ok()?, slots::index(depth));
        if shelf.len() <= index {
            shelf.resize(index + 1, None);
        }
        work(thread().slot_at(depth)?, &mut shelf[index])
    };
    SHELF.try_with(on_shelf).ok()?
}

impl Pages {
    /// Adds a note, or a section that takes the notes after it until it is closed. Gives its id.
    pub fn add(&mut self, text: String, is_open: bool) -> u64 {
        while let Some(closed) = self.entry(self.current).filter(|section| !section.is_open) {
            self.current = closed.parent;
        }
        self.added += 1;
        let (id, parent) = (self.added, self.current);
        self.bytes += ENTRY_HEAD + text.len();
        self.entries.push_back(Entry { id, parent, is_open, text });
        while self.entries.len() > MAX_ENTRIES || HEAD + self.bytes > NOTEBOOK_BYTES {
            self.remove_one();
        }
        if is_open && self.index(id).is_some() {
            self.current = id;
        }
        id
    }

    pub fn close(&mut self, id: u64) {
        if let Some(index) = self.index(id) {
            self.entries[index].is_open = false;
        }
    }

    /// The oldest that is closed and has no content goes, or else the newest.
    fn remove_one(&mut self) {
        let is_leaf = |index: usize| {
            let entry = &self.entries[index];
            !entry.is_open && self.entries.range(index..).all(|later| later.parent != entry.id)
        };
        let newest = self.entries.len() - 1;
        let index = (0..newest).find(|&index| is_leaf(index)).unwrap_or(newest);
        self.bytes -= self.entries.remove(index).map_or(0, |gone| ENTRY_HEAD + gone.text.len());
    }

    fn clear(&mut self) {
        self.entries.clear();
        (self.bytes, self.added, self.current) = (0, 0, 0);
    }

    fn entry(&self, id: u64) -> Option<&Entry> {
        self.entries.get(self.index(id)?)
    }

    fn index(&self, id: u64) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }
}

/// Reads what `encode` wrote. No bytes are no notes.
pub fn decode(encoded: &[u8]) -> Vec<Note> {
    let Some((left_out, mut rest)) = encoded.split_first_chunk() else { return Vec::new() };
    let mut entries = Vec::new();
    while let [parent, low, high, after @ ..] = rest {
        let text;
        (text, rest) = after.split_at(usize::from(u16::from_le_bytes([*low, *high])));
        entries.push((usize::from(*parent), Note::new(String::from_utf8_lossy(text))));
    }
    let mut notes = Vec::new();
    while let Some((parent, note)) = entries.pop() {
        entries.get_mut(parent).map_or(&mut notes, |(_, it)| &mut it.children).insert(0, note);
    }
    if let count @ 1.. = u64::from_le_bytes(*left_out) {
        notes.insert(0, Note::new(format!("… {count} left out")));
    }
    notes
}
