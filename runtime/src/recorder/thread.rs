//! What a thread does as its calls begin and end. Only the slow ways in and out lead here.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::OnceLock;

use super::cell::{self, Piece, kind};
use super::clock;
use super::entry::{self, Entry, Outcome, flag};
use super::marks::{conceal, secrets_of};
use super::ring::{Ring, Running};
use super::secrets::Secrets;
use super::shared::Shared;
use super::store::Store;
use crate::frame::slots::{DIRECT, Slot, Thread, Token, thread};
use crate::frame::spawners::FLOOR;
use crate::local;
use crate::site::Function;
use crate::value::layout::Arguments;
use crate::value::{Capture, user};

/// Runs before the first call of each thread.
pub static ON_FIRST_CALL: OnceLock<fn()> = OnceLock::new();

struct Local {
    ring: Cell<Option<Ring>>,
    next: Cell<usize>,
    number: Cell<u32>,
    last_id: Cell<u32>,
    is_public: Cell<bool>,
    keeps_text: Cell<bool>,
    stage: Cell<Stage>,
    /// For each of the lowest depths, the identity of its call if that will leave the slow way.
    slow: [Cell<Option<Identity>>; 64],
    /// Copied early, since a signal handler may not ask std.
    name: Cell<Piece>,
}

/// Tells an async call from others that began at the same tick.
#[derive(Clone, Copy, PartialEq)]
struct Identity(NonZero<usize>);

impl Identity {
    const SYNC: Self = Self(NonZero::<usize>::MAX);

    /// The arguments are pinned with the future.
    #[inline(always)]
    fn of_async(arguments: Arguments<'_>) -> Self {
        Self(NonZero::new(arguments.into_parts().0.addr()).unwrap_or(NonZero::<usize>::MIN))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Outside,
    Joining,
    /// It has a ring, got none, or has given its ring back.
    Decided,
}

/// Gives the ring back as its thread ends.
struct Closer;

thread_local! {
    static LOCAL: Local = const {
        Local {
            ring: Cell::new(None),
            next: Cell::new(0),
            number: Cell::new(0),
            last_id: Cell::new(0),
            is_public: Cell::new(false),
            keeps_text: Cell::new(false),
            stage: Cell::new(Stage::Outside),
            slow: [const { Cell::new(None) }; _],
            name: Cell::new(Piece::new(0, 0)),
        }
    };
    static CLOSER: Closer = const { Closer };
}

/// Takes a ring if the recorder is on. Tells whether this thread's calls must take the slow ways.
pub fn join() -> bool {
    LOCAL.with(|local| {
        if local.stage.get() == Stage::Outside && Capture::current().is_some() {
            let _errno = crate::errno::keep();
            local.stage.set(Stage::Joining);
            let is_decided = user::shielded(|| local.join()).unwrap_or(true);
            local.stage.set(if is_decided { Stage::Decided } else { Stage::Outside });
        }
        local.ring.get().is_some() || local.stage.get() == Stage::Joining
    })
}

/// A call has filled its slot. For an async call, `task` is the token that it had before.
#[inline(always)]
pub fn entered(thread: &Thread, token: Token, arguments: Arguments<'_>, task: Option<Token>) {
    local::with(
        &LOCAL,
        #[inline(always)]
        |local| local.entered(thread, token, arguments, task),
    );
}

/// A call, or a poll, has ended. Gives when the call began, if it was recorded.
#[inline(always)]
pub fn left(thread: &Thread, token: Token, outcome: Outcome) -> Option<u64> {
    local::with(
        &LOCAL,
        #[inline(always)]
        |local| local.left(thread, token, outcome),
    )
}

/// A recorded async call was dropped while it waited.
#[cold]
pub fn cancelled(function: &'static Function, arguments: Arguments<'_>, at: u16, token: Token) {
    join();
    let Some(ring) = ring() else { return };
    let slot = Slot::new();
    slot.fill(function, arguments, 0);
    LOCAL.with(|local| {
        let begin = |thread: &Thread| {
            local.begin(thread, thread.depth.get(), &slot, arguments, Some(token))
        };
        if let Some(entry) = begin(thread()) {
            let ended = Entry { outcome: Outcome::Cancelled, at, end: entry.start, ..entry };
            ring.oldest(&local.next).set(&ended.encode());
        }
    });
}

/// This thread's ended calls and polls, newest first. It does not allocate.
pub fn ended() -> impl Iterator<Item = Entry> {
    let (next, number) = LOCAL.with(|local| (local.next.get(), local.number.get()));
    let cells = ring().into_iter().flat_map(move |ring| ring.newest_first(next));
    cells.map_while(Entry::held_by).take_while(move |entry| entry.thread == number)
}

/// This thread's recorded calls that are running. It does not allocate.
pub fn running() -> impl Iterator<Item = Entry> {
    ring().into_iter().flat_map(Ring::frames).filter_map(Entry::held_by)
}

/// This thread's name, with its number for an owner.
pub fn name() -> Piece {
    LOCAL.with(|local| local.name.get())
}

pub fn ring() -> Option<Ring> {
    LOCAL.with(|local| local.ring.get())
}

/// This is the one thread of a new process. Its next call takes a ring of that process.
#[cfg(unix)]
pub fn begin_child() {
    LOCAL.with(|local| (local.ring.set(None), local.stage.set(Stage::Outside)));
    thread().attend_to_next_call();
}

#[inline(always)]
fn identity(arguments: Arguments<'_>, task: Option<Token>) -> Identity {
    task.map_or(Identity::SYNC, |_| Identity::of_async(arguments))
}

impl Local {
    #[inline(always)]
    fn entered(
        &self,
        thread: &Thread,
        token: Token,
        arguments: Arguments<'_>,
        task: Option<Token>,
    ) {
        let depth = token.depth();
        self.slow.get(depth).inspect(|slow| slow.set(Some(identity(arguments, task))));
        if let Some(ring) = self.ring.get()
            && let Some(entry) = self.begin(thread, depth, thread.slot(token), arguments, task)
        {
            // Only a reader in another process needs the checksum.
            let cell = if self.is_public.get() { entry.encode() } else { entry.unsealed() };
            ring.frame(depth).set(&cell);
        }
    }

