//! Turns stored values into text, in the manner of `Debug`.

use std::fmt::Write;
use std::time::Duration;

use super::encode::tag;
use super::{Missing, Value};

const REASONS: [Missing; 9] = [
    Missing::NoDebug,
    Missing::Skipped,
    Missing::NeedsShow,
    Missing::Owned,
    Missing::Shed,
    Missing::BuiltinOnly,
    Missing::FormatterFailed,
    Missing::StillRunning,
    Missing::NoRoom,
];

/// Splits what `Encoder::framed` wrote.
pub fn frames(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let (frame, rest) = rest.split_at_checked(usize::from(u16::from_le_bytes(*length)))?;
        bytes = rest;
        Some(frame)
    })
}

pub fn value(encoded: &[u8], type_name: &str) -> Value {
    if encoded == [tag::SECRET] {
        return Value::Redacted;
    }
    text(encoded)
        .map_or_else(|why| Value::Missing { type_name: type_name.to_owned(), why }, Value::Shown)
}

pub fn text(encoded: &[u8]) -> Result<String, Missing> {
    match encoded {
        [] => Err(Missing::NoRoom),
        [tag::MISSING, code] => {
            Err(REASONS.into_iter().find(|why| *why as u8 == *code).unwrap_or(Missing::NoRoom))
        }
        _ => {
            let mut decoder = Decoder { rest: encoded, text: String::new() };
            decoder.value();
            Ok(decoder.text)
        }
    }
}

/// What a formatter wrote, with no mark where it was cut.
pub fn raw_text(encoded: &[u8]) -> Option<&str> {
    match encoded {
        [tag::TEXT, _, _, _, text @ ..] => std::str::from_utf8(text).ok(),
        _ => None,
    }
}

/// Quotes the start of a string that is `length` bytes long.
pub fn quoted(known: &[u8], length: u64) -> String {
    let mut text = String::from('"');
    let is_cut = (known.len() as u64) < length;
    let mut chunks = known.utf8_chunks().peekable();
    while let Some(chunk) = chunks.next() {
        let valid = format!("{:?}", chunk.valid());
        text.push_str(&valid[1..valid.len() - 1]);
        // The cut may have split a character.
        if !is_cut || chunks.peek().is_some() {
            text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
        }
    }
    if is_cut { format!("{text}…\" ({length} bytes)") } else { text + "\"" }
}

struct Decoder<'a> {
    rest: &'a [u8],
    text: String,
}

impl<'a> Decoder<'a> {
    fn value(&mut self) {
        if self.whole_value().is_none() {
            self.rest = &[];
            self.text.push('…');
        }
    }

    fn whole_value(&mut self) -> Option<()> {
        let [kind] = self.take()?;
        let text = match kind {
            tag::UNSIGNED => self.word()?.to_string(),
            tag::SIGNED => (self.word()? as i64).to_string(),
            tag::WIDE_UNSIGNED => u128::from_le_bytes(self.take()?).to_string(),
            tag::WIDE_SIGNED => i128::from_le_bytes(self.take()?).to_string(),
            tag::F32 => format!("{:?}", f32::from_bits(self.word()? as u32)),
            tag::F64 => format!("{:?}", f64::from_bits(self.word()?)),
            tag::BOOL => (self.word()? != 0).to_string(),
            tag::CHAR => format!("{:?}", char::from_u32(self.word()? as u32)?),
            tag::ADDRESS => format!("{:#x}", self.word()?),
            tag::DURATION => {
                format!("{:?}", Duration::from_nanos_u128(u128::from_le_bytes(self.take()?)))
            }
            tag::BYTES => format!("[{} bytes]", self.word()?),
            tag::NONE => "None".to_owned(),
            tag::STRING => {
                let length = self.word()?;
                quoted(self.counted()?, length)
            }
            tag::TEXT => {
                let [was_cut] = self.take()?;
                let length = usize::from(u16::from_le_bytes(self.take()?));
                // A copy may have had less room than the original.
                let text = self.rest.split_off(..length.min(self.rest.len()))?;
                let is_cut = was_cut != 0 || text.len() < length;
                text.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned()
                    + if is_cut { "…" } else { "" }
            }
            tag::LIST => return self.elements(kind, "[", "]"),
            tag::SET | tag::MAP => return self.elements(kind, "{", "}"),
            tag::TUPLE => return self.elements(kind, "(", ")"),
            tag::SOME => return self.around("Some(", ")"),
            tag::OK => return self.around("Ok(", ")"),
            tag::ERR => return self.around("Err(", ")"),
            tag::RANGE => return self.around("", "..").and_then(|()| self.around("", "")),
            tag::RANGE_INCLUSIVE => {
                return self.around("", "..=").and_then(|()| self.around("", ""));
            }
            _ => return None,
        };
        self.text.push_str(&text);
        Some(())
    }

    fn around(&mut self, before: &str, after: &str) -> Option<()> {
        self.text.push_str(before);
        self.value();
        self.text.push_str(after);
        Some(())
    }

    fn elements(&mut self, kind: u8, open: &str, close: &str) -> Option<()> {
        let (length, mut shown) = (self.word()?, 0);
        self.text.push_str(open);
        while self.rest.first().is_some_and(|next| *next != tag::END) {
            self.around(if shown == 0 { "" } else { ", " }, "");
            if kind == tag::MAP {
                self.around(": ", "");
            }
            shown += 1;
        }
        self.take::<1>();
        if shown < length {
            let comma = if shown == 0 { "" } else { ", " };
            write!(self.text, "{comma}… {} more", length - shown).ok()?;
        } else if kind == tag::TUPLE && length == 1 {
            self.text.push(',');
        }
        self.text.push_str(close);
        Some(())
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*taken)
    }

    fn word(&mut self) -> Option<u64> {
        self.take().map(u64::from_le_bytes)
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = u16::from_le_bytes(self.take()?);
        self.rest.split_off(..usize::from(length))
    }
}
