//! Finds the failed call whose error a panic unwrapped.

use super::log::{Hop, Log};
use super::panics::Panic;
use super::paths::Scope;
use crate::location::{Location, Sources};
use crate::table::Fate;

/// A call that is unwrapped is looked for on so many lines before the panic.
const LINES_BEFORE: u32 = 12;

/// The position of that call. If code without the attribute unwrapped an error that only looks
/// like the latest, the scope of that one is given instead.
pub fn error_of(log: &Log, panic: &Panic) -> (Option<u64>, Option<Scope>) {
    let Some(place) = &panic.place else { return (None, None) };
    let has_slot = panic.unwound.front().is_none_or(|frame| frame.has_slot);
    let scope = panic.unwound.front().map(|frame| frame.scope).unwrap_or_else(|| {
        let (top, floor) = (panic.running.first(), panic.setting.floor);
        let (since, depth) = top.map_or((floor.since, floor.depth as u32), |call| {
            (call.slot.since(), call.depth as u32 + 1)
        });
        Scope { function: top.map(|call| call.function), since, end: panic.mark, depth }
    });
    let scope = Scope { end: panic.mark, ..scope };
    let shows = |hop: &Hop| {
        hop.is_shed() || panic.message.contains(&format!(": {}", log.error_text(hop).debug_lead))
    };
    if let Some(((function, at), (blamed, _))) = panic.innermost().zip(panic.blamed()) {
        let is_own = std::ptr::eq(function, blamed);
        // Under `#[track_caller]` the place is the caller's, and only the statement is known.
        let (first, last) = if is_own {
            let line = place.line + 1 - function.table().line;
            (line, line)
        } else {
            let statement = function.point(at).range;
            (statement.line, statement.end().0)
        };
        let calls = function.table().callees.iter();
        let on_line = calls.filter(|call| {
            call.fate == Fate::Unwrapped && call.range.line <= last && first <= call.range.end().0
        });
        // Had any of these failed earlier, it would have panicked then.
        let mut failed =
            on_line.filter_map(|call| Some((call, log.made_by(call, scope, has_slot)?)));
        let found = failed.find(|(call, (_, hop))| call.adapted || shows(hop));
        if let Some((_, (position, _))) = found {
            return (Some(position), None);
        }
    }
    // The table has no unwrap that stands in a closure or a macro, or outside annotated code.
    let latest = log.children(Scope { function: None, ..scope }).next();
    match latest
        .filter(|(position, hop)| position + 1 == panic.mark && !hop.is_shed() && shows(hop))
    {
        Some((position, hop)) if is_unwrapped_at(place, hop) => (Some(position), None),
        Some((_, hop)) if panic.unwound.is_empty() => {
            (None, Some(Scope { function: None, since: hop.since, ..scope }))
        }
        _ => (None, None),
    }
}

/// Whether the source there reads `name(…).unwrap()` or `name(…).await.expect(…)`.
fn is_unwrapped_at(place: &Location, hop: &Hop) -> bool {
    let first = place.line.saturating_sub(LINES_BEFORE).max(1);
    let Some(snippet) = Sources::nearby().lines(&place.file, first, place.line) else {
        return false;
    };
    let (text, name) = (&snippet.text, hop.function.map_or("", |function| &function.table().name));
    let last_line = text.rfind('\n').map_or(0, |end| end + 1);
    let methods = [".unwrap(", ".expect("]
        .into_iter()
        .flat_map(|method| text[last_line..].match_indices(method));
    let mut callees = methods.map(|(at, _)| called_last(&text[..last_line + at])).peekable();
    // With two on the line, either may have panicked.
    callees.peek().is_some() && callees.all(|callee| callee == Some(name))
}

/// The name of the function whose call ends `code`.
fn called_last(code: &str) -> Option<&str> {
    let code = code.trim_end().trim_end_matches(".await").trim_end().strip_suffix(')')?;
    let mut depth = 1;
    let open = code.rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0
    })?;
    let path = &code[..open];
    let path = if path.ends_with('>') { &path[..path.rfind("::<")?] } else { path };
    path.rsplit(|character: char| !character.is_alphanumeric() && character != '_').next()
}
