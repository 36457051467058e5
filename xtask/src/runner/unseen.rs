//! Runs a cargo command out of sight and under a time limit.

use std::io::{BufRead, BufReader, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::transcript::Transcript;
use super::{Cargo, outcome};

const POLL: Duration = Duration::from_millis(10);

impl Cargo {
    /// Like `run`, but shows no output. Gives nothing if it had to be ended after `limit`.
    pub fn run_unseen(mut self, records: &Path, limit: Duration) -> Result<Option<Transcript>> {
        let mut output = tempfile::tempfile_in(records)?;
        self.command.env("DIAGNOSE_DIR", records).env("CARGO_TERM_COLOR", "never");
        self.command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let (mut cargo, start) = (Group(start_group(&mut self.command)?), Instant::now());
        let status = loop {
            match cargo.0.try_wait()? {
                Some(status) => break status,
                None if start.elapsed() > limit => return Ok(None),
                None => thread::sleep(POLL),
            }
        };
        drop(cargo);
        output.rewind()?;
        let mut transcript = Transcript::new(false);
        for line in BufReader::new(output).split(b'\n') {
            transcript.read(String::from_utf8_lossy(&line?).trim_end());
        }
        transcript.finish(status.success());
        outcome::write_all(records, &transcript)?;
        Ok(Some(transcript))
    }
}

/// A process that is ended when this is dropped, with all that it started.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        end_group();
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

cfg_select! {
    unix => {
        use std::os::unix::process::CommandExt;
        use std::sync::atomic::{AtomicI32, Ordering};

        use rustix::process::{Pid, Signal, kill_process_group};
        use signal_hook::consts::SIGINT;

        static RUNNING: AtomicI32 = AtomicI32::new(0);

        /// Ctrl-C does not reach another process group, so the tool passes it on. This must come
        /// before the handler of `Cargo::run`, which ends the tool.
        pub fn end_unseen_on_interrupt() -> Result<()> {
            // SAFETY: the handler only swaps an atomic and calls `kill`, which are signal-safe.
            unsafe { signal_hook::low_level::register(SIGINT, end_group) }?;
            Ok(())
        }

        fn start_group(command: &mut Command) -> Result<Child> {
            let child = command.process_group(0).spawn()?;
            RUNNING.store(Pid::from_child(&child).as_raw_pid(), Ordering::SeqCst);
            Ok(child)
        }

        fn end_group() {
            if let Some(group) = Pid::from_raw(RUNNING.swap(0, Ordering::SeqCst)) {
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
    }
    // Cargo puts its children into a job that ends with it.
    _ => {
        pub fn end_unseen_on_interrupt() -> Result<()> {
            Ok(())
        }

        fn start_group(command: &mut Command) -> Result<Child> {
            Ok(command.spawn()?)
        }

        fn end_group() {}
    }
}
