//! One thread's latest failures, in two rings of a fixed size.

use crate::frame::notebook::{NOTEBOOK_BYTES, Notebook};
use crate::frame::slots::{Slot, Thread};
use crate::site::Function;
use crate::value::budget::{self, Verdict};
use crate::value::encode::{Encoder, Memo};
use crate::value::error::{ERROR_BYTES, ErrorView};
use crate::value::layout::{ARGUMENT_BYTES, Arguments};
use crate::value::system_box::Zeroable;
use crate::value::{Capture, Missing};

const HOPS: usize = 512;
const BYTES: usize = 128 << 10;
const HOP_BYTES: usize = ARGUMENT_BYTES + ERROR_BYTES + NOTEBOOK_BYTES;
/// Past this many hops of one path, recursive calls are counted and not kept.
const UNFOLDED: u16 = 64;

/// A call that is ending badly.
#[derive(Clone, Copy)]
pub struct Exit<'a> {
    pub function: &'static Function,
    pub arguments: Arguments<'a>,
    pub at: u16,
    /// The thread's clock as it began.
    pub since: u64,
    /// How many calls hold a slot below it.
    pub depth: usize,
    pub has_slot: bool,
}

/// A call that returned an `Err`. Its position in the log is the thread's clock at that time.
///
/// The fields are ordered so that those which start as zero are written together.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Hop {
    /// `None` for the mark that a panic leaves.
    pub function: Option<&'static Function>,
    pub error_type: Option<fn() -> &'static str>,
    /// The type of the error before `?` converted it.
    pub converted_from: Option<fn() -> &'static str>,
    /// The hops from this position up to its own happened during the call.
    pub since: u64,
    start: u64,
    /// How many recursive calls between the hop before and this one were left out.
    pub folded: u32,
    error_bytes: u16,
    note_bytes: u16,
    pub depth: u32,
    argument_bytes: u16,
    pub at: u16,
    /// Where the newest call with a slot was.
    pub caller_at: u16,
    /// How many hops in a row lead up to it, each during the call of the next.
    height: u16,
    pub has_slot: bool,
    /// The hop before is known to be its cause.
    pub is_linked: bool,
    /// It failed before an `.await`, so no `?` can be returning it directly.
    pub is_stale: bool,
    pub is_reported: bool,
}

pub struct Log {
    /// The position of the next hop.
    pub end: u64,
    /// How many bytes were ever claimed.
    head: u64,
    pub conversion: Option<fn() -> &'static str>,
    /// The milliseconds at the start of the newest path of a flood.
    now: u32,
    floods: [Flood; budget::PLACES],
    hops: [Hop; HOPS],
    memo: Memo,
    bytes: [u8; BYTES],
}

/// A place whose formatting is shed during one millisecond.
#[derive(Clone, Copy)]
struct Flood {
    place: usize,
    during: u32,
    is_builtin: bool,
}

// SAFETY: it holds only integers, booleans and options of references and function pointers.
unsafe impl Zeroable for Log {}

impl Exit<'_> {
    /// The `since` of a call that makes no call.
    pub const NO_CALLEES: u64 = u64::MAX >> 1;

    /// What has a budget for formatting.
    #[inline(always)]
    fn place(&self) -> usize {
        std::ptr::from_ref(self.function).addr() ^ usize::from(self.at).rotate_right(16)
    }

    /// The depth of the calls that it makes.
    pub fn inner_depth(&self) -> u32 {
        self.depth as u32 + u32::from(self.has_slot)
    }
}

impl Hop {
    pub fn inner_depth(&self) -> u32 {
        self.depth.saturating_add(self.has_slot.into())
    }

    pub fn type_name(&self) -> &'static str {
        self.error_type.map_or("", |name| name())
    }

    pub fn is_shed(&self) -> bool {
        self.error_bytes == 0
    }
}

