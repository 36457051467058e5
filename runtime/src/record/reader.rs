//! Reads a record file line by line.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::marker::PhantomData;
use std::path::Path;
use std::{error, fmt};

use serde::Deserialize;

use super::line::{BODY_KEY, FORMAT, Head, Kind, VERSION};
use super::stored::Stored;
use super::{Coverage, Process};
use crate::diagnostic::{Diagnostic, Level};

/// A longer line is refused.
const MAX_LINE_BYTES: u64 = 16 << 20;
/// A longer first line is no header.
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// The records of one file, in order. It holds one line at a time.
#[derive(Debug)]
pub struct Reader {
    input: BufReader<File>,
    process: Process,
    line: Vec<u8>,
    line_number: u64,
}

/// One line of a record file.
#[derive(Debug)]
#[non_exhaustive]
pub enum Record<'a> {
    /// A finding in full.
    Finding(Occurrence<'a>, Body<'a, Diagnostic>),
    /// More occurrences of an earlier finding.
    Repeats(Occurrence<'a>),
    /// An error that may have ended its thread, and how its `Debug` text starts.
    Candidate(Occurrence<'a>, Body<'a, Diagnostic>, Cow<'a, str>),
    /// What became of a guard.
    Guard(Body<'a, Coverage>),
}

/// What it takes to count a finding.
#[derive(Debug)]
#[non_exhaustive]
pub struct Occurrence<'a> {
    /// Its [`Diagnostic::fingerprint`].
    pub fingerprint: u64,
    /// Its level.
    pub level: Level,
    /// The name of its thread.
    pub thread: Option<Cow<'a, str>>,
    /// How often it happened.
    pub count: u64,
    /// Whether the source suppresses it.
    pub suppressed: bool,
}

/// The bulk of a record, not yet parsed.
#[derive(Debug)]
pub struct Body<'a, T> {
    json: &'a [u8],
    id: u64,
    line_number: u64,
    content: PhantomData<T>,
}

/// Why a file or a record could not be read.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The system refused.
    Io(io::Error),
    /// The file is something else.
    Foreign,
    /// The file has this format version, which only a later release reads.
    Newer(u64),
    /// The file ends in the middle of this line.
    CutOff(u64),
    /// This line is not a record. Reading can go on.
    Damaged(u64),
    /// This line is longer than 16 MiB. Reading can go on.
    TooLong(u64),
    /// None of this flight file can be read, for this reason.
    Flight(&'static str),
}

impl Reader {
    /// Opens a file and checks its first line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut input = BufReader::with_capacity(64 << 10, File::open(path)?);
        let mut line = Vec::new();
        input.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
        let process = header(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))?;
        Ok(Self { input, process, line, line_number: 1 })
    }

    /// The process that wrote the file.
    pub fn process(&self) -> &Process {
        &self.process
    }

    /// The next record, or `None` at the end.
    #[inline]
    pub fn read(&mut self) -> Result<Option<Record<'_>>, Error> {
        loop {
            self.line.clear();
            self.line_number += 1;
            let mut input = self.input.by_ref().take(MAX_LINE_BYTES);
            if input.read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            if input.limit() == 0 && !self.line.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
                return Err(Error::TooLong(self.line_number));
            }
            if !self.line.trim_ascii_end().is_empty() {
                break;
            }
        }
        // Without its line end, a line is whole only if all of it is JSON.
        if !self.line.ends_with(b"\n")
            && serde_json_wasm::from_slice::<serde::de::IgnoredAny>(&self.line).is_err()
        {
            return Err(Error::CutOff(self.line_number));
        }
        parse(&mut self.line, self.line_number).map(Some).ok_or(Error::Damaged(self.line_number))
    }
}

