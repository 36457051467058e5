//! Hides the secrets of calls.

use super::{Frame, Stack};
use crate::value::redact::{Redaction, Scrubber};

impl Stack {
    /// Hides the secrets of a stack that is not part of a finding, and cuts long values.
    pub(crate) fn scrub(&mut self, redaction: &Redaction) {
        let mut scrubber = Scrubber::new(redaction);
        self.frames.iter_mut().for_each(|frame| frame.hand_to(&mut scrubber));
        scrubber.finish();
    }
}

impl Frame {
    pub(crate) fn hand_to<'a>(&'a mut self, scrubber: &mut Scrubber<'a>) {
        scrubber.arguments(&mut self.arguments);
        scrubber.location(&mut self.location);
        if let Some(error) = &mut self.error {
            scrubber.text(error);
        }
    }
}
