//! Reads the live stack.

use super::slots::{Slot, thread};
use super::spawners::{FLOOR, Spawners};
use super::{Frame, Link, Note, Stack};
use crate::location::Sources;
use crate::origin;
use crate::site::Function;
use crate::table::{Fate, Range, Style};
use crate::value::redact::Redaction;
use crate::value::{Argument, Missing, Value, arguments};

impl Stack {
    /// How many frames a stack has, unless a limit is given.
    pub const DEFAULT_LIMIT: usize = 16;

    /// The annotated calls that are running on this thread, newest first, with secrets hidden.
    ///
    /// It leaves out the `skip` newest, and gives at most `limit`; `None` means 16. Each frame has
    /// its function, its current statement with a snippet, and its scalar arguments. In release
    /// builds, small `#[inline]` functions and accessors are not among them. In the work of a
    /// [`Spawner`](crate::Spawner), its calls follow, in place of those lower on the thread.
    #[track_caller]
    pub fn capture(skip: usize, limit: impl Into<Option<usize>>) -> Self {
        let limit = limit.into().unwrap_or(Self::DEFAULT_LIMIT);
        let mut calls = live(skip.saturating_add(limit));
        let caller = std::panic::Location::caller();
        calls.iter_mut().take(1).for_each(|newest| newest.narrow(caller.file(), caller.line()));
        let spawners = Spawners::current();
        let all = callers(None, &calls).chain(spawners.frames());
        let mut frames: Vec<_> = all.skip(skip).take(limit).map(|placed| placed.frame).collect();
        let own = frames.iter_mut().take(calls.len().saturating_sub(skip));
        own.take(1).for_each(|newest| newest.link = Link::Failed);
        let mut sources = Sources::nearby();
        for frame in &mut frames {
            if let Ok(Some(name)) = origin::rewrite(&mut frame.location) {
                frame.function = name;
            }
            sources.complete(&mut frame.location);
        }
        let mut stack = Self { frames };
        stack.scrub(&Redaction::current());
        stack
    }
}

/// A copy of the slot of a running call.
pub(crate) struct Live {
    pub function: &'static Function,
    pub depth: usize,
    /// How many calls between the one before and this one have lost their slots.
    pub folded: u32,
    pub slot: Slot,
}

/// The newest `limit` calls of the task that is running on this thread.
pub(crate) fn live(limit: usize) -> Vec<Live> {
    let thread = thread();
    let mut above = thread.depth.get();
    let floor = FLOOR.get().depth;
    let calls = thread.known_depths().take_while(|depth| *depth >= floor).filter_map(|depth| {
        let slot = thread.slot_at(depth)?.clone();
        let folded = (std::mem::replace(&mut above, depth) - depth - 1) as u32;
        Some(Live { function: slot.function.get()?, depth, folded, slot })
    });
    calls.take(limit).collect()
}

impl Live {
    pub fn at(&self) -> u16 {
        self.slot.at.get() as u16
    }

    /// A slot knows only the loop; a line that the call is known to be on tells the statement.
    pub fn narrow(&mut self, file: &str, line: u32) {
        let inner = self.function.point_on_line(file, line);
        let is_inside =
            |at: &u16| self.function.point_holds(self.at(), self.function.point(*at).range);
        self.slot.at.set(inner.filter(is_inside).unwrap_or(self.at()).into());
    }

    pub fn arguments(&self) -> Vec<Argument> {
        let mut texts = self.slot.glance.texts(self.slot.kinds.get());
        arguments::name(self.function, |type_name| match texts.next().flatten() {
            Some(text) => Value::Shown(text),
            None => Value::Missing { type_name: type_name.to_owned(), why: Missing::StillRunning },
        })
    }
}

/// A frame, with what the inventory knows of its place.
pub(crate) struct Placed {
    pub function: &'static Function,
    pub at: u16,
    pub frame: Frame,
    /// What the program attached to the call, if it failed.
    pub notes: Vec<Note>,
}

impl Placed {
    pub fn new(function: &'static Function, at: u16, arguments: Vec<Argument>) -> Self {
        let (name, path) = (function.name().to_owned(), function.path().to_owned());
        let location = function.locate(function.point(at).range);
        Self {
            function,
            at,
            frame: Frame { function: name, path, location, arguments, ..Frame::default() },
            notes: Vec::new(),
        }
    }

    /// Points at its one call of `callee`, if it has one. Tells whether it makes that call itself.
    pub fn aim_at(&mut self, callee: &Function) -> bool {
        let calls: Vec<_> = self.function.calls_at(self.at, callee).collect();
        if let [only] = calls[..] {
            self.move_to(only.range);
        }
        calls.iter().any(|call| call.fate != Fate::Deferred && call.style != Style::Mentioned)
    }

    pub fn move_to(&mut self, range: Range) {
        if range.is_known() {
            self.frame.location = self.function.locate(range);
        }
    }
}

/// Makes frames of the running calls below a call of `callee`.
pub(crate) fn callers(
    mut callee: Option<&'static Function>,
    calls: &[Live],
) -> impl Iterator<Item = Placed> {
    calls.iter().map(move |call| {
        let mut placed = Placed::new(call.function, call.at(), call.arguments());
        let is_caller = callee.replace(call.function).is_some_and(|callee| placed.aim_at(callee));
        placed.frame.link =
            if is_caller && call.folded == 0 { Link::Caller } else { Link::OnStack };
        placed.frame.folded = call.folded;
        placed
    })
}
