//! Passes cargo's output on to the user while the transcript reads it.

use std::io::{self, PipeReader, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstream::adapter::strip_bytes;

use super::transcript::{Speaker, Transcript};
use crate::compiler_origins::CompilerOrigins;

/// The transcript sees a longer line in parts.
const MAX_LINE_BYTES: usize = 16 << 10;
/// More chunks than a pipe and the channel hold together.
const CHUNKS_IN_FLIGHT: usize = 32;

/// Returns when cargo has ended, even if a process that it left behind keeps the pipe open.
pub fn relay(
    mut cargo: Child,
    output: PipeReader,
    transcript: &mut Transcript,
    quiet: bool,
    origins: CompilerOrigins,
    edit: Option<super::Edit>,
) -> io::Result<ExitStatus> {
    let (chunks, mut line, mut after_end) =
        (chunks(output), Line { origins, edit, ..Line::default() }, 0);
    while after_end < CHUNKS_IN_FLIGHT {
        after_end += usize::from(cargo.try_wait()?.is_some());
        match chunks.recv_timeout(Duration::from_millis(500)) {
            Ok(chunk) => {
                for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                    line.extend(piece, transcript, quiet);
                }
                let _ = io::stdout().flush();
            }
            Err(RecvTimeoutError::Timeout) if after_end == 0 => {}
            Err(_) => break,
        }
    }
    if !line.bytes.is_empty() {
        line.extend(b"\n", transcript, quiet);
    }
    cargo.wait()
}

fn chunks(mut output: PipeReader) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = output.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

/// The line that is being written.
#[derive(Default)]
struct Line {
    bytes: Vec<u8>,
    /// How many of the bytes the user has seen.
    shown: usize,
    origins: CompilerOrigins,
    edit: Option<super::Edit>,
}

impl Line {
    fn extend(&mut self, piece: &[u8], transcript: &mut Transcript, quiet: bool) {
        self.bytes.extend_from_slice(piece);
        if !piece.ends_with(b"\n") && self.bytes.len() < MAX_LINE_BYTES {
            // The start of a line may be a prompt, or name a test that hangs.
            if !quiet && (self.shown > 0 || !self.may_name_a_place()) {
                self.show(transcript.speaker());
            }
            return;
        }
        let (so_far, plain) = (transcript.speaker(), strip_bytes(&self.bytes).into_vec());
        if let Some(edit) = self.edit.as_ref().filter(|_| self.shown == 0)
            && let Some(edited) = str::from_utf8(&self.bytes).ok().and_then(edit)
        {
            self.bytes = edited.into_bytes();
        }
        if so_far == Speaker::Cargo && self.shown == 0 {
            let origin = self.origins.before(&String::from_utf8_lossy(&plain));
            self.bytes.splice(..0, origin.unwrap_or_default().into_bytes());
        }
        match transcript.read(String::from_utf8_lossy(&plain).trim_end()) {
            _ if self.shown > 0 => self.show(so_far),
            Speaker::Marker => {}
            Speaker::CargoStatus | Speaker::TestStatus if quiet => {}
            speaker => self.show(speaker),
        }
        self.bytes.clear();
        self.shown = 0;
    }

    /// Cargo writes a line in pieces, and the origin of a place must come before the first.
    fn may_name_a_place(&self) -> bool {
        let plain = strip_bytes(&self.bytes).into_vec();
        plain.trim_ascii_start().iter().zip(b"--> ").all(|(written, arrow)| written == arrow)
    }

    fn show(&mut self, speaker: Speaker) {
        let unseen = &self.bytes[self.shown..];
        let _ = match speaker {
            Speaker::Test | Speaker::TestStatus => io::stdout().write_all(unseen),
            _ => io::stderr().write_all(unseen),
        };
        self.shown = self.bytes.len();
    }
}
