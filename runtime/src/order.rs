//! Sorts that share one copy of the standard sort, which is large and is otherwise compiled anew
//! for each type and comparison.

use std::cmp::Ordering;

/// A stable sort.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = sorted(items.len(), &|a, b| compare(&items[a], &items[b]));
    permute(&mut sources, &mut |a, b| items.swap(a, b));
}

/// A stable sort, by a key that borrows nothing from its item.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Sorts, and keeps one of each.
pub fn sort_distinct(numbers: &mut Vec<usize>) {
    sort_by(numbers, usize::cmp);
    numbers.dedup();
}

/// For each position, the index of the item that belongs there. Empty if all are in place.
fn sorted(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|a, b| compare(*a, *b));
    sources
}

/// Brings to each position the item whose index `sources` has there.
pub fn permute(sources: &mut [usize], swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}
