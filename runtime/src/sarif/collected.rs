//! The log of a collector.

use super::Log;
use crate::diagnostic::{DuplicateRule, Findings, duplicate_of};

impl Findings {
    /// These findings as compact SARIF, under the name of the collector's tool.
    ///
    /// # Errors
    /// If a finding's rule shares its id with another rule, since a log could not tell them apart.
    #[inline]
    pub fn to_sarif(&self) -> Result<String, DuplicateRule> {
        Ok(self.sarif_log()?.to_string(self))
    }

    /// The log that [`to_sarif`](Self::to_sarif) writes, to be indented, compressed or compared
    /// with a baseline: `findings.sarif_log()?.pretty(true).write(&findings, file)`.
    ///
    /// # Errors
    /// As for `to_sarif`.
    #[inline]
    pub fn sarif_log(&self) -> Result<Log, DuplicateRule> {
        if let Some(duplicate) = self.iter().find_map(|finding| duplicate_of(&finding.rule.id)) {
            return Err(duplicate.clone());
        }
        let log = match &self.tool {
            Some((name, version)) => Log::new(name, version),
            None => Log::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")),
        };
        let left_out = Some(self.left_out()).filter(|&count| count > 0);
        let warning = |count| format!("findings left out past the collector's limit: {count}");
        Ok(log.warnings(left_out.map(warning)))
    }
}