    #[inline(always)]
    fn left(&self, thread: &Thread, token: Token, outcome: Outcome) -> Option<u64> {
        let depth = token.depth();
        self.slow.get(depth).inspect(|slow| slow.set(None));
        let ring = self.ring.get()?;
        let frame = ring.frame(depth);
        let running = Running::at(frame, depth).filter(|running| running.is_known());
        if let Some(running) = running {
            // A frame is also dropped when it returns unseen, and a destructor may have made the call.
            let has_returned =
                outcome == Outcome::Panicked && running.flags() & flag::IN_CLEANUP != 0;
            let outcome = if has_returned { Outcome::Returned } else { outcome };
            self.end(ring, frame, outcome, thread.slot(token).at.get() as u16);
        }
        frame.clear();
        if depth > DIRECT {
            self.mark_top(ring, depth - 1);
        }
        running.map(Running::began)
    }

    /// Tells whether the recorder is on.
    fn join(&self) -> bool {
        ON_FIRST_CALL.get().into_iter().for_each(|hook| hook());
        let (own, mut name) = (std::thread::current(), Piece::new(0, 0));
        let whole = own.name().unwrap_or_default();
        name.append(&whole.as_bytes()[..whole.floor_char_boundary(cell::TEXT_BYTES)]);
        self.name.set(name);
        let Some(store) = Store::open() else { return false };
        let Ok(Some(((ring, next), number))) = CLOSER.try_with(|_| store.take()) else {
            return true;
        };
        name.owner = number;
        self.name.set(name);
        self.next.set(next);
        self.number.set(number);
        self.last_id.set(0);
        self.is_public.set(store.is_public());
        self.keeps_text.set(store.settings.keeps_text);
        self.ring.set(Some(ring));
        ring.name().set(&name.encode(kind::THREAD));
        self.adopt(thread(), ring);
        true
    }

    /// Records the calls that were running before the ring was taken, if their ends will be seen.
    fn adopt(&self, thread: &Thread, ring: Ring) {
        for (depth, identity) in self.slow.iter().enumerate().take(thread.depth.get()) {
            let Some((identity, slot)) = identity.get().zip(thread.slot_at(depth)) else {
                continue;
            };
            let Some(function) = slot.function.get() else { continue };
            let mut entry = self.link(thread, depth, function, slot, identity, None);
            secrets_of(function).hide(&mut entry.values, |_| true);
            ring.frame(depth).set(&entry.encode());
        }
    }

