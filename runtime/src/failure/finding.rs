//! A failure that is to be reported, and the way up to whoever reports it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use super::setting::Setting;
use super::steps::PlanStep;
use super::{aside, state};
use crate::frame::{Frame, Placed};
use crate::guard::{self, Explanation};
use crate::location::Location;
use crate::site::Function;
use crate::value::user;

pub(crate) struct Finding {
    pub kind: Kind,
    pub source: Source,
    pub message: String,
    pub causes: Vec<String>,
    /// Where it began, which is within `source`.
    pub location: Location,
    pub calls: Vec<Placed>,
    pub also_failed: Vec<AlsoFailed>,
    /// Other places, each with what happened there.
    pub related: Vec<(&'static str, Location)>,
    pub notes: Vec<String>,
    pub explanation: Option<Explanation>,
    pub setting: Setting,
    /// The steps of plans that it passed through, innermost first.
    pub steps: Vec<PlanStep>,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub(crate) enum Kind {
    ErrorReturned,
    Panic,
    Swallowed,
    Guard,
    /// An error that was still open when its thread ended, with the start of its `Debug` text.
    Candidate(String),
}

/// The place under which occurrences are counted together.
#[derive(Clone)]
pub(crate) enum Source {
    /// A point of an annotated function, and which of its lines, or of its discarded calls.
    Point(&'static Function, u16, u32),
    /// A line of other code.
    Line(String, u32),
    Guard(&'static guard::Site),
}

/// A failed call that is not known to be the cause of the finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AlsoFailed {
    /// The function during whose call it failed, if that is annotated.
    pub during: Option<String>,
    /// Its error.
    pub message: String,
    /// Its own path, from where it began.
    pub frames: Vec<Frame>,
}

/// The layer above.
pub(crate) struct Receiver {
    /// Whether to build the finding with this key. If not, the occurrence was counted.
    pub admits: fn(u64) -> bool,
    /// Whether this thread is known to be only counting that key.
    pub is_muted: fn(u64) -> bool,
    pub receive: fn(Finding),
    /// Whether `receive` would run the user's code, which must not happen in the panic hook.
    pub runs_user_code: fn() -> bool,
    /// Called after a panic that ends the process has been received.
    pub before_abort: fn(),
}

static RECEIVER: OnceLock<Receiver> = OnceLock::new();

/// Starts to hand findings to `receiver`. Only the first call counts.
pub(crate) fn listen(receiver: Receiver) {
    RECEIVER.get_or_init(|| receiver);
    super::panics::install_hook();
}

pub(super) fn receiver() -> Option<&'static Receiver> {
    RECEIVER.get()
}

/// Whether to build the finding of the guard with this key. If not, the occurrence was counted.
#[inline]
pub(crate) fn admits(guard: u32) -> bool {
    receiver().is_some_and(|receiver| (receiver.admits)(guard.into()))
}

/// Whether `admits` would refuse.
pub(crate) fn is_muted(guard: u32) -> bool {
    receiver().is_none_or(|receiver| (receiver.is_muted)(guard.into()))
}

impl Source {
    /// Holds within this process only.
    pub fn key(&self, kind: &Kind) -> u64 {
        let mut hasher = DefaultHasher::new();
        kind.hash(&mut hasher);
        match self {
            Self::Point(function, at, lines) => {
                (std::ptr::from_ref(*function), at, lines).hash(&mut hasher)
            }
            Self::Line(file, line) => (file, line).hash(&mut hasher),
            Self::Guard(site) => return site.key().into(),
        }
        hasher.finish()
    }

    pub(super) fn location(&self) -> Location {
        match self {
            Self::Point(function, at, _) => function.locate(function.point(*at).range),
            Self::Line(file, line) => Location::new(file, *line),
            Self::Guard(site) => site.location(),
        }
    }
}

impl Finding {
    /// `None` if this occurrence is only counted.
    pub(crate) fn admitted(kind: Kind, source: Source) -> Option<Self> {
        (receiver()?.admits)(source.key(&kind)).then(|| Self::new(kind, source))
    }

    pub(crate) fn new(kind: Kind, source: Source) -> Self {
        Self {
            kind,
            location: source.location(),
            source,
            message: String::new(),
            causes: Vec::new(),
            calls: Vec::new(),
            also_failed: Vec::new(),
            related: Vec::new(),
            notes: Vec::new(),
            explanation: None,
            steps: Vec::new(),
            setting: Setting::here(),
        }
    }

    pub(crate) fn hand_up(mut self) {
        let Some(receiver) = receiver() else { return };
        let deliver = move || match self.setting.ambience.take() {
            // To enter a span runs the program's subscriber, and our callers cannot unwind.
            Some(ambience) => {
                user::contained(|| ambience.restore(Box::new(move || (receiver.receive)(self))));
            }
            None => (receiver.receive)(self),
        };
        // On Windows, no thread can start while another is ending.
        if state::is_closed() && !cfg!(windows) && (receiver.runs_user_code)() {
            aside::run(deliver);
        } else {
            deliver();
        }
    }
}
