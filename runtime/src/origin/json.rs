//! Stores maps as Source Map v3. What that format lacks goes into the field `x_diagnose`.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::columns::Columns;
use super::map::OriginMap;
use super::source::Source;
use super::{Error, mappings};
use crate::location::Seal;
use crate::table::{map_is_older, text_hash};

const EXTENSION_VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceMap<'a> {
    version: u32,
    #[serde(default, skip_serializing)]
    source_root: Option<String>,
    /// Of an index map, which has neither `sources` nor `mappings`.
    #[serde(default, skip_serializing)]
    sections: Option<IgnoredAny>,
    #[serde(default)]
    sources: Vec<Option<Cow<'a, str>>>,
    sources_content: Option<Vec<Option<Cow<'a, str>>>>,
    names: Option<Cow<'a, [String]>>,
    mappings: Option<Cow<'a, str>>,
    #[serde(rename = "x_diagnose")]
    extension: Option<Extension>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extension {
    version: u32,
    /// The hash of the generated text.
    generated: Option<String>,
    /// The hash of `mappings`, in which a damaged digit would otherwise move every later origin.
    checksum: String,
    /// The lengths of alternate runs of pieces that are not, and are, copies.
    verbatim: Vec<usize>,
    #[serde(skip_serializing_if = "Columns::is_empty")]
    columns: Columns,
    sources: Vec<SourceExtension>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SourceExtension {
    /// The line and column at which the file ends, and its hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    seal: Option<(u32, u32, u32)>,
    #[serde(skip_serializing_if = "Columns::is_empty")]
    columns: Columns,
}

impl OriginMap {
    /// Reads the map of the generated `file`: the same path plus `.map`. A stale map is refused.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, Error> {
        let (file, path) = (file.as_ref(), file.as_ref().with_added_extension("map"));
        check_size(fs::metadata(&path).map_err(Error::io(&path))?.len())?;
        let json = fs::read(&path).map_err(Error::io(&path))?;
        let text = fs::read_to_string(file).map_err(Error::io(file))?;
        parse(&json, &text)?.if_current(text_hash(&text), map_is_older(&path, file))
    }

    /// Reads a Source Map v3, from this crate or any other tool.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse(json.as_ref(), "")
    }

    /// The map as Source Map v3.
    #[inline]
    pub fn to_json(&self) -> String {
        let embeds = self.embeds_sources || cfg!(feature = "embed-source");
        let content = self.sources.iter().map(|source| {
            source.text().filter(|_| embeds || source.seal.is_none()).map(Cow::Borrowed)
        });
        let extend = |source: &Source| SourceExtension {
            seal: source.seal.map(|seal| (seal.end.0, seal.end.1, seal.hash)),
            columns: source.columns.clone(),
        };
        let runs = self.pieces.chunk_by(|a, b| a.verbatim == b.verbatim).map(<[_]>::len);
        let empty_first_run = self.pieces.first().filter(|piece| piece.verbatim).map(|_| 0);
        let mappings = mappings::encode(self);
        let map = SourceMap {
            version: 3,
            source_root: None,
            sections: None,
            sources: self.sources.iter().map(|source| Some(source.path.as_str().into())).collect(),
            sources_content: Some(content.collect()),
            names: Some(Cow::Borrowed(&self.names)),
            extension: Some(Extension {
                version: EXTENSION_VERSION,
                generated: self.hash.map(hex),
                checksum: checksum(&mappings),
                verbatim: empty_first_run.into_iter().chain(runs).collect(),
                columns: self.columns.clone(),
                sources: self.sources.iter().map(extend).collect(),
            }),
            mappings: Some(mappings.into()),
        };
        serde_json_wasm::to_string(&map).expect("strings and numbers always serialise")
    }

    /// Only the maps of other tools, which hold no hash, are judged by their age.
    pub(super) fn if_current(self, file_hash: u64, is_older: bool) -> Result<Self, Error> {
        let stale = self.hash.map_or(is_older, |hash| hash != file_hash);
        if stale { Err(Error::Stale) } else { Ok(self) }
    }
}