impl Log {
    /// Logs an error, and gives its position.
    #[inline]
    pub fn record(
        &mut self,
        thread: &Thread,
        exit: &Exit<'_>,
        error: &ErrorView<'_>,
        mode: Capture,
    ) -> u64 {
        let inner = self.last_during(exit);
        let height = inner.map_or(0, |inner| inner.height.saturating_add(1));
        // A rare failure keeps its values all the way up, through whatever else is flooding.
        let follows_kept = inner.is_some_and(|inner| !inner.is_shed());
        let same_type = inner.filter(|inner| {
            inner.error_type.is_some_and(|its| std::ptr::fn_addr_eq(its, error.type_name))
        });
        let earlier_error = same_type.map_or(0..0, |inner| {
            let start = inner.start as usize % BYTES + usize::from(inner.argument_bytes);
            start..start + usize::from(inner.error_bytes)
        });
        let is_shed = mode != Capture::All
            && match budget::ask(exit.place()) {
                Verdict::Allowed => false,
                Verdict::Spent => !follows_kept,
                Verdict::InDebt => true,
            };
        // A hop that is folded takes the position of the one before.
        (self.memo.since, self.memo.now) = (exit.since, self.end - u64::from(height > UNFOLDED));
        let formatting = match mode {
            Capture::Builtin => Err(Missing::BuiltinOnly),
            _ if is_shed => Err(Missing::Shed),
            _ => Ok(Some(&mut self.memo)),
        };

        let start = claim(self.head);
        let (earlier, room) = self.bytes.split_at_mut(start as usize % BYTES);
        let room = &mut room[..HOP_BYTES];
        let argument_bytes = room.first_chunk_mut().map_or(0, |room| {
            budget::charging(exit.place(), || exit.arguments.write(room, formatting))
        });
        let mut out = Encoder::new(&mut room[argument_bytes..][..ERROR_BYTES]);
        if !is_shed {
            error.encode(&mut out, earlier.get(earlier_error).unwrap_or_default());
        }
        let error_bytes = out.length();
        let mut note_bytes = 0;
        if exit.has_slot && thread.slot_at(exit.depth).is_some_and(Slot::has_notes) {
            let room = &mut room[argument_bytes + error_bytes..];
            note_bytes = Notebook::take(exit.depth).map_or(0, |notes| notes.encode(room));
        }
        let caller_at = thread.top().map_or(0, |caller| caller.at.get());
        let lengths = [argument_bytes, error_bytes, note_bytes];
        self.push(exit, error.type_name, (height, caller_at), lengths);
        if height > UNFOLDED {
            self.fold();
        }
        self.end - 1
    }

    /// If the hop at `position` was shed, lets its like take the short way until the clock ticks.
    pub fn note_flood(&mut self, thread: &Thread, exit: &Exit<'_>, position: u64, mode: Capture) {
        thread.is_flooding.set(self.hops[position as usize % HOPS].is_shed());
        if thread.is_flooding.get() {
            self.now = budget::milliseconds();
            *self.flood(exit) = Flood {
                place: exit.place(),
                during: self.now,
                is_builtin: mode == Capture::Builtin,
            };
        }
    }

    #[inline(always)]
    fn flood(&mut self, exit: &Exit<'_>) -> &mut Flood {
        &mut self.floods[budget::index(exit.place())]
    }

    /// Gives up the call's slot and does what `record` would, or does nothing and gives `false`.
    #[inline(always)]
    pub fn record_flood(
        &mut self,
        thread: &Thread,
        exit: Exit<'_>,
        error_type: fn() -> &'static str,
    ) -> bool {
        let flood = *self.flood(&exit);
        if flood.place != exit.place() {
            return false;
        }
        let height = match self.last_during(&exit) {
            Some(inner) if inner.is_shed() && inner.height < UNFOLDED => inner.height + 1,
            Some(_) => return false,
            // One look at the clock serves the whole path.
            None => {
                self.now = budget::milliseconds();
                0
            }
        };
        if flood.during != self.now {
            return false;
        }
        // The arguments come last, so that little is kept across that call.
        let caller_at = thread.below(exit.depth).at.get();
        let (start, position) = (claim(self.head), self.end as usize % HOPS);
        self.push(&exit, error_type, (height, caller_at), [0; 3]);
        thread.depth.set(exit.depth);
        thread.clock.set(self.end);
        if let Some(room) = self.bytes[start as usize % BYTES..].first_chunk_mut() {
            let why = if flood.is_builtin { Missing::BuiltinOnly } else { Missing::Shed };
            let length = exit.arguments.write(room, Err(why));
            self.hops[position].argument_bytes = length as u16;
            self.head += length as u64;
        }
        true
    }

    /// The newest hop, if it happened during the call.
    #[inline(always)]
    fn last_during(&self, exit: &Exit<'_>) -> Option<&Hop> {
        (exit.since < self.end).then(|| &self.hops[(self.end - 1) as usize % HOPS])
    }

