//! Chrome's trace event format, which Perfetto opens.

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use diagnose::RecordedCall;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Process;
use super::tracks::{Place, Tracks};

/// Tracks of tasks are numbered from here, and threads from 1.
const FIRST_TASK_TRACK: u64 = 1_000_000;

#[derive(Serialize)]
struct Slice<'a, Args> {
    name: &'a str,
    cat: &'a str,
    ph: char,
    pid: u32,
    tid: u64,
    ts: f64,
    dur: f64,
    args: Args,
}

/// The arguments of a call by name, and then what else is known of it.
struct Details<'a>(&'a RecordedCall);

struct Events<W> {
    out: W,
    is_first: bool,
    pid: u32,
    /// When the process began, after the first.
    offset: Duration,
}

/// `processes` are in the order in which they began.
pub fn write(mut out: impl Write, processes: &[Process]) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
    let mut events = Events { out, is_first: true, pid: 0, offset: Duration::ZERO };
    let mut ids = HashSet::new();
    for process in processes {
        // Processes of several machines may have one id.
        events.pid = (process.id..=u32::MAX).chain(0..).find(|id| ids.insert(*id)).unwrap_or(0);
        let times = process.history.began.zip(processes[0].history.began);
        events.offset =
            times.and_then(|(own, first)| own.duration_since(first).ok()).unwrap_or_default();
        events.process(process)?;
    }
    events.out.write_all(b"\n]}\n")
}

impl<W: Write> Events<W> {
    fn process(&mut self, Process { program, history, .. }: &Process) -> io::Result<()> {
        let tracks = Tracks::of(history);
        let last_thread = history
            .calls
            .iter()
            .map(|call| call.thread)
            .chain(history.threads.keys().copied())
            .max();
        let first_task = FIRST_TASK_TRACK.max(u64::from(last_thread.unwrap_or(0)) + 1);
        self.name("process_name", 0, program)?;
        for (number, name) in &history.threads {
            let name = if name.is_empty() { &format!("thread {number}") } else { name };
            self.name("thread_name", u64::from(*number), name)?;
        }
        for (track, tid) in tracks.tasks.iter().zip(first_task..) {
            let root = &history.calls[track.root];
            let lane =
                if track.lane == 0 { String::new() } else { format!(" ({})", track.lane + 1) };
            let name = format!("task {}: {}{lane}", track.task + 1, root.frame.function);
            self.name("thread_name", tid, &name)?;
            for poll in root.polls.iter().filter(|poll| track.lane == 0 && !poll.duration.is_zero())
            {
                let times = (poll.start, poll.duration);
                self.slice("poll", "poll", poll.thread.into(), times, json!({ "task": name }))?;
            }
        }
        for (call, place) in history.calls.iter().zip(&tracks.places) {
            let tid = match *place {
                Place::Thread(number) => number.into(),
                Place::Task(track) => first_task + track as u64,
            };
            let category = if call.polls.is_empty() { "call" } else { "async" };
            self.slice(
                &call.frame.function,
                category,
                tid,
                (call.start, call.duration),
                Details(call),
            )?;
        }
        Ok(())
    }

    fn name(&mut self, what: &str, tid: u64, name: &str) -> io::Result<()> {
        self.add(json!({ "name": what, "ph": "M", "pid": self.pid, "tid": tid, "args": { "name": name } }))
    }

    fn slice(
        &mut self,
        name: &str,
        cat: &str,
        tid: u64,
        (start, duration): (Duration, Duration),
        args: impl Serialize,
    ) -> io::Result<()> {
        let [ts, dur] = [self.offset + start, duration].map(|time| time.as_nanos() as f64 / 1e3);
        self.add(Slice { name, cat, ph: 'X', pid: self.pid, tid, ts, dur, args })
    }

    fn add(&mut self, event: impl Serialize) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_first) { b"\n" } else { b",\n" })?;
        Ok(serde_json::to_writer(&mut self.out, &event)?)
    }
}

/// Our own keys hold a colon, which no parameter's name does.
impl Serialize for Details<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (call, mut map) = (self.0, out.serialize_map(None)?);
        for argument in &call.frame.arguments {
            map.serialize_entry(&argument.name, &format_args!("{}", argument.value))?;
        }
        map.serialize_entry("call:outcome", &format_args!("{}", call.outcome))?;
        map.serialize_entry("call:function", &format_args!("{}", call.frame.location))?;
        if let Some(place) = &call.called_from {
            map.serialize_entry("call:from", &format_args!("{place}"))?;
        }
        if !call.polls.is_empty() {
            let busy: Duration = call.polls.iter().map(|poll| poll.duration).sum();
            map.serialize_entry("call:polls", &call.polls.len())?;
            map.serialize_entry("call:busy", &format_args!("{busy:?}"))?;
        }
        map.end()
    }
}
