//! A summary for the page of a CI job. The program's text stands only in code, which has no markup.

use std::fmt::Write;

use diagnose::terminal;

use super::{Finding, Run};
use crate::output::counted;

/// GitHub takes 1 MiB for a step's summary.
const MAX_BYTES: usize = 900_000;
const MAX_FINDINGS: usize = 100;
const MAX_WARNINGS: usize = 20;

/// The tally, the warnings, and the most severe findings.
pub fn summary(run: &Run) -> String {
    let mut page = format!("## diagnose: {}\n\n", run.tally());
    if let Some(guards) = run.guard_tally() {
        let _ = writeln!(page, "Guards: {guards}.\n");
    }
    for warning in run.warnings.iter().take(MAX_WARNINGS) {
        let _ = writeln!(page, "Warning: {}\n", code(warning));
    }
    if run.warnings.len() > MAX_WARNINGS {
        let _ =
            writeln!(page, "And {}.\n", counted(run.warnings.len() - MAX_WARNINGS, "more warning"));
    }
    let mut left = run.active().count();
    for finding in run.active().take(MAX_FINDINGS) {
        let section = section(finding);
        if page.len() + section.len() > MAX_BYTES {
            break;
        }
        page += &section;
        left -= 1;
    }
    if left > 0 {
        let _ = writeln!(page, "Left out here: {}.", counted(left, "less severe finding"));
    }
    page
}

fn section(Finding { diagnostic, new }: &Finding) -> String {
    let state = new.map_or("", |new| if new { " (new)" } else { " (unchanged)" });
    let (rule, place) = (code(&diagnostic.rule.id), code(&diagnostic.location.to_string()));
    let report = terminal::render(diagnostic);
    let fence = fence(&report, 3);
    format!(
        "### {} {rule} at {place}{state}\n\n{fence}text\n{report}\n{fence}\n\n",
        diagnostic.level
    )
}

fn code(text: &str) -> String {
    let text = terminal::escape(&text[..text.floor_char_boundary(2_000)]);
    let fence = fence(&text, 1);
    let space = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// More backticks than any run of them in `text`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
