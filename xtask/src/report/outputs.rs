//! Prints a run, and writes its files.

use std::env;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use diagnose::{Note, sarif, terminal};

use super::{Checkout, Finding, Options, Run, markdown};
use crate::output::{counted, replace, say};

/// The terminal gets no more findings, and no more warnings.
const MAX_PRINTED: usize = 50;

/// Prints the most severe findings, the warnings and the tally.
pub fn print(run: &Run) {
    let _ = writeln!(std::io::stderr());
    for Finding { diagnostic, new } in run.active().take(MAX_PRINTED) {
        let mut diagnostic = diagnostic.clone();
        let state = new
            .map(|new| if new { "new since the baseline" } else { "unchanged since the baseline" });
        diagnostic.notes.extend(state.map(|text| Note { text: text.into(), children: Vec::new() }));
        terminal::print(&diagnostic);
    }
    run.warnings
        .iter()
        .take(MAX_PRINTED)
        .for_each(|warning| say("warning", terminal::escape(warning)));
    for (count, noun) in
        [(run.active().count(), "more finding"), (run.warnings.len(), "more warning")]
    {
        if count > MAX_PRINTED {
            say("not printed", counted(count - MAX_PRINTED, noun));
        }
    }
    say("findings", run.tally());
    if let Some(guards) = run.guard_tally() {
        say("guards", guards);
    }
}

/// Writes every file that it can, and fails if there is one that it cannot.
pub fn write(run: &mut Run, checkout: &Checkout, options: &Options) -> Result<()> {
    let path = |given: &Option<PathBuf>, name| given.clone().unwrap_or(checkout.output.join(name));
    let sarif = write_sarif(run, path(&options.sarif, "report.sarif"), options);
    let markdown = write_text(path(&options.markdown, "report.md"), &markdown::summary(run));
    let html = write_text(path(&options.html, "report.html"), &crate::html::page(run));
    sarif.and(markdown).and(html)
}

/// Adds what it had to cut to the run's warnings.
fn write_sarif(run: &mut Run, path: PathBuf, options: &Options) -> Result<()> {
    let on_github = env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
    let mut log = sarif::Log::new("diagnose", env!("CARGO_PKG_VERSION"))
        .home_page("https://docs.rs/diagnose")
        .upload_limits(true)
        .omit_suppressed(options.omit_suppressed || on_github)
        .warnings(run.warnings.clone());
    if options.baseline.is_some() {
        let unchanged = run.findings.iter().filter(|finding| finding.new == Some(false));
        log = log.baseline(unchanged.map(|finding| finding.diagnostic.fingerprint()));
    }
    let diagnostics = run.findings.iter().map(|finding| &finding.diagnostic);
    let cuts = replace(&path, |file| log.write(diagnostics, file))?;
    cuts.iter().for_each(|cut| say("warning", cut));
    run.warnings.splice(..0, cuts);
    say("wrote", path.display());
    Ok(())
}

fn write_text(path: PathBuf, text: &str) -> Result<()> {
    replace(&path, |file| file.write_all(text.as_bytes()))?;
    say("wrote", path.display());
    Ok(())
}