    /// Appends the hop of `exit`, whose payload has these parts.
    #[inline(always)]
    fn push(
        &mut self,
        exit: &Exit<'_>,
        error_type: fn() -> &'static str,
        (height, caller_at): (u16, u32),
        [argument_bytes, error_bytes, note_bytes]: [usize; 3],
    ) {
        let start = claim(self.head);
        self.head = start + (argument_bytes + error_bytes + note_bytes) as u64;
        self.hops[self.end as usize % HOPS] = Hop {
            function: Some(exit.function),
            error_type: Some(error_type),
            converted_from: self.conversion.take(),
            since: exit.since.min(self.end),
            start,
            depth: exit.depth as u32,
            folded: 0,
            argument_bytes: argument_bytes as u16,
            error_bytes: error_bytes as u16,
            note_bytes: note_bytes as u16,
            at: exit.at,
            caller_at: caller_at as u16,
            height,
            has_slot: exit.has_slot,
            is_linked: false,
            is_stale: false,
            is_reported: false,
        };
        self.end += 1;
    }

    /// Appends a hop that was logged before, with its `payload`.
    pub fn append(&mut self, hop: Hop, payload: &[u8]) {
        let start = claim(self.head);
        self.bytes[start as usize % BYTES..][..payload.len()].copy_from_slice(payload);
        self.head = start + payload.len() as u64;
        self.hops[self.end as usize % HOPS] = Hop { start, ..hop };
        self.end += 1;
    }

    /// Moves the clock on, so that the calls from before can be told from later ones.
    pub fn mark(&mut self) {
        let blank = Hop {
            function: None,
            since: self.end,
            argument_bytes: 0,
            error_bytes: 0,
            note_bytes: 0,
            height: 0,
            ..self.hops[0]
        };
        self.append(blank, &[]);
    }

    /// `None` once newer failures have taken its room.
    pub fn hop(&self, position: u64) -> Option<&Hop> {
        let hop = &self.hops[position as usize % HOPS];
        let is_kept = position < self.end
            && self.end - position < HOPS as u64
            && self.head - hop.start <= (BYTES - 2 * HOP_BYTES) as u64;
        is_kept.then_some(hop)
    }

    pub fn set_reported(&mut self, position: u64) {
        self.hops[position as usize % HOPS].is_reported = true;
    }

    pub fn payload(&self, hop: &Hop) -> &[u8] {
        &self.bytes[hop.start as usize % BYTES..]
            [..usize::from(hop.argument_bytes + hop.error_bytes + hop.note_bytes)]
    }

    pub fn arguments(&self, hop: &Hop) -> &[u8] {
        &self.payload(hop)[..usize::from(hop.argument_bytes)]
    }

    pub fn error(&self, hop: &Hop) -> &[u8] {
        &self.payload(hop)[usize::from(hop.argument_bytes)..][..usize::from(hop.error_bytes)]
    }

    pub fn notes(&self, hop: &Hop) -> &[u8] {
        &self.payload(hop)[usize::from(hop.argument_bytes + hop.error_bytes)..]
    }

    /// Lets the newest hop replace its cause, if that is one more turn of a recursion.
    #[cold]
    fn fold(&mut self) {
        let (newest, middle) = (self.end - 1, self.end - 2);
        let [Some(&hop), Some(&replaced)] = [newest, middle].map(|position| self.hop(position))
        else {
            return;
        };
        let is_same = |earlier: &Hop| {
            earlier.function.map(std::ptr::from_ref) == replaced.function.map(std::ptr::from_ref)
        };
        let recurs = (1..=8).filter_map(|back| self.hop(middle - back)).any(is_same);
        if !recurs || self.cause(newest) != Some(middle) || self.cause(middle) != Some(middle - 1) {
            return;
        }
        let (from, length) = (hop.start as usize % BYTES, self.payload(&hop).len());
        self.bytes.copy_within(from..from + length, replaced.start as usize % BYTES);
        self.head = replaced.start + length as u64;
        self.hops[middle as usize % HOPS] = Hop {
            start: replaced.start,
            since: hop.since.min(middle - 1),
            folded: replaced.folded.saturating_add(1),
            is_linked: true,
            is_reported: replaced.is_reported,
            ..hop
        };
        self.end = newest;
    }
}

/// The start of unbroken room for one hop, at `head` or after it.
#[inline(always)]
fn claim(head: u64) -> u64 {
    let fits = head as usize % BYTES + HOP_BYTES <= BYTES;
    if fits { head } else { (head | (BYTES as u64 - 1)) + 1 }
}
