//! From a false clause to a finding, and to a panic if the guard asks for one.
//!
//! A clause is explained while its temporaries live. The rest waits until they are gone, since one
//! of them may hold a lock that the message or a sink needs.

use std::fmt;
use std::panic::Location as Place;
use std::sync::atomic::Ordering::Relaxed;

use super::part::Operand;
use super::replay::Invocation;
use super::{Explanation, Site};
use crate::call::Host;
use crate::failure::{self, Exit, Finding, Kind, Source};
use crate::frame::{Link, Placed, Stack, callers, live};
use crate::location::Location;
use crate::table::{Action, GuardKind};
use crate::value::{Capture, arguments, user};

/// A message is cut to this many bytes.
const MESSAGE_BYTES: usize = 4_096;

/// It is empty unless a finding is wanted.
pub struct Violation(Option<Box<Breach>>);

pub(crate) struct Breach {
    pub site: &'static Site,
    pub explanation: Explanation,
    pub message: String,
    /// Where the function with the precondition was called.
    caller: Option<&'static Place<'static>>,
}

impl Site {
    /// The clause with this index is false.
    #[cold]
    #[inline(never)]
    pub fn explain(
        &'static self,
        clause: usize,
        parts: &[&dyn Operand],
        call: Option<Invocation<'_>>,
    ) -> Violation {
        if !self.failed.load(Relaxed) {
            self.failed.store(true, Relaxed);
        }
        let is_wanted = Capture::current().is_some()
            && !user::is_busy()
            && (self.table().action == Action::Panic || failure::admits(self.key()));
        if !is_wanted {
            // It must not be taken for the reason of a later violation.
            super::named::forget_answer();
        }
        Violation(is_wanted.then(|| self.breach(clause, parts, call)))
    }

    #[inline(never)]
    fn breach(
        &'static self,
        clause: usize,
        parts: &[&dyn Operand],
        call: Option<Invocation<'_>>,
    ) -> Box<Breach> {
        let explanation = Explanation::of(self, clause, parts, call);
        Box::new(Breach { site: self, explanation, message: String::new(), caller: None })
    }

    /// The headline, and the user's message.
    fn say(&self, message: Option<fmt::Arguments<'_>>) -> String {
        let headline = &self.table().headline;
        let Some(message) = message else { return headline.clone() };
        let mut room = vec![0; MESSAGE_BYTES];
        let Some(formatted) = user::format(&mut room, false, message) else {
            return format!("{headline}: the formatter of its message panicked or failed");
        };
        let text = String::from_utf8_lossy(&room[..formatted.length]);
        format!("{headline}: {text}{}", if formatted.is_cut { "…" } else { "" })
    }
}

impl Violation {
    pub const NONE: Self = Self(None);

    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    pub fn panic(
        self,
        site: &'static Site,
        message: Option<fmt::Arguments<'_>>,
        caller: Option<&'static Place<'static>>,
    ) -> ! {
        let message = site.say(message);
        if let Some(breach) = self.0 {
            failure::panics::announce(Breach { message: message.clone(), caller, ..*breach });
        }
        panic!("{message}")
    }

    #[inline(always)]
    pub fn record(
        self,
        host: &impl Host,
        message: Option<fmt::Arguments<'_>>,
        caller: Option<&'static Place<'static>>,
    ) {
        host.lend(|call| self.report(call, message, caller));
    }

    #[cold]
    #[inline(never)]
    fn report(
        self,
        call: Option<Exit<'_>>,
        message: Option<fmt::Arguments<'_>>,
        caller: Option<&'static Place<'static>>,
    ) {
        let Some(breach) = self.0 else { return };
        // A panic that was caught earlier comes first.
        failure::settle();
        let site = breach.site;
        let mut finding = Finding::new(Kind::Guard, Source::Guard(site));
        let mut running = live(Stack::DEFAULT_LIMIT);
        if let Some(call) = call {
            let arguments = arguments::format(call.function, call.arguments);
            finding.calls.push(Placed::new(call.function, call.at, arguments));
            running.retain(|other| other.depth < call.depth);
        }
        finding.calls.extend(callers(call.map(|call| call.function), &running));
        Breach { message: site.say(message), caller, ..*breach }.complete(&mut finding);
        finding.hand_up();
    }
}

/// For code that may run at compile time. The place of a method call is that of its name alone.
pub struct Constant;

impl Constant {
    #[cold]
    #[track_caller]
    pub const fn fail(self, message: &str) {
        panic!("{}", message)
    }
}

/// A `const fn` cannot drop it, and so cannot return past its guards from inside a macro.
pub struct ExitHiddenFromGuard;

impl ExitHiddenFromGuard {
    pub const fn passed(self) {
        std::mem::forget(self);
    }
}

impl Drop for ExitHiddenFromGuard {
    fn drop(&mut self) {}
}

/// A value for a branch that is never taken.
pub const fn unreached<T>() -> T {
    unreachable!()
}

impl Breach {
    /// A `const fn` can only panic, so its guard is known by the place and the text of that panic.
    pub fn of_const_fn(message: &str, place: &Location) -> Option<Self> {
        let site = super::list::unordered().find(|site| {
            site.is_const
                && message.starts_with(&site.table().headline)
                && site.table().file == place.file
                && site.location().line == place.line
        })?;
        site.failed.store(true, Relaxed);
        let (clause, location) = (site.table().text.clone(), Some(site.location()));
        let explanation = Explanation { clause, location, ..Explanation::default() };
        Some(Self { site, explanation, message: message.to_owned(), caller: None })
    }

    /// Fills in a finding that has its calls.
    pub fn complete(self, finding: &mut Finding) {
        let Self { site, explanation, message, caller } = self;
        let kind = site.table().kind;
        let is_own =
            |call: &Placed| site.function().is_some_and(|it| std::ptr::eq(it, call.function));
        let own = finding.calls.first_mut().filter(|call| is_own(call));
        let has_own = own.is_some();
        if let Some(own) = own {
            own.frame.link = Link::Failed;
            // After the body, the frame shows where that returned.
            if own.at == 0 || kind == GuardKind::Check {
                own.frame.location = site.location();
            }
        }
        if kind == GuardKind::Requires {
            let place = place_of_call(site, caller, &finding.calls[usize::from(has_own)..]);
            finding.related.extend(place.map(|place| ("it was called here", place)));
        }
        let clause = explanation.location.clone();
        finding.location = clause.unwrap_or_else(|| site.location());
        (finding.message, finding.explanation) = (message, Some(explanation));
    }
}

/// The frame of an annotated caller has columns and a seal, which `#[track_caller]` does not give.
fn place_of_call(site: &Site, tracked: Option<&Place<'_>>, below: &[Placed]) -> Option<Location> {
    let function = site.function();
    // Through a pointer or a trait object, a function is its own caller.
    let is_itself = |place: &&Place<'_>| {
        let last = function.map_or(site.table().line, |function| function.line());
        place.file() == site.table().file && (site.table().line..=last).contains(&place.line())
    };
    let tracked = tracked.filter(|place| !is_itself(place)).map(Location::from);
    let next = below.first().filter(|next| {
        function.is_some_and(|callee| next.function.calls_at(next.at, callee).next().is_some())
    });
    let framed = next.map(|next| next.frame.location.clone()).filter(|framed| {
        tracked.as_ref().is_none_or(|tracked| {
            tracked.file == framed.file
                && (framed.line..=framed.last_line()).contains(&tracked.line)
        })
    });
    framed.or(tracked)
}
