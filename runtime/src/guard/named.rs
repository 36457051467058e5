//! Lets a named guard explain itself to the guard that calls it, and to nobody else.
//!
//! A clause cannot know whether the function that it calls is a named guard. So it leaves a
//! question with that function's name, and a named guard that is false looks for its own.

use std::cell::Cell;

use super::part::Operand;
use super::replay::Invocation;
use super::{Explanation, Site};
use crate::failure;
use crate::value::{Capture, user};

/// Stands for every name. Real keys are odd.
const ANY_NAME: u32 = 2;

thread_local! {
    /// The key of a name, above the key of the guard that asks. One word is one store.
    static QUESTION: Cell<u64> = const { Cell::new(0) };
    static HAS_ANSWER: Cell<bool> = const { Cell::new(false) };
    static ANSWER: Cell<Option<Answer>> = const { Cell::new(None) };
}

/// Holds the question that was open before.
pub struct Listener(u64);

#[inline(always)]
pub fn listen(asker: &'static Site, name: u32) -> Listener {
    Listener(QUESTION.replace(u64::from(name) << 32 | u64::from(asker.key())))
}

/// For a clause of the named guard `own`, which asks only if it is being asked.
#[inline(always)]
pub fn listen_within(own: u32, name: u32) -> Listener {
    let question = QUESTION.get();
    let passed_on = u64::from(name) << 32 | u64::from(question as u32);
    Listener(QUESTION.replace(if is_asked(own) { passed_on } else { 0 }))
}

impl Listener {
    #[inline(always)]
    pub fn until<T>(self, verdict: T) -> T {
        verdict
    }
}

impl Drop for Listener {
    #[inline(always)]
    fn drop(&mut self) {
        QUESTION.set(self.0);
    }
}

#[inline(always)]
pub fn is_asked(own: u32) -> bool {
    let name = (QUESTION.get() >> 32) as u32;
    name == own || name == ANY_NAME
}

impl Site {
    /// A clause of this named guard is false, and someone has asked why.
    #[cold]
    #[inline(never)]
    pub fn answer(
        &'static self,
        own: u32,
        clause: usize,
        parts: &[&dyn Operand],
        call: Option<Invocation<'_>>,
    ) {
        let question = QUESTION.replace(0);
        let is_heard = Capture::current().is_some() && !failure::is_muted(question as u32);
        if (is_heard || question as u32 == 0) && !user::is_busy() {
            let explanation = Box::new(Explanation::of(self, clause, parts, call));
            let _ = ANSWER.try_with(|answer| answer.set(Some(Answer { name: own, explanation })));
            HAS_ANSWER.set(true);
        }
        QUESTION.set(question);
    }
}

/// Asks the twin of a `const` named guard why `call` was false.
pub(super) fn replay(guard: &Site, call: &Invocation<'_>) -> Option<Box<Explanation>> {
    let twin = guard.twin?;
    let (holds, answer) = overhear(|| twin(call));
    answer.filter(|_| holds == Some(false)).map(|answer| answer.explanation)
}

#[inline]
pub(super) fn forget_answer() {
    HAS_ANSWER.set(false);
}

pub(super) fn take_answer() -> Option<Answer> {
    HAS_ANSWER.replace(false).then_some(())?;
    ANSWER.try_with(Cell::take).ok()?
}

/// Why a named guard was false.
pub(crate) struct Answer {
    name: u32,
    explanation: Box<Explanation>,
}

impl Answer {
    /// The explanation, if the guard has one of these names.
    pub fn of_any(self, names: &[u32]) -> Option<Box<Explanation>> {
        names.contains(&self.name).then_some(self.explanation)
    }
}

/// Runs a test that was composed at run time, and hears the last named guard that is false in it.
pub(crate) fn overhear<T>(test: impl FnOnce() -> T) -> (T, Option<Answer>) {
    forget_answer();
    let outcome = Listener(QUESTION.replace(u64::from(ANY_NAME) << 32)).until(test());
    (outcome, take_answer())
}
