//! Converts between three ways to count columns, without keeping the text.

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy)]
pub enum Unit {
    /// What locations count.
    CodePoint = 1,
    /// What source maps count.
    Utf16,
    /// What the location of a panic counts.
    Display,
}

/// For each character that is not one column in every unit: its line, and the column after it in
/// each unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Columns(Vec<[u32; 4]>);

impl Columns {
    /// Converts between all units.
    #[inline]
    pub fn of_generated(text: &str) -> Self {
        Self::of(text, |character| match character {
            '\t' => 4,
            // The compiler counts the marks that change the direction of text as visible.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => 1,
            _ => character.width().unwrap_or(1) as u32,
        })
    }

    /// Converts between code points and UTF-16, which is all that an origin needs.
    #[inline]
    pub fn of_source(text: &str) -> Self {
        Self::of(text, |_| 1)
    }

    fn of(text: &str, width: impl Fn(char) -> u32) -> Self {
        let mut irregular = Vec::new();
        for (text, line) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            if text.is_ascii() && !text.contains('\t') {
                continue;
            }
            let (mut utf16, mut display) = (1, 1);
            for (character, after) in text.chars().zip(2..) {
                let size = (character.len_utf16() as u32, width(character));
                (utf16, display) = (utf16 + size.0, display + size.1);
                if size != (1, 1) {
                    irregular.push([line, after, utf16, display]);
                }
            }
        }
        Self(irregular)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn convert(&self, line: u32, column: u32, from: Unit, to: Unit) -> u32 {
        let (from, to) = (from as usize, to as usize);
        let passed = self.0.partition_point(|known| (known[0], known[from]) <= (line, column));
        match self.0[..passed].last() {
            Some(known) if known[0] == line => {
                known[to].saturating_add(column.saturating_sub(known[from]))
            }
            _ => column,
        }
    }
}
