//! Shortens a stack: recursion is folded, and the middle of a very deep stack is left out.

use std::fmt;
use std::ops::Range;

use crate::frame::Frame;

/// The most functions in one round of mutual recursion.
const MAX_PERIOD: usize = 8;
/// Of a recursion, this many rounds stay at the inner end, and one at the outer.
const INNER_ROUNDS: usize = 3;
/// Of a stack that is still too deep, this many of the newest and oldest frames stay.
const NEWEST: usize = 48;
const OLDEST: usize = 16;

/// A frame that stays.
pub(crate) struct Kept<'a> {
    pub frame: &'a Frame,
    /// How many calls were left out between the frame before and this one.
    left_out: u64,
    recursive: bool,
}

impl<'a> Kept<'a> {
    /// Says what was left out just before this frame.
    pub fn gap(&self) -> Option<String> {
        gap(self.left_out, self.recursive).map(|gap| gap.to_string())
    }
}

pub(crate) fn gap(left_out: u64, is_recursive: bool) -> Option<impl fmt::Display> {
    let kind = if is_recursive { "recursive " } else { "" };
    let plural = if left_out == 1 { "" } else { "s" };
    (left_out > 0)
        .then(|| fmt::from_fn(move |f| write!(f, "… {left_out} {kind}call{plural} left out")))
}

/// At most `NEWEST + OLDEST` of `frames`, in their order.
pub(crate) fn fold(frames: &[Frame]) -> Vec<Kept<'_>> {
    let repeats = |newer: usize, older: usize| {
        let (newer, older) = (&frames[newer], &frames[older]);
        (&newer.function, &newer.path, newer.link) == (&older.function, &older.path, older.link)
            && older.error.is_none()
    };
    let staying = without_recursion(frames.len(), repeats, |index| frames[index].folded.into());
    let mut kept = Vec::with_capacity(frames.len().min(NEWEST + OLDEST));
    for (index, left_out) in staying {
        kept.push(Kept { frame: &frames[index], left_out, recursive: true });
    }
    if kept.len() > NEWEST + OLDEST {
        let middle = kept.drain(NEWEST..kept.len() - OLDEST);
        let left_out: u64 = middle.map(|kept| 1 + kept.left_out).sum();
        kept[NEWEST].left_out += left_out;
        kept[NEWEST].recursive = false;
    }
    kept
}

/// The indices that stay of `count` frames, each with how many calls are left out before it, of
/// which `folded` tells those that already were. It does not allocate.
pub(crate) fn without_recursion(
    count: usize,
    repeats: impl Fn(usize, usize) -> bool,
    folded: impl Fn(usize) -> u64,
) -> impl Iterator<Item = (usize, u64)> {
    let (mut next, mut skipped) = (0, None::<Range<usize>>);
    std::iter::from_fn(move || {
        if skipped.is_none() {
            skipped = recursion(next..count, &repeats);
        }
        let skipped = skipped.take_if(|skipped| skipped.start == next).unwrap_or(next..next);
        let index = Some(skipped.end).filter(|index| *index < count)?;
        next = index + 1;
        Some((index, folded(index) + skipped.map(|index| 1 + folded(index)).sum::<u64>()))
    })
}

/// The middle of a recursion that begins where `frames` do, if it is worth folding.
fn recursion(frames: Range<usize>, repeats: impl Fn(usize, usize) -> bool) -> Option<Range<usize>> {
    (1..=MAX_PERIOD.min(frames.len() / (INNER_ROUNDS + 2))).find_map(|period| {
        let newer = frames.start..frames.end - period;
        let length = period + newer.take_while(|newer| repeats(*newer, newer + period)).count();
        let middle = frames.start + period * INNER_ROUNDS..frames.start + length - period;
        (length >= period * (INNER_ROUNDS + 1) + period.max(2)).then_some(middle)
    })
}
