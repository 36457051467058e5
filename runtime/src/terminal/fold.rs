//! Shortens a stack: recursion is folded, and the middle of a very deep stack is left out.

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
    fn new(frame: &'a Frame) -> Self {
        Self { frame, left_out: u64::from(frame.folded), recursive: true }
    }

    /// Says what was left out just before this frame.
    pub fn gap(&self) -> Option<String> {
        let kind = if self.recursive { "recursive " } else { "" };
        let plural = if self.left_out == 1 { "" } else { "s" };
        (self.left_out > 0).then(|| format!("… {} {kind}call{plural} left out", self.left_out))
    }
}

/// At most `NEWEST + OLDEST` of `frames`, in their order.
pub(crate) fn fold(frames: &[Frame]) -> Vec<Kept<'_>> {
    let keep = Kept::new;
    let mut kept = Vec::with_capacity(frames.len().min(NEWEST + OLDEST));
    let mut rest = frames;
    while let Some(frame) = rest.first() {
        let Some((period, length)) = recursion(rest) else {
            kept.push(keep(frame));
            rest = &rest[1..];
            continue;
        };
        let (inner, outer) = (period * INNER_ROUNDS, length - period);
        kept.extend(rest[..inner].iter().map(keep));
        let left_out = rest[inner..outer].iter().map(|frame| 1 + u64::from(frame.folded));
        let resumed = keep(&rest[outer]);
        kept.push(Kept { left_out: resumed.left_out + left_out.sum::<u64>(), ..resumed });
        rest = &rest[outer + 1..];
    }
    if kept.len() > NEWEST + OLDEST {
        let middle = kept.drain(NEWEST..kept.len() - OLDEST);
        let left_out: u64 = middle.map(|kept| 1 + kept.left_out).sum();
        kept[NEWEST].left_out += left_out;
        kept[NEWEST].recursive = false;
    }
    kept
}

/// The period and length of a recursion at the start of `frames` that is worth folding.
fn recursion(frames: &[Frame]) -> Option<(usize, usize)> {
    (1..=MAX_PERIOD.min(frames.len() / (INNER_ROUNDS + 2))).find_map(|period| {
        let repeats = |(newer, older): &(&Frame, &Frame)| {
            (&newer.function, &newer.path, newer.link) == (&older.function, &older.path, older.link)
                && older.error.is_none()
        };
        let length = period + frames.iter().zip(&frames[period..]).take_while(repeats).count();
        (length >= period * (INNER_ROUNDS + 1) + period.max(2)).then_some((period, length))
    })
}
