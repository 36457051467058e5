//! The flight file: a header, the state of the process, and then rings and descriptions.

use std::fmt::{self, Display};
use std::fs::{File, OpenOptions};
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::cell::{self, BYTES, Cell, kind};
use super::clock::{CLOCK, Clock};
use super::description;
use super::ring::Ring;
use crate::site::Function;

pub const MAGIC: &[u8; 16] = b"diagnose-flight\n";
pub const VERSION: u64 = 1;
/// How the name of a mapped file ends.
pub const EXTENSION: &str = "flight";
/// How the name of a signal handler's file ends. It has the same format.
pub const CRASH_EXTENSION: &str = "crash";
/// The first word of a header that holds the program's name.
pub const PROGRAM: usize = 7;

/// Set if records are kept.
pub static DESTINATION: OnceLock<Destination> = OnceLock::new();

/// Where this process and its forked children put their files.
pub struct Destination {
    pub folder: PathBuf,
    /// The same as in the name of the record file.
    pub salt: u64,
    pub program: String,
    /// The most that a file may hold before the system sends a signal.
    pub size_limit: fn() -> Option<u64>,
}

/// The second cell of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Exited,
    /// It died, and another file tells how.
    Reported,
    /// A signal ended it.
    Died(Death),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Death {
    /// An index into `CAUSES`, since the numbers of signals differ between systems.
    pub cause: u8,
    /// The clock as it happened.
    pub ticks: u64,
    /// The number of the thread that got the signal.
    pub thread: u32,
}

pub const CAUSES: [&str; 6] = [
    "stack overflow",
    "invalid memory access (SIGSEGV)",
    "bus error (SIGBUS)",
    "illegal instruction (SIGILL)",
    "arithmetic fault (SIGFPE)",
    "aborted (SIGABRT)",
];

impl State {
    pub fn encode(self) -> Cell {
        let mut cell = [0; _];
        cell[0] = kind::STATE.into();
        cell[1..5].copy_from_slice(&match self {
            Self::Running => [0; 4],
            Self::Exited => [1, 0, 0, 0],
            Self::Reported => [2, 0, 0, 0],
            Self::Died(Death { cause, ticks, thread }) => [3, cause.into(), ticks, thread.into()],
        });
        cell::sealed(cell)
    }

    pub fn decode(cell: &Cell) -> Option<Self> {
        let died =
            Self::Died(Death { cause: cell[2] as u8, ticks: cell[3], thread: cell[4] as u32 });
        [Self::Running, Self::Exited, Self::Reported, died]
            .get(usize::try_from(cell[1]).ok()?)
            .copied()
    }
}

/// All the files of a process have one stem. It does not allocate.
pub fn name(salt: u64, extension: &str) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}-{salt:016x}.{extension}", std::process::id()))
}

/// Without a clock, the file holds no times.
pub fn header(program: &str, clock: Option<&Clock>) -> Cell {
    let mut bytes = [0; BYTES];
    bytes[..MAGIC.len()].copy_from_slice(MAGIC);
    let program = &program.as_bytes()[..program.floor_char_boundary(8 * (cell::CHECK - PROGRAM))];
    bytes[8 * PROGRAM..][..program.len()].copy_from_slice(program);
    let mut cell = cell::from_bytes(&bytes);
    (cell[2], cell[3]) = (VERSION, std::process::id().into());
    if let Some(Clock { origin, nanos_per_tick, began }) = clock {
        cell[4..PROGRAM].copy_from_slice(&[
            *origin,
            nanos_per_tick.to_bits(),
            began.as_nanos() as u64,
        ]);
    }
    cell::sealed(cell)
}

pub struct FlightFile {
    destination: &'static Destination,
    say: fn(&str),
    file: File,
    /// Its lock tells readers that the process lives. That of `file` would last as long as any
    /// forked child has the pages.
    #[cfg(unix)]
    witness: File,
    length: AtomicU64,
    has_complained: AtomicBool,
}

