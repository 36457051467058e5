//! Reads a flight file, which may be damaged, or still being written.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use super::Error;
use crate::recorder::History;
use crate::recorder::cell::{self, BYTES, Cell, Piece, kind};
use crate::recorder::clock::Clock;
use crate::recorder::description::Description;
use crate::recorder::entry::Entry;
use crate::recorder::file::{self, MAGIC, PROGRAM, State, VERSION};

/// A file with more whole cells is refused.
const MAX_CELLS: usize = 1 << 23;

/// What the flight recorder or the signal handler of one process has written.
pub struct Flight {
    pub(super) process_id: u32,
    pub(super) program: String,
    pub(super) clock: Clock,
    /// `None` if its cell is damaged.
    pub(super) state: Option<State>,
    pub(super) is_alive: bool,
    pub(super) entries: Vec<Entry>,
    pub(super) functions: HashMap<u32, Description>,
    pub(super) threads: BTreeMap<u32, String>,
    skipped: u64,
}

impl Flight {
    /// How the name of a mapped file ends.
    pub const EXTENSION: &str = file::EXTENSION;
    /// How the name of a signal handler's file ends.
    pub const CRASH_EXTENSION: &str = file::CRASH_EXTENSION;

    /// Reads a whole file. It is never mapped, so its writer can do no harm to the reader.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = File::open(path)?;
        // Asked first, so that a process that exits meanwhile does not look killed.
        let is_alive = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        Ok(Self { is_alive, ..Self::read(BufReader::with_capacity(256 << 10, file))? })
    }

    /// Reads the bytes of a file, whose process is taken to have ended.
    pub fn read(mut input: impl Read) -> Result<Self, Error> {
        let mut first = Vec::new();
        input.by_ref().take(BYTES as u64).read_to_end(&mut first)?;
        let mut flight = Self::from_header(&first)?;
        let (mut pieces, mut bytes) = (BTreeMap::new(), [0; BYTES]);
        while input.read(&mut bytes[..1])? == 1 {
            match input.read_exact(&mut bytes[1..]) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => flight.skipped += 1,
                read => read.map(|()| flight.add(&cell::from_bytes(&bytes), &mut pieces))?,
            }
            if flight.entries.len() + flight.threads.len() + pieces.len() > MAX_CELLS {
                return Err(Error::Flight("it holds more than 8,388,608 cells"));
            }
        }
        for pieces in Vec::from_iter(pieces.values()).chunk_by(|a, b| a.owner == b.owner) {
            let row = pieces.iter().zip(0..=u16::MAX).take_while(|(it, index)| it.index == *index);
            let text: Vec<u8> = row.flat_map(|(piece, _)| piece.text()).copied().collect();
            let description = Description::parse(&String::from_utf8_lossy(&text));
            flight.functions.extend(description.map(|it| (pieces[0].owner, it)));
        }
        Ok(flight)
    }

    /// The id of the process that wrote it.
    pub fn process_id(&self) -> u32 {
        self.process_id
    }

    /// The file name of that process's executable.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// What had to be skipped, unless the process is still writing.
    #[inline]
    pub fn damage(&self) -> Option<String> {
        let is_unknown =
            |it: &&Entry| it.function != 0 && !self.functions.contains_key(&it.function);
        let unknown = self.entries.iter().filter(is_unknown).count() as u64;
        match (self.state, self.skipped + unknown) {
            (None, _) => Some("it is damaged, and does not say how the process ended".into()),
            (_, count) if count == 0 || self.is_alive => None,
            (_, count) => Some(format!("skipped cells that are torn or damaged: {count}")),
        }
    }

    /// The calls of all threads.
    #[inline]
    pub fn history(&self) -> History {
        let describe = |key| self.functions.get(&key);
        let mut history =
            History::new(self.entries.clone(), describe, &self.clock, self.last_tick());
        history.threads.clone_from(&self.threads);
        history
    }

    /// The last moment at which the process is known to have lived.
    pub(super) fn last_tick(&self) -> u64 {
        let died = if let Some(State::Died(death)) = self.state { death.ticks } else { 0 };
        self.entries.iter().map(|entry| entry.start.max(entry.end)).fold(died, u64::max)
    }

    #[inline]
    fn from_header(bytes: &[u8]) -> Result<Self, Error> {
        if !bytes.starts_with(MAGIC) {
            return Err(Error::Foreign);
        }
        let damaged = || Error::Flight("its header is damaged");
        let header = cell::from_bytes(bytes.try_into().map_err(|_| damaged())?);
        cell::kind_of(&header).ok_or_else(damaged)?;
        if header[2] != VERSION {
            return Err(Error::Newer(header[2]));
        }
        let program = bytes[8 * PROGRAM..8 * cell::CHECK].split(|byte| *byte == 0).next();
        let (nanos_per_tick, began) = (f64::from_bits(header[5]), Duration::from_nanos(header[6]));
        Ok(Self {
            process_id: header[3] as u32,
            program: String::from_utf8_lossy(program.unwrap_or_default()).into_owned(),
            clock: Clock { origin: header[4], nanos_per_tick, began },
            state: None,
            is_alive: false,
            entries: Vec::new(),
            functions: HashMap::new(),
            threads: BTreeMap::new(),
            skipped: 0,
        })
    }

    #[inline]
    fn add(&mut self, cell: &Cell, pieces: &mut BTreeMap<(u32, u16), Piece>) {
        match cell::kind_of(cell) {
            Some(kind::CALL) => self.entries.push(Entry::decode(cell)),
            Some(kind::THREAD) => {
                let name = Piece::decode(cell);
                self.threads.insert(name.owner, String::from_utf8_lossy(name.text()).into_owned());
            }
            Some(kind::FUNCTION) => {
                let piece = Piece::decode(cell);
                pieces.insert((piece.owner, piece.index), piece);
            }
            Some(kind::STATE) => self.state = State::decode(cell),
            _ => self.skipped += u64::from(cell[0] != 0),
        }
    }
}

impl std::fmt::Debug for Flight {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "flight of {} ({}), {:?}", self.program, self.process_id, self.state)
    }
}
