//! Units as JSON. `docs/ir.md` describes the format.

mod stored;

use std::fmt;

use serde::{Deserialize, Deserializer, de};

use super::{Slice, Unit, printable};
use crate::on_demand::on_demand;
use stored::StoredUnit;

const FORMAT: &str = "diagnose-ir";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 256 << 20;
/// An object of two bytes takes dozens in memory.
const MAX_OBJECTS: usize = 10_000_000;
/// Each origin gets a copy of the unit's path. This bounds them together.
const MAX_PATH_BYTES: usize = 1 << 30;

/// Why a text is not a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JsonError {
    /// It has over 256 MiB or 10 million objects, or its origins would hold over 1 GiB of paths.
    TooLarge,
    /// A later release wrote it, in this version of the format.
    Version(u32),
    /// It is not UTF-8 or not JSON, nests too deep, or lacks a field. The text says where.
    Malformed(String),
    /// It refers to something that it does not hold. The text names the statement or context.
    Invalid(String),
}

impl Unit {
    /// The unit in the latest version of its format. Snippets are left out.
    #[inline]
    pub fn to_json(&self) -> String {
        write(&StoredUnit::store(self, None))
    }

    /// The whole unit, with `slice` in a field that [`from_json`](Self::from_json) ignores.
    #[inline]
    pub fn slice_to_json(&self, slice: &Slice) -> String {
        write(&StoredUnit::store(self, Some(slice)))
    }

    /// Reads what any release's [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, JsonError> {
        let json = json.as_ref();
        on_demand(|| read(json))
    }
}

#[inline]
fn write(unit: &StoredUnit<'_>) -> String {
    on_demand(|| {
        serde_json_wasm::to_string(unit)
            .expect("it has no map, no float, and nothing that can fail")
    })
}

#[inline]
fn read(json: &[u8]) -> Result<Unit, JsonError> {
    if json.len() > MAX_BYTES {
        return Err(JsonError::TooLarge);
    }
    let objects = json.iter().filter(|byte| **byte == b'{').count();
    if objects > MAX_OBJECTS {
        return Err(JsonError::TooLarge);
    }
    let json = str::from_utf8(json)
        .map_err(|error| JsonError::Malformed(format!("it is not UTF-8 text: {error}")))?
        .trim_start_matches('\u{feff}');
    let stored = match serde_json_wasm::from_str(json) {
        Ok(Located(stored)) => stored,
        Err(error) => {
            // Another format or version is the better explanation.
            if let Ok(Header { format, version }) = serde_json_wasm::from_str(json) {
                check_header(&format, version)?;
            }
            return Err(JsonError::Malformed(error.to_string()));
        }
    };
    check_header(&stored.format, stored.version)?;
    if stored.file().len().saturating_mul(objects) > MAX_PATH_BYTES {
        return Err(JsonError::TooLarge);
    }
    let unit = stored.load();
    unit.validate().map_err(JsonError::Invalid)?;
    Ok(unit)
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

fn check_header(format: &str, version: u32) -> Result<(), JsonError> {
    match (format, version) {
        (FORMAT, VERSION) => Ok(()),
        (FORMAT, 0) => Err(JsonError::Malformed("there is no version 0".into())),
        (FORMAT, later) => Err(JsonError::Version(later)),
        _ => Err(JsonError::Malformed(format!("its `format` is not `{FORMAT}`"))),
    }
}

/// Puts the path to the faulty value into an error, as the parser gives no position.
struct Located(StoredUnit<'static>);

impl<'de> Deserialize<'de> for Located {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        let located = |error: serde_path_to_error::Error<D::Error>| {
            let path = error.path().to_string();
            let path = path.trim_end_matches(['.', '?']);
            let shown = &path[..path.floor_char_boundary(120)];
            let more = if shown.len() < path.len() { "…" } else { "" };
            match path {
                "" => error.into_inner(),
                _ => de::Error::custom(format_args!("in `{shown}{more}`: {}", error.inner())),
            }
        };
        serde_path_to_error::deserialize(parser).map(Self).map_err(located)
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot read the IR: ")?;
        match self {
            Self::TooLarge => write!(
                f,
                "it has over {} MiB, {MAX_OBJECTS} objects, or {} MiB of paths in its origins",
                MAX_BYTES >> 20,
                MAX_PATH_BYTES >> 20
            ),
            Self::Version(found) => {
                write!(
                    f,
                    "it is version {found}, and this release reads {VERSION}; update diagnose"
                )
            }
            Self::Malformed(reason) | Self::Invalid(reason) => printable(reason).fmt(f),
        }
    }
}

impl std::error::Error for JsonError {}
