//! Keeps the program's text visible and of bounded size.

use diagnose::terminal;

/// A list is cut after this many entries.
pub const MAX_ENTRIES: usize = 200;

/// Spells out control characters and bidirectional marks, but for tabs and line ends. It is given
/// finished markup, which has none of its own, so that no field can be forgotten.
pub fn visible(markup: &str) -> String {
    let mut visible = String::with_capacity(markup.len());
    for line in markup.lines() {
        for (index, part) in line.split('\t').enumerate() {
            visible.extend((index > 0).then_some('\t'));
            visible += &terminal::escape(part);
        }
        visible.push('\n');
    }
    visible
}

/// The entries of a list that are shown.
pub fn first<T>(entries: &[T]) -> &[T] {
    &entries[..entries.len().min(MAX_ENTRIES)]
}

/// `text` on one line of at most `limit` characters, and then `…` if there was more.
pub fn short(text: &str, limit: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = terminal::escape(&line);
    match line.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into_owned(),
    }
}

/// The parts of an author's prose, each with whether it stood between backticks.
pub fn prose(text: &str) -> Vec<(bool, &str)> {
    if text.matches('`').count() % 2 == 1 {
        return vec![(false, text)];
    }
    [false, true].into_iter().cycle().zip(text.split('`')).collect()
}
