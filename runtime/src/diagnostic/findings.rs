//! What a collector gathered.

use std::ops::Deref;
use std::{slice, vec};

use super::{Diagnostic, Level, duplicate_of};

/// The findings of a [`Collector`](super::Collector), in order. It derefs to a slice.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    list: Vec<Diagnostic>,
    left_out: u64,
    has_errors: bool,
    /// The tool's name and version.
    pub(crate) tool: Option<(String, String)>,
}

impl Findings {
    /// Whether any finding, kept or left out, is an error that is not suppressed.
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// How many findings came after the collector's limit.
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    /// Returns the first finding of `rule`, which is a rule or an id, that is not suppressed.
    ///
    /// # Panics
    /// If there is none. The message lists what was found.
    #[track_caller]
    pub fn assert_fired(&self, rule: impl AsRef<str>) -> &Diagnostic {
        let id = rule.as_ref();
        let Some(finding) = self.first_of(id) else {
            panic!("rule `{id}` did not fire; {}", self.summary());
        };
        finding
    }

    /// Checks that every finding of `rule`, which is a rule or an id, is suppressed.
    ///
    /// # Panics
    /// If one is not.
    #[track_caller]
    pub fn assert_not_fired(&self, rule: impl AsRef<str>) {
        if let Some(Diagnostic { rule, location, message, .. }) = self.first_of(rule.as_ref()) {
            panic!("rule `{}` fired at {location}: {message}", rule.id);
        }
    }

    #[track_caller]
    fn first_of(&self, id: &str) -> Option<&Diagnostic> {
        if let Some(duplicate) = duplicate_of(id) {
            panic!("{duplicate}");
        }
        self.iter().find(|finding| finding.rule.id == id && finding.suppression.is_none())
    }

    fn summary(&self) -> String {
        const LISTED: usize = 20;
        let mut text = format!("findings: {}", self.len() as u64 + self.left_out);
        for Diagnostic { level, rule, location, message, suppression, .. } in
            self.iter().take(LISTED)
        {
            let suppressed = if suppression.is_some() { " (suppressed)" } else { "" };
            text += &format!("\n  {level}[{}]{suppressed} at {location}: {message}", rule.id);
        }
        text
    }

    pub(super) fn of_tool(tool: Option<(String, String)>) -> Self {
        Self { tool, ..Self::default() }
    }

    pub(super) fn push(&mut self, finding: Diagnostic, limit: usize) {
        self.has_errors |= finding.level == Level::Error && finding.suppression.is_none();
        if self.list.len() < limit {
            self.list.push(finding);
        } else {
            self.left_out += 1;
        }
    }
}

impl Deref for Findings {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.list
    }
}

impl IntoIterator for Findings {
    type Item = Diagnostic;
    type IntoIter = vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

impl<'a> IntoIterator for &'a Findings {
    type Item = &'a Diagnostic;
    type IntoIter = slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.iter()
    }
}