    /// `None` for a call that our own work makes.
    #[inline(always)]
    fn begin(
        &self,
        thread: &Thread,
        depth: usize,
        slot: &Slot,
        arguments: Arguments<'_>,
        task: Option<Token>,
    ) -> Option<Entry> {
        let function = slot.function.get().filter(|_| !user::is_busy())?;
        let (identity, secrets) = (identity(arguments, task), secrets_of(function));
        let mut entry =
            self.link(thread, depth, function, slot, identity, task.and_then(Token::began));
        let mut keeps_text = self.keeps_text.get() && entry.values.string_count() > 0;
        // What only this process can read is scrubbed when it is read.
        if self.is_public.get() && (keeps_text || secrets != Secrets::default()) {
            let may_keep_text = keeps_text && !entry.has(flag::NEAR_SECRET);
            (entry.values, keeps_text) = conceal(function, slot, arguments, may_keep_text);
            entry.flags |= if entry.values.hidden == 0 { 0 } else { flag::NEAR_SECRET };
        }
        if keeps_text {
            entry.values.add_text(arguments.strings());
            entry.flags |= flag::TEXT;
        }
        Some(entry)
    }

    /// Places a call in time, and among the others.
    #[inline(always)]
    fn link(
        &self,
        thread: &Thread,
        depth: usize,
        function: &'static Function,
        slot: &Slot,
        identity: Identity,
        began: Option<u64>,
    ) -> Entry {
        let is_async = identity != Identity::SYNC;
        let (start, id) = (clock::now(), self.last_id.get().wrapping_add(1));
        self.last_id.set(id);
        let mut entry = Entry {
            thread: self.number.get(),
            flags: if is_async { flag::ASYNC } else { 0 },
            id,
            start,
            began: began.unwrap_or(start),
            ..Entry::running(function, slot, depth)
        };
        let below = depth.checked_sub(1).zip(self.ring.get());
        if let Some((below, ring)) = below
            && let Some(parent) = Running::at(ring.frame(below), below)
        {
            (entry.parent, entry.task) = parent.id_and_task();
            entry.flags |= parent.flags() & flag::NEAR_SECRET;
            entry.called_at = thread.slot_at(below).map_or(0, |slot| slot.at.get() as u16);
        } else if depth > 0 && depth == FLOOR.get().depth {
            entry.flags |= flag::FLOOR;
            entry.task = if is_async { 0 } else { id };
        }
        if is_async {
            entry.future =
                cell::share(0, identity.0.get() as u64 ^ u64::from(entry.function), entry.began)
                    as u32
                    | 1;
            entry.task = if entry.task == 0 { entry.future } else { entry.task };
        }
        if thread.needs_attention.get() && std::thread::panicking() {
            entry.flags |= flag::IN_CLEANUP;
        }
        entry
    }

    /// Copies a running call to the ended ones.
    #[inline(always)]
    fn end(&self, ring: Ring, frame: &Shared, outcome: Outcome, at: u16) {
        let oldest = ring.oldest(&self.next);
        oldest.set_each(entry::ended(|index| frame.word(index), outcome, at, clock::now()));
    }

    /// If a deeper call took the cell of the newest, leaves its depth for a reader of the stack.
    #[cold]
    fn mark_top(&self, ring: Ring, depth: usize) {
        if Running::at(ring.frame(depth), depth).is_none() {
            let top = Entry { thread: self.number.get(), depth: depth as u32, ..Entry::default() };
            ring.frame(depth).set(&top.encode());
        }
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        LOCAL.with(|local| {
            let Some(ring) = local.ring.take() else { return };
            for frame in ring.frames().iter().rev().filter(|frame| frame.word(0) != 0) {
                local.end(ring, frame, Outcome::Abandoned, 0);
                frame.clear();
            }
            // The name stays for as long as any call of the thread does.
            ring.oldest(&local.next).set_each(|index| ring.name().word(index));
            ring.name().clear();
            Store::current().inspect(|store| store.give_back((ring, local.next.get())));
        });
    }
}