impl FlightFile {
    pub fn create(destination: &'static Destination, say: fn(&str)) -> Option<Self> {
        let path = destination.folder.join(name(destination.salt, EXTENSION).to_string());
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let created =
            options.read(true).write(true).create_new(true).open(&path).and_then(|file| {
                let created = Self {
                    destination,
                    say,
                    // A clone never takes the place of a standard stream that is closed.
                    file: file.try_clone()?,
                    #[cfg(unix)]
                    witness: File::open(&path)?
                        .try_clone()
                        .inspect(|witness| _ = witness.lock())?,
                    length: AtomicU64::new(0),
                    has_complained: AtomicBool::new(false),
                };
                let cells = [header(&destination.program, Some(&CLOCK)), State::Running.encode()];
                let written = cells.iter().try_for_each(|cell| created.append(cell));
                written.inspect_err(|_| _ = std::fs::remove_file(&path)).map(|()| created)
            });
        created.map_err(|error| complain(destination, say, &error)).ok()
    }

    /// A signal handler may call it.
    pub fn set_state(&self, state: State) {
        let _ = self.write_at(&cell::to_bytes(&state.encode()), BYTES as u64);
    }

    pub fn describe(&self, function: &Function) {
        let mut written = Ok(());
        description::cells(function, |cell| {
            if written.is_ok() {
                written = self.append(cell);
            }
        });
        self.or_complain(written);
    }

    /// The zeros are written first, so that a full disk is an error now and not a fault later.
    pub fn add_ring(&self, calls: usize) -> Option<Ring> {
        static ZEROS: [u8; 16 << 10] = [0; _];
        let bytes = Ring::bytes(calls);
        let mapped = self.reserve(bytes).and_then(|start| {
            for done in (0..bytes).step_by(ZEROS.len()) {
                self.write_at(&ZEROS[..ZEROS.len().min(bytes - done)], start + done as u64)?;
            }
            memmap2::MmapOptions::new().offset(start).len(bytes).map_raw(&self.file)
        });
        let mapped = std::mem::ManuallyDrop::new(self.or_complain(mapped)?);
        // SAFETY: the pages are never unmapped, and `reserve` gives each stretch once, at a
        // multiple of 128.
        Some(unsafe { Ring::at(mapped.as_mut_ptr(), calls) })
    }

    /// For a forked child, which never uses or drops this again.
    #[cfg(unix)]
    pub fn leave_to_parent(&self) {
        // SAFETY: the descriptor is ours, and nothing will close it a second time.
        unsafe { libc::close(std::os::fd::AsRawFd::as_raw_fd(&self.witness)) };
    }

    fn append(&self, cell: &Cell) -> io::Result<()> {
        self.write_at(&cell::to_bytes(cell), self.reserve(BYTES)?)
    }

    fn reserve(&self, bytes: usize) -> io::Result<u64> {
        let limit = (self.destination.size_limit)().unwrap_or(u64::MAX);
        let grown = |length: u64| Some(length + bytes as u64).filter(|end| *end <= limit);
        self.length
            .fetch_update(Relaxed, Relaxed, grown)
            .map_err(|_| io::ErrorKind::FileTooLarge.into())
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        cfg_select! {
            unix => std::os::unix::fs::FileExt::write_all_at(&self.file, bytes, offset),
            windows => match std::os::windows::fs::FileExt::seek_write(&self.file, bytes, offset)? {
                written if written == bytes.len() => Ok(()),
                _ => Err(io::ErrorKind::WriteZero.into()),
            },
            _ => {
                let _ = (bytes, offset);
                Err(io::ErrorKind::Unsupported.into())
            }
        }
    }

    fn or_complain<T>(&self, result: io::Result<T>) -> Option<T> {
        if let Err(error) = &result
            && !self.has_complained.swap(true, Relaxed)
        {
            complain(self.destination, self.say, error);
        }
        result.ok()
    }
}

fn complain(destination: &Destination, say: fn(&str), error: &io::Error) {
    let folder = &destination.folder;
    say(&format!("cannot record calls in {folder:?}: {error}; they are kept in memory"));
}
