//! The report on stderr, laid out like that of any other finding.

use std::fmt::{self, Display, Write};

use super::calls::{Call, Evidence};
use super::output::Output;
use crate::frame::Link;
use crate::frame::slots::DIRECT;
use crate::ir::printable;
use crate::recorder::clock::CLOCK;
use crate::recorder::entry::{Outcome, flag};
use crate::recorder::file::{CAUSES, Death};
use crate::recorder::thread;
use crate::terminal::fold;

pub fn report(death: Death, evidence: &Evidence) {
    let mut out = Output::new(libc::STDERR_FILENO);
    let _ = write(&mut out, death, evidence);
    out.flush();
}

pub fn retract() {
    let mut out = Output::new(libc::STDERR_FILENO);
    out.put(b"diagnose: that was no crash after all: an earlier handler dealt with the signal\n");
    out.flush();
}

fn write(out: &mut Output, death: Death, Evidence { running, recent }: &Evidence) -> fmt::Result {
    writeln!(out, "error[crash]: {}", CAUSES[usize::from(death.cause)])?;
    match running.get(0) {
        Some((function, entry)) => writeln!(out, " --> {}\n  |", place(function, entry.at))?,
        None => writeln!(out, "  = note: no annotated call was running")?,
    }
    let depth = |index: usize| running.get(index).map_or(0, |(_, entry)| u64::from(entry.depth));
    let kind = |index| running.get(index).map(|(_, entry)| (entry.function, entry.flags));
    let lost_before = |index: usize| match index.checked_sub(1).map(depth) {
        Some(above) if above > DIRECT as u64 => above - depth(index) - 1,
        _ => 0,
    };
    let mut link = Link::Failed;
    let count = running.iter().count();
    for (index, left_out) in fold::without_recursion(count, |a, b| kind(a) == kind(b), lost_before)
    {
        let Some(call @ (function, entry)) = running.get(index) else { break };
        fold::gap(left_out, true).into_iter().try_for_each(|gap| writeln!(out, "  = {gap}"))?;
        link = link.before_older(entry.has(flag::SPAWNER));
        writeln!(out, "  = {} {}    {}", link.phrase(), shown(call), place(function, entry.at))?;
    }
    if recent.get(0).is_some() {
        writeln!(out, "  = calls just before, oldest first:")?;
    }
    for call @ (function, entry) in recent.iter().rev() {
        let [before, took] = [death.ticks, entry.end].map(|end| CLOCK.between(entry.began, end));
        let outcome = if entry.outcome == Outcome::Returned { "took" } else { "failed after" };
        let (call, place) = (shown(call), place(function, 0));
        writeln!(out, "  =   {call}: {before:.1?} before, {outcome} {took:.1?}    {place}")?;
    }
    match str::from_utf8(thread::name().text()) {
        Ok("" | "main") | Err(_) => writeln!(out),
        Ok(name) => writeln!(out, "  = thread: {}\n", printable(name)),
    }
}

fn shown((function, entry): &Call) -> impl Display {
    fmt::from_fn(move |f| {
        let (outline, mut positions) = (function.outline(), 0..);
        write!(f, "{}(", outline.naming.short())?;
        for (index, argument) in outline.arguments().enumerate() {
            write!(f, "{}{}: ", if index == 0 { "" } else { ", " }, printable(argument.name))?;
            let position = argument.is_held.then(|| positions.next()).flatten();
            match position.and_then(|position| entry.values.at(position)) {
                Some(kept) => kept.fmt(f)?,
                None => write!(f, "<{}>", printable(argument.type_name))?,
            }
        }
        f.write_char(')')
    })
}

fn place(function: &crate::Function, at: u16) -> impl Display {
    fmt::from_fn(move |f| {
        let outline = function.outline();
        let [line, ..] =
            outline.points().nth(at.into()).or(outline.points().next()).unwrap_or_default();
        write!(f, "{}:{line}", printable(outline.file))
    })
}