/// Only the `generated` text can tell how the columns of another tool's map are counted.
#[inline]
pub(super) fn parse(json: &[u8], generated: &str) -> Result<OriginMap, Error> {
    check_size(json.len() as u64)?;
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let stored: SourceMap<'_> = serde_json_wasm::from_slice(json).map_err(Error::corrupt)?;
    if stored.version != 3 {
        return Err(Error::corrupt(format_args!("its version is {}, not 3", stored.version)));
    }
    if stored.sections.is_some() {
        return Err(Error::corrupt("it is an index map (`sections`), which must be flattened"));
    }
    let mappings = stored.mappings.ok_or_else(|| Error::corrupt("it has no `mappings`"))?;
    let extension = match stored.extension {
        Some(extension) => extension.check(&mappings).map(|()| extension)?,
        None => Extension { columns: Columns::of_generated(generated), ..Extension::default() },
    };
    let root = stored.source_root.unwrap_or_default();
    let mut contents = stored.sources_content.into_iter().flatten();
    let mut extensions = extension.sources.into_iter();
    let sources = stored.sources.into_iter().map(|path| {
        let path = Path::new(&root).join(&*path.unwrap_or_default());
        let content = contents.next().flatten().unwrap_or_default();
        let mut source = Source::new(&path.to_string_lossy(), &content);
        if let Some(SourceExtension { seal, columns }) = extensions.next() {
            source.columns = columns;
            source.seal =
                seal.map(|(line, column, hash)| Seal { start: (1, 1), end: (line, column), hash });
        }
        source
    });
    let hash = extension.generated.map(|hash| u64::from_str_radix(&hash, 16));
    let mut map = OriginMap {
        sources: sources.collect(),
        names: stored.names.unwrap_or_default().into_owned(),
        hash: hash.transpose().map_err(Error::corrupt)?,
        columns: extension.columns,
        ..OriginMap::default()
    };
    map.embeds_sources = map.sources.iter().any(|it| it.seal.is_some() && it.text().is_some());
    mappings::decode(&mappings, &mut map)?;
    let mut rest = map.pieces.as_mut_slice();
    for (length, verbatim) in extension.verbatim.into_iter().zip([false, true].iter().cycle()) {
        let run =
            rest.split_off_mut(..length).ok_or_else(|| Error::corrupt("a piece is missing"))?;
        run.iter_mut().for_each(|piece| piece.verbatim = *verbatim);
    }
    Ok(map)
}

impl Extension {
    #[inline]
    fn check(&self, mappings: &str) -> Result<(), Error> {
        if self.version != EXTENSION_VERSION {
            return Err(Error::corrupt(format_args!(
                "`x_diagnose` has version {}, and this release reads version {EXTENSION_VERSION}",
                self.version
            )));
        }
        if self.checksum != checksum(mappings) {
            return Err(Error::corrupt("`mappings` does not match its checksum"));
        }
        Ok(())
    }
}

fn check_size(bytes: u64) -> Result<(), Error> {
    match bytes > MAX_BYTES {
        true => Err(Error::corrupt(format_args!("it is larger than {} MiB", MAX_BYTES >> 20))),
        false => Ok(()),
    }
}

/// FNV-1a over little-endian words, since byte by byte it would be a third of a map's reading.
#[inline]
fn checksum(text: &str) -> String {
    let (words, rest) = text.as_bytes().as_chunks();
    let words = words.iter().map(|word| u64::from_le_bytes(*word));
    let parts = words.chain(rest.iter().map(|byte| u64::from(*byte)));
    hex(parts
        .fold(0xcbf2_9ce4_8422_2325, |hash, part| (hash ^ part).wrapping_mul(0x0100_0000_01b3)))
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}
