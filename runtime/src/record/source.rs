//! Completes findings that were recorded far from their source.

use crate::diagnostic::Diagnostic;
use crate::location::Sources;
use crate::value::redact::{Redaction, Scrubber};

/// Gives a finding without a snippet the text of its statement and function, if `sources` still
/// holds the code that was compiled. Secrets in it are masked by the default rules.
pub fn add_source(diagnostic: &mut Diagnostic, sources: &mut Sources) {
    let Diagnostic { location, source, .. } = diagnostic;
    let Some(seal) = location.seal.filter(|_| location.snippet.is_none() && source.is_none())
    else {
        return;
    };
    // A seal vouches for no line outside its function.
    if location.line < seal.start.0 || seal.end.0 < location.last_line() {
        return;
    }
    location.snippet = sources.snippet(location);
    // The seal of an origin covers its whole file.
    if location.generated.is_none() {
        *source = sources.sealed_lines(&location.file, seal, seal.start.0, seal.end.0);
    }

    let redaction = Redaction::default();
    let mut scrubber = Scrubber::new(&redaction);
    source.iter_mut().for_each(|source| scrubber.snippet(&location.file, source));
    scrubber.location(location);
    scrubber.finish();
}
