//! Many short lists of numbers, without an allocation for each.

use std::ops::Range;

/// For each key, a list.
pub struct Lists {
    /// Where each list starts, and where the last one ends. Empty if all lists are.
    starts: Vec<usize>,
    items: Vec<usize>,
}

impl Lists {
    /// Takes each item with its key, which is below `keys`. Items keep their order.
    pub fn new(keys: usize, pairs: Vec<(usize, usize)>) -> Self {
        let mut starts = vec![0; if pairs.is_empty() { 0 } else { keys + 1 }];
        for (key, _) in &pairs {
            starts[*key] += 1;
        }
        for key in 1..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![0; pairs.len()];
        for &(key, item) in pairs.iter().rev() {
            starts[key] -= 1;
            items[starts[key]] = item;
        }
        Self { starts, items }
    }

    pub fn of(&self, key: usize) -> &[usize] {
        &self.items[self.positions(key)]
    }

    /// The items below `end` of a sorted list.
    pub fn below(&self, key: usize, end: usize) -> &[usize] {
        let list = self.of(key);
        &list[..list.partition_point(|item| *item < end)]
    }

    /// All lists, one after the other.
    pub fn into_items(self) -> Vec<usize> {
        self.items
    }

    fn positions(&self, key: usize) -> Range<usize> {
        if self.starts.is_empty() { 0..0 } else { self.starts[key]..self.starts[key + 1] }
    }
}

/// Sorted lists, each of whose items can be claimed once.
pub struct Claims {
    pub lists: Lists,
    /// For each position, itself if it is unclaimed, or else a later one to try.
    next: Vec<usize>,
}

impl Claims {
    pub fn new(lists: Lists) -> Self {
        Self { next: Vec::from_iter(0..lists.items.len() + 1), lists }
    }

    /// The least item in `range` that is still unclaimed.
    pub fn claim(&mut self, key: usize, range: Range<usize>) -> Option<usize> {
        let positions = self.lists.positions(key);
        let mut at = positions.start + self.lists.below(key, range.start).len();
        while self.next[at] != at {
            // Halves the way for the next search.
            self.next[at] = self.next[self.next[at]];
            at = self.next[at];
        }
        if at >= positions.end || self.lists.items[at] >= range.end {
            return None;
        }
        self.next[at] = at + 1;
        Some(self.lists.items[at])
    }
}
