//! The report as a flight file of its own, for the tool.

use std::ffi::CStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use super::calls::Evidence;
use super::output::Output;
use crate::recorder::cell::{self, Cell, kind};
use crate::recorder::clock::CLOCK;
use crate::recorder::file::{self, CRASH_EXTENSION, DESTINATION, Death, Destination, State};
use crate::recorder::{description, thread};

/// Tells whether the whole file was written.
pub fn write(death: Death, evidence: &Evidence) -> bool {
    let written = with_path(|destination, path| {
        let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL | libc::O_CLOEXEC;
        // SAFETY: the path ends with a zero.
        let descriptor = unsafe { libc::open(path.as_ptr(), flags, 0o600) };
        if descriptor < 0 {
            return false;
        }
        let mut out = Output::new(descriptor);
        cells(destination, death, evidence, |cell| out.put(&cell::to_bytes(cell)));
        let is_whole = out.flush();
        // SAFETY: the descriptor was opened above.
        unsafe { libc::close(descriptor) };
        is_whole
    });
    written == Some(true)
}

pub fn remove() {
    // SAFETY: the path ends with a zero.
    with_path(|_, path| unsafe { libc::unlink(path.as_ptr()) });
}

fn cells(
    destination: &Destination,
    death: Death,
    evidence: &Evidence,
    mut emit: impl FnMut(&Cell),
) {
    // Recent calls show that the clock has been measured.
    emit(&file::header(&destination.program, evidence.recent.get(0).map(|_| &*CLOCK)));
    emit(&State::Died(death).encode());
    emit(&thread::name().encode(kind::THREAD));
    let calls = evidence.running.iter().chain(evidence.recent.iter());
    for (index, (function, entry)) in calls.clone().enumerate() {
        if calls.clone().take(index).all(|(_, earlier)| earlier.function != entry.function) {
            description::cells(function, &mut emit);
        }
        emit(&entry.encode());
    }
}

fn with_path<T>(work: impl FnOnce(&Destination, &CStr) -> T) -> Option<T> {
    let destination = DESTINATION.get()?;
    let mut path = [0; libc::PATH_MAX as usize];
    let mut rest = &mut path[..];
    rest.write_all(destination.folder.as_os_str().as_bytes()).ok()?;
    write!(rest, "/{}\0", file::name(destination.salt, CRASH_EXTENSION)).ok()?;
    Some(work(destination, CStr::from_bytes_until_nul(&path).ok()?))
}
