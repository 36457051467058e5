//! A cell of a ring, read while its thread writes over it.

use std::rc::Rc;

use loom::sync::atomic::{Ordering::Acquire, fence};
use loom::thread;

use crate::cell::{self, CHECK, Cell};
use crate::shared::Shared;

/// Two words stand for the fourteen between the first and the checksum, or there would be no end.
const USED: [usize; 2] = [1, CHECK - 1];

fn call(number: u64) -> Cell {
    let is_used = |index| index == 0 || USED.contains(&index);
    cell::sealed(std::array::from_fn(|index| if is_used(index) { number } else { 0 }))
}

/// `read` gives the cell if it would trust it.
fn only_whole_calls_are_seen(write: fn(&Shared), read: fn(&Shared) -> Option<Cell>) {
    loom::model(move || {
        let shared = Rc::new(Shared::default());
        shared.set(&call(1));
        let own = shared.clone();
        let reader = thread::spawn(move || read(&shared));
        write(&own);
        let seen = reader.join().unwrap();
        assert!([None, Some(call(1)), Some(call(2))].contains(&seen), "{seen:?}");
    });
}

fn words(shared: &Shared, first: u64) -> Cell {
    let mut words = [0; cell::WORDS];
    words[0] = first;
    USED.into_iter().chain([CHECK]).for_each(|index| words[index] = shared.word(index));
    words
}

#[test]
fn another_process_tells_a_torn_cell_by_its_checksum() {
    let read = |shared: &Shared| {
        Some(words(shared, shared.word(0))).filter(|words| cell::kind_of(words).is_some())
    };
    only_whole_calls_are_seen(|shared| shared.set(&call(2)), read);
    only_whole_calls_are_seen(Shared::clear, read);
}

/// The writer stands still while its handler runs. For a thread, that is to read the first word
/// before and after the others, and to find it unchanged.
#[test]
fn a_signal_handler_needs_no_checksum() {
    only_whole_calls_are_seen(
        |shared| shared.set(&call(2)),
        |shared| {
            let first = shared.word(0);
            fence(Acquire);
            let words = words(shared, first);
            fence(Acquire);
            (first != 0 && shared.word(0) == first).then_some(words)
        },
    );
}
