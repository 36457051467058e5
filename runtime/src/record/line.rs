//! The lines of a record file. Each is a JSON object: a short head, and last a `body`, which a
//! reader needs to parse only for findings that are new to it.

use std::borrow::Cow;
use std::io;

use serde::{Deserialize, Serialize};

use super::process::Process;
use super::stored::{Wire, is_default};
use crate::diagnostic::Level;

pub(super) const FORMAT: &str = "diagnose-records";
pub(super) const VERSION: u64 = 1;
/// Parts a head from its body. It cannot occur inside a JSON string, where quotes are escaped.
pub(super) const BODY_KEY: &str = r#","body":"#;

/// The first line.
#[derive(Serialize)]
pub(super) struct Header<'a> {
    pub format: &'a str,
    pub version: u64,
    pub process: &'a Process,
}

/// What every later line starts with.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Head<'a> {
    pub kind: Kind,
    /// A finding's fingerprint or a guard's id.
    #[serde(with = "hex")]
    pub id: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: Wire<Level>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub thread: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub suppressed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub debug_lead: Cow<'a, str>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    #[default]
    Finding,
    Repeats,
    Candidate,
    Guard,
}

/// Appends a whole line to `out`.
pub(super) fn encode(
    out: &mut Vec<u8>,
    head: &Head<'_>,
    body: Option<impl Serialize>,
) -> io::Result<()> {
    out.append(&mut json(head)?);
    if let Some(body) = body {
        out.pop();
        out.extend_from_slice(BODY_KEY.as_bytes());
        out.append(&mut json(&body)?);
        out.push(b'}');
    }
    out.push(b'\n');
    Ok(())
}

pub(super) fn json(value: &impl Serialize) -> io::Result<Vec<u8>> {
    serde_json_wasm::to_vec(value).map_err(io::Error::other)
}

/// Many JSON readers round numbers of 64 bits, so ids are text.
mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(id: &u64, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{id:016x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
        u64::from_str_radix(&String::deserialize(input)?, 16).map_err(D::Error::custom)
    }
}
