//! Tells, as a call fails, whether its caller is about to throw the error away.

use super::errors::of_path;
use super::log::Log;
use super::{Finding, Kind, Source};
use crate::frame::slots::{SLOTS_FOR_ALL, thread};
use crate::site::Function;
use crate::table::{Callee, Point, Range};
use crate::value::error::ErrorView;

/// Whether a slot has its call's innermost statement, also in a loop.
const IS_EXACT: bool = SLOTS_FOR_ALL && !cfg!(panic = "abort");

/// `None` unless each call of `callee` that can be running discards its error.
pub(super) fn finding(
    log: &Log,
    callee: &'static Function,
    position: u64,
    error: &ErrorView<'_>,
) -> Option<Finding> {
    let caller = thread().top()?.function.get()?;
    let (table, at) = (caller.table(), log.hop(position)?.caller_at);
    let is_running = |range: &Range| {
        let is_nested = |it: &Point| it.is_marked && it.range.contains(*range);
        let later_points = table.points.get(usize::from(at) + 1..).unwrap_or_default();
        caller.point_holds(at, *range) && !(IS_EXACT && later_points.iter().any(is_nested))
    };
    let calls = table.callees.iter().filter(|call| {
        callee.answers_to(call) && [call.range].iter().chain(&call.later).any(is_running)
    });
    let discards: Vec<_> = calls.map(|call| call.discard).collect::<Option<_>>()?;
    let first = *discards.first()?;

    // Points are listed from the outside in.
    let holds_all = |it: &Point| it.is_marked && discards.iter().all(|at| it.range.contains(*at));
    let statement = table.points.iter().rposition(holds_all)?;
    let whole = table.points[statement].range;
    let is_earlier = |call: &&Callee| {
        call.discard.is_some_and(|other| whole.contains(other) && other.start() < first.start())
    };
    let earlier = table.callees.iter().filter(is_earlier).count() as u32;
    let source = Source::Point(caller, statement as u16, earlier);
    let mut finding = of_path(log, position, Kind::Swallowed, Some(source), || error.text())?;
    finding.location = caller.locate(if discards.len() == 1 { first } else { whole });
    finding.related.push(("the error began here", log.source(position)?.location()));
    Some(finding)
}
