//! Errors of any type, and their text.

use std::any::type_name;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::iter::successors;

use super::encode::Encoder;
use super::{Missing, decode, user};

/// The most that the text of one error takes.
pub const ERROR_BYTES: usize = 4_096;
/// A chain of sources may be a cycle.
pub const MAX_CAUSES: usize = 16;

/// An error, with whichever of these traits its type has.
#[derive(Clone, Copy)]
pub struct ErrorView<'a> {
    pub type_name: fn() -> &'static str,
    pub display: Option<&'a dyn Display>,
    pub debug: Option<&'a dyn Debug>,
    pub chain: Option<&'a dyn Chain>,
}

pub trait Chain {
    fn first_cause(&self) -> Option<&(dyn Error + 'static)>;
}

impl<'a> ErrorView<'a> {
    #[inline(always)]
    pub fn opaque<E: ?Sized>() -> Self {
        Self { type_name: type_name::<E>, display: None, debug: None, chain: None }
    }

    /// Writes the message, the first piece of its `Debug` text, and each cause. `earlier` is what
    /// it wrote for a callee's error of the same type, if anything.
    pub(crate) fn encode(&self, out: &mut Encoder<'_>, earlier: &[u8]) {
        out.framed(0, |out| match (self.display, self.debug) {
            (Some(error), _) => out.text(false, format_args!("{error}")),
            (None, Some(error)) => out.text(false, format_args!("{error:?}")),
            (None, None) => out.missing(Missing::NoDebug),
        });
        // That is how `unwrap` and the test runner show it. The rest may hold a costly backtrace.
        let lead = earlier.strip_prefix(out.written()).and_then(|rest| decode::frames(rest).next());
        out.framed(0, |out| match (lead, self.debug) {
            (Some(lead), _) => out.copy(lead),
            (None, Some(error)) => out.text(true, format_args!("{error:?}")),
            (None, None) => {}
        });
        if let Some(chain) = self.chain {
            user::shielded(|| {
                for cause in
                    successors(chain.first_cause(), |&cause| cause.source()).take(MAX_CAUSES)
                {
                    out.framed(0, |out| out.text(false, format_args!("{cause}")));
                }
            });
        }
    }

    pub(crate) fn text(&self) -> ErrorText {
        let mut bytes = vec![0; ERROR_BYTES];
        let mut out = Encoder::new(&mut bytes);
        self.encode(&mut out, &[]);
        let length = out.length();
        ErrorText::decode(&bytes[..length], (self.type_name)())
    }
}

#[derive(Clone, Debug, Default)]
pub struct ErrorText {
    pub message: String,
    pub debug_lead: String,
    pub causes: Vec<String>,
}

impl ErrorText {
    /// `encoded` is empty if the text was shed.
    pub fn decode(encoded: &[u8], type_name: &str) -> Self {
        let mut frames = decode::frames(encoded);
        let message = frames.next().map_or(Err(Missing::Shed), decode::text);
        Self {
            message: message.unwrap_or_else(|why| format!("<{type_name}>: {}", why.explain("it"))),
            debug_lead: frames.next().and_then(decode::raw_text).unwrap_or_default().to_owned(),
            causes: frames.filter_map(|cause| decode::text(cause).ok()).collect(),
        }
    }

    /// The message alone, to compare with another's.
    pub fn encoded_message(encoded: &[u8]) -> Option<&[u8]> {
        decode::frames(encoded).next()
    }
}
