//! Appends records to a file of this process's own.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::line::{self, FORMAT, Head, Header, Kind, VERSION};
use super::stored::Storing;
use super::{Coverage, EXTENSION, Process};
use crate::diagnostic::{Diagnostic, Level};
use crate::recorder::file::{self, Destination};

/// The record file of this process. Each call is one append and takes no lock, so threads can
/// share it, and what was written outlives a crash.
#[derive(Debug)]
pub struct Writer {
    folder: PathBuf,
    /// Keeps apart equal process ids from different machines and containers.
    salt: u64,
    owner: Process,
    file: File,
    /// A write failed, and may have left half a line.
    torn: AtomicBool,
}

impl Writer {
    /// Creates `folder` if need be, and in it a new file that only this user can read.
    pub fn create(folder: impl AsRef<Path>) -> io::Result<Self> {
        let folder = path::absolute(folder)?;
        fs::create_dir_all(&folder)?;
        let (salt, owner) = (RandomState::new().hash_one(0), Process::current());
        let file = start(&file_path(&folder, salt), &owner)?;
        Ok(Self { folder, salt, owner, file, torn: AtomicBool::new(false) })
    }

    /// The file that the calling process writes to. After a `fork`, the child has another.
    pub fn path(&self) -> PathBuf {
        file_path(&self.folder, self.salt)
    }

    /// Where flight files go, so that their names match that of this file.
    pub(crate) fn destination(&self) -> Destination {
        let (folder, program) = (self.folder.clone(), self.owner.program.clone());
        Destination { folder, salt: self.salt, program, size_limit }
    }

    /// Records a finding in full.
    pub fn finding(&self, diagnostic: &Diagnostic) -> io::Result<()> {
        self.record(&head(Kind::Finding, diagnostic), Some(diagnostic))
    }

    /// Records `count` more occurrences of a finding that was recorded in full before.
    pub fn repeats(
        &self,
        fingerprint: u64,
        level: Level,
        thread: Option<&str>,
        count: u64,
    ) -> io::Result<()> {
        let (level, thread) = (level.into(), thread.unwrap_or_default().into());
        let kind = Kind::Repeats;
        self.record(&Head { kind, id: fingerprint, level, count, thread, ..Head::default() }, None)
    }

    /// Records the error path that was still open when a thread ended. The tool makes it a
    /// finding only if that test or process failed with an `Error: …` whose text starts with
    /// `debug_lead` or contains the message.
    pub fn candidate(&self, diagnostic: &Diagnostic, debug_lead: &str) -> io::Result<()> {
        let head = Head { debug_lead: debug_lead.into(), ..head(Kind::Candidate, diagnostic) };
        self.record(&head, Some(diagnostic))
    }

    /// Records what became of guards. One may be recorded again, when there is more to say.
    pub fn guards(&self, guards: impl IntoIterator<Item = Coverage>) -> io::Result<()> {
        let mut lines = Vec::new();
        for guard in guards {
            let head = Head { kind: Kind::Guard, id: guard.id, ..Head::default() };
            line::encode(&mut lines, &head, Some(Storing(&guard)))?;
        }
        self.append(lines)
    }

    fn record(&self, head: &Head<'_>, diagnostic: Option<&Diagnostic>) -> io::Result<()> {
        let mut line = Vec::new();
        line::encode(&mut line, head, diagnostic.map(Storing))?;
        self.append(line)
    }

    fn append(&self, mut lines: Vec<u8>) -> io::Result<()> {
        if self.torn.swap(false, Relaxed) {
            lines.insert(0, b'\n');
        }
        let written = if process::id() == self.owner.id {
            write(&self.file, &lines)
        } else {
            self.file_of_child().and_then(|file| write(&file, &lines))
        };
        written.inspect_err(|_| self.torn.store(true, Relaxed))
    }

    /// Opened for each record: keeping it would take a lock, which a `fork` can leave held.
    fn file_of_child(&self) -> io::Result<File> {
        match start(&self.path(), &Process { id: process::id(), ..self.owner.clone() }) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                OpenOptions::new().append(true).open(self.path())
            }
            started => started,
        }
    }
}

fn head(kind: Kind, diagnostic: &Diagnostic) -> Head<'_> {
    Head {
        kind,
        id: diagnostic.fingerprint(),
        level: diagnostic.level.into(),
        count: diagnostic.count,
        thread: diagnostic.thread.as_deref().unwrap_or_default().into(),
        suppressed: diagnostic.suppression.is_some(),
        debug_lead: "".into(),
    }
}

fn file_path(folder: &Path, salt: u64) -> PathBuf {
    folder.join(file::name(salt, EXTENSION).to_string())
}

fn start(path: &Path, process: &Process) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // A clone never takes the place of a standard stream that is closed.
    let file = options.append(true).create_new(true).open(path)?.try_clone()?;
    let mut header = line::json(&Header { format: FORMAT, version: VERSION, process })?;
    header.push(b'\n');
    write(&file, &header)?;
    Ok(file)
}

fn write(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    // A write past `ulimit -f` would not just fail: its signal would end the program.
    if let Some(limit) = size_limit()
        && file.metadata()?.len() + bytes.len() as u64 > limit
    {
        return Err(ErrorKind::FileTooLarge.into());
    }
    file.write_all(bytes)
}

#[cfg(unix)]
#[allow(clippy::useless_conversion, reason = "the type of a limit differs between systems")]
fn size_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`, which the call only fills in.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &raw mut limit) };
    u64::try_from(limit.rlim_cur).ok().filter(|_| limit.rlim_cur != libc::RLIM_INFINITY)
}

#[cfg(not(unix))]
fn size_limit() -> Option<u64> {
    None
}
