//! Runs the user's formatting code, so that it cannot harm the program.

use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::headroom::StackEnd;

use super::budget;
use super::encode::copy_short;

thread_local! {
    static BUSY: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is doing our work. What fails meanwhile is no failure of the program.
#[inline]
pub fn is_busy() -> bool {
    BUSY.get()
}

/// Runs `work` as our own. `None` if it panics, which the panic hook then keeps quiet.
#[inline]
pub fn shielded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let was_busy = BUSY.replace(true);
    let outcome = contained(work);
    BUSY.set(was_busy);
    outcome
}

/// `None` if `work` panics.
#[inline]
pub fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    // The payload's destructor is user code too.
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget)
    });
    outcome.ok()
}

pub struct Formatted {
    pub length: usize,
    pub is_cut: bool,
}

/// Formats into `room`, and stops the formatter when that is full, when the stack nearly is, or
/// after its first piece.
pub fn format(
    room: &mut [u8],
    first_piece_only: bool,
    text: fmt::Arguments<'_>,
) -> Option<Formatted> {
    let stack_end = StackEnd::of_this_thread();
    if stack_end.is_near() {
        return Some(Formatted { length: 0, is_cut: true });
    }
    let free = if first_piece_only { 0 } else { room.len() };
    let mut writer = Capped { room, stack_end, first_piece_only, length: 0, free, cut_at: None };
    let outcome = shielded(|| fmt::write(&mut writer, text));
    if let Some(cut_at) = writer.cut_at.filter(|_| !first_piece_only) {
        budget::overran(budget::milliseconds().wrapping_sub(cut_at));
    }
    let is_cut = writer.cut_at.is_some();
    (is_cut || outcome == Some(Ok(()))).then_some(Formatted { length: writer.length, is_cut })
}

/// The text that fits in `room`, with `…` if there was more. `None` if the formatter fails.
pub fn text(room: &mut [u8], text: fmt::Arguments<'_>) -> Option<String> {
    let Formatted { length, is_cut } = format(room, false, text)?;
    Some(String::from_utf8_lossy(&room[..length]).into_owned() + if is_cut { "…" } else { "" })
}

struct Capped<'a> {
    room: &'a mut [u8],
    stack_end: StackEnd,
    first_piece_only: bool,
    length: usize,
    /// A shorter piece is simply appended.
    free: usize,
    /// The milliseconds when it stopped taking text.
    cut_at: Option<u32>,
}

impl fmt::Write for Capped<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if piece.len() >= self.free || self.stack_end.is_near() {
            return self.write_last(piece);
        }
        let start = self.length;
        (self.length, self.free) = (start + piece.len(), self.free - piece.len());
        copy_short(&mut self.room[start..], piece.as_bytes());
        Ok(())
    }
}

impl Capped<'_> {
    #[inline(never)]
    fn write_last(&mut self, piece: &str) -> fmt::Result {
        self.free = 0;
        if self.cut_at.is_some() {
            return Err(fmt::Error);
        }
        let room = &mut self.room[self.length..];
        let kept = piece.floor_char_boundary(room.len());
        copy_short(room, &piece.as_bytes()[..kept]);
        self.length += kept;
        let is_cut =
            kept < piece.len() || (self.first_piece_only && kept > 0) || self.stack_end.is_near();
        // Every error is asked for its first piece, and no clock is worth reading for that.
        self.cut_at =
            is_cut.then(|| if self.first_piece_only { 0 } else { budget::milliseconds() });
        if is_cut { Err(fmt::Error) } else { Ok(()) }
    }
}