#[inline]
fn header(line: &[u8]) -> Result<Process, Error> {
    /// A later version may describe its process in another way.
    #[derive(Deserialize)]
    struct Start<P> {
        format: Option<String>,
        version: Option<u64>,
        process: Option<P>,
    }

    let Ok(header) = serde_json_wasm::from_slice::<Start<serde::de::IgnoredAny>>(line) else {
        let start = format!(r#"{{"format":"{FORMAT}""#);
        let agrees = line.iter().zip(start.as_bytes()).all(|(byte, expected)| byte == expected);
        return Err(match (agrees, line.ends_with(b"\n")) {
            (true, false) => Error::CutOff(1),
            (true, true) => Error::Damaged(1),
            (false, _) => Error::Foreign,
        });
    };
    match header.version.filter(|_| header.format.as_deref() == Some(FORMAT)) {
        Some(VERSION) => {
            let whole = serde_json_wasm::from_slice::<Start<Process>>(line);
            whole.ok().and_then(|start| start.process).ok_or(Error::Damaged(1))
        }
        Some(version) if version > VERSION => Err(Error::Newer(version)),
        _ => Err(Error::Foreign),
    }
}

#[inline]
fn parse(line: &mut [u8], line_number: u64) -> Option<Record<'_>> {
    let (length, key) = (line.trim_ascii_end().len(), BODY_KEY.as_bytes());
    let (head, json) = match line.windows(key.len()).position(|window| window == key) {
        Some(at) => {
            line[at] = b'}';
            let body = line[at + key.len()..length].strip_suffix(b"}");
            (&line[..=at], body.filter(|body| body.ends_with(b"}")))
        }
        None => (&line[..length], None),
    };
    let Head { kind, id, level, count, thread, suppressed, debug_lead } =
        serde_json_wasm::from_slice(head).ok()?;
    let (level, thread) = (Level::load(level), Some(thread).filter(|name| !name.is_empty()));
    let occurrence = Occurrence { fingerprint: id, level, thread, count, suppressed };
    Some(match kind {
        Kind::Finding => Record::Finding(occurrence, Body::new(json?, id, line_number)),
        Kind::Repeats => Record::Repeats(occurrence),
        Kind::Candidate => {
            Record::Candidate(occurrence, Body::new(json?, id, line_number), debug_lead)
        }
        Kind::Guard => Record::Guard(Body::new(json?, id, line_number)),
    })
}

impl<'a, T> Body<'a, T> {
    fn new(json: &'a [u8], id: u64, line_number: u64) -> Self {
        Self { json, id, line_number, content: PhantomData }
    }

    /// The text as stored. Comparing it is much cheaper than parsing it.
    pub fn bytes(&self) -> &'a [u8] {
        self.json
    }

    fn load<S: Stored>(&self) -> Result<S, Error> {
        serde_json_wasm::from_slice(self.json)
            .map(S::load)
            .map_err(|_| Error::Damaged(self.line_number))
    }
}

// These are inline so that only programs that read records compile the parsers.
impl Body<'_, Diagnostic> {
    /// The finding.
    #[inline]
    pub fn parse(&self) -> Result<Diagnostic, Error> {
        let intact = |diagnostic: &Diagnostic| diagnostic.fingerprint() == self.id;
        Some(self.load()?).filter(intact).ok_or(Error::Damaged(self.line_number))
    }
}

impl Body<'_, Coverage> {
    /// The guard.
    #[inline]
    pub fn parse(&self) -> Result<Coverage, Error> {
        Ok(Coverage { id: self.id, ..self.load()? })
    }
}

impl<'a> From<&'a Diagnostic> for Occurrence<'a> {
    fn from(finding: &'a Diagnostic) -> Self {
        let Diagnostic { level, count, ref thread, ref suppression, .. } = *finding;
        let (thread, suppressed) = (thread.as_deref().map(Cow::from), suppression.is_some());
        Self { fingerprint: finding.fingerprint(), level, thread, count, suppressed }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Foreign => f.write_str("not a record file of diagnose"),
            Self::Newer(version) => write!(
                f,
                "record format {version} is newer than format {VERSION}, which this release \
                 reads; update diagnose"
            ),
            Self::CutOff(line) => write!(f, "cut off in the middle of line {line}"),
            Self::Damaged(line) => write!(f, "line {line} is damaged"),
            Self::Flight(reason) => f.write_str(reason),
            Self::TooLong(line) => write!(f, "line {line} is longer than 16 MiB"),
        }
    }
}

impl error::Error for Error {}
