//! Hides secrets.
//!
//! The text may be cut, unbalanced or escaped any number of times, so nothing here parses it as a
//! whole: each finder looks only at what stands around a telling word.

mod code;
mod echo;
mod extent;
mod harmless;
mod names;
mod scan;
mod scrubber;
mod shapes;
mod trigrams;
mod unescape;

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

pub(crate) use scrubber::Scrubber;

/// Bytes of a text, from and to a character boundary.
type Span = std::ops::Range<usize>;

/// What capture and truncation leave where they cut.
const CUT: &str = "…";

/// Which names hold secrets. By default: passwords, tokens, keys, cookies and their like.
///
/// ```
/// let redaction = diagnose::Redaction::default().secret("iban").exempt("page_token");
/// assert_eq!(
///     redaction.apply("payer_iban=DE02120300 page_token=7 password=hunter2"),
///     "payer_iban=[redacted] page_token=7 password=[redacted]",
/// );
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Redaction {
    off: bool,
    /// Each name as its words.
    secret: Vec<Vec<String>>,
    exempt: Vec<Vec<String>>,
}

static CURRENT: LazyLock<RwLock<Arc<Redaction>>> = LazyLock::new(RwLock::default);

impl Redaction {
    /// Hides nothing, except values whose type marks itself secret.
    pub fn off() -> Self {
        Self { off: true, ..Self::default() }
    }

    /// Also hides every name that holds the words of `name`, in any case and with any separator.
    #[must_use]
    pub fn secret(mut self, name: &str) -> Self {
        self.secret.extend(names::owned_words(name));
        self
    }

    /// Shows the name that has exactly the words of `name`. What its value holds is still scanned.
    #[must_use]
    pub fn exempt(mut self, name: &str) -> Self {
        self.exempt.extend(names::owned_words(name));
        self
    }

    /// Returns `text` with `[redacted]` in place of each secret, and at its full length.
    pub fn apply(&self, text: &str) -> String {
        Scrubber::new(self).apply(text)
    }

    /// Returns Rust source with its secret literals masked.
    #[cfg(feature = "output")]
    pub(crate) fn apply_to_code(&self, code: &str) -> String {
        let mut code = code.to_owned();
        let mut scrubber = Scrubber::new(self);
        scrubber.code(&mut code);
        scrubber.finish();
        code
    }

    /// The settings of this process.
    pub(crate) fn current() -> Arc<Self> {
        CURRENT.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Neither waits nor allocates. `None` while the settings are being changed.
    pub(crate) fn try_with_current<T>(read: impl FnOnce(&Self) -> T) -> Option<T> {
        match LazyLock::get(&CURRENT) {
            Some(current) => Some(read(&*current.try_read().ok()?)),
            None => Some(read(&Self::default())),
        }
    }

    /// Whether a value under this name or pattern may be a secret. It does not allocate.
    pub(crate) fn may_hide(&self, name: &str) -> bool {
        !self.off && self.secrecy_within(name).is_some()
    }

    /// Whether the argument before one of this name may tell that it is a secret.
    pub(crate) fn may_be_announced(&self, name: &str) -> bool {
        !self.off && matches!(name, "value" | "val")
    }

    /// Makes these the settings of this process.
    pub(crate) fn make_current(self) {
        *CURRENT.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(self);
    }
}
