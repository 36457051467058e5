use std::path::Path;
use std::{fs, thread};

use diagnose::record::{Coverage, Error, Reader, Record, Writer};
use diagnose::{Diagnostic, Level, Location};
use fastrand::Rng;

use crate::samples::{HOSTILE, bad_quantity, everything};

/// The `samples`, as format 1 stored them. Every later release must open this file unchanged.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/outputs/format-1.jsonl");

#[derive(Debug, PartialEq)]
enum Read {
    Finding(Diagnostic),
    Repeats(u64, Level, Option<String>, u64),
    Candidate(Diagnostic, String),
    Guard(Coverage),
    Failed(String),
}

fn samples() -> Vec<Read> {
    let guard = Coverage {
        id: u64::MAX,
        text: "qty > 0".into(),
        kind: "requires".into(),
        function: "price".into(),
        location: Location::new("src/lib.rs", 4),
        evaluated: true,
        failed: false,
    };
    vec![
        Read::Finding(everything(str::to_owned)),
        Read::Repeats(bad_quantity().fingerprint(), Level::Warning, Some("a::b".into()), 980),
        Read::Candidate(bad_quantity(), "ParseIntError".into()),
        Read::Guard(guard),
    ]
}

fn write(writer: &Writer, records: &[Read]) {
    for record in records {
        match record {
            Read::Finding(finding) => writer.finding(finding),
            Read::Repeats(id, level, thread, n) => {
                writer.repeats(*id, *level, thread.as_deref(), *n)
            }
            Read::Candidate(finding, lead) => writer.candidate(finding, lead),
            Read::Guard(guard) => writer.guards([guard.clone()]),
            Read::Failed(_) => unreachable!(),
        }
        .unwrap();
    }
}

fn read(path: impl AsRef<Path>) -> Vec<Read> {
    let failed = |error: Error| Read::Failed(error.to_string());
    let mut reader = match Reader::open(path) {
        Ok(reader) => reader,
        Err(error) => return vec![failed(error)],
    };
    let mut records = Vec::new();
    while let Some(record) = reader.read().transpose() {
        let record = record.and_then(|record| match record {
            Record::Finding(_, body) => body.parse().map(Read::Finding),
            Record::Repeats(it) => {
                Ok(Read::Repeats(it.fingerprint, it.level, it.thread.map(Into::into), it.count))
            }
            Record::Candidate(_, body, lead) => Ok(Read::Candidate(body.parse()?, lead.into())),
            Record::Guard(body) => body.parse().map(Read::Guard),
            other => panic!("{other:?}"),
        });
        records.push(record.unwrap_or_else(failed));
    }
    records
}

fn read_bytes(bytes: &[u8]) -> Vec<Read> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read(&file)
}

#[test]
fn every_field_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let writer = Writer::create(folder.path().join("not/there/yet")).unwrap();
    let mut records = samples();
    records.push(Read::Finding(everything(|name| format!(r#"{name}{HOSTILE},"body":{{"#))));
    write(&writer, &records);
    assert_eq!(read(writer.path()), records);
    for line in fs::read_to_string(writer.path()).unwrap().lines() {
        serde_json::from_str::<serde_json::Value>(line).unwrap();
    }
}

#[test]
fn format_1_opens_however_it_was_saved() {
    let text = fs::read_to_string(FORMAT_1).unwrap().replace("\r\n", "\n");
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    for text in [&text, &windows, text.trim_end()] {
        assert_eq!(read_bytes(text.as_bytes()), samples());
    }
}

#[test]
fn threads_share_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let writer = Writer::create(&folder).unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..50).for_each(|_| writer.finding(&bad_quantity()).unwrap()));
        }
    });
    let records = read(writer.path());
    assert_eq!(records.len(), 200);
    assert!(records.iter().all(|record| *record == Read::Finding(bad_quantity())));
}

#[cfg(unix)]
#[test]
fn a_forked_child_has_a_private_file_and_survives_a_size_limit() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (writer, finding) = (Writer::create(&folder).unwrap(), bad_quantity());
    let mut status = -1;
    // SAFETY: the child only allocates and writes files, and ends without running destructors.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            let wrote = writer.finding(&finding).and(writer.finding(&finding)).is_ok();
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 1, rlim_max: 1 });
            libc::_exit(i32::from(!wrote || writer.finding(&finding).is_ok()));
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    assert_eq!(status, 0);
    let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 2);
    for file in files {
        assert_eq!(read(&file).len(), if file == writer.path() { 0 } else { 2 });
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_file_cut_anywhere_gives_its_whole_records() {
    let (bytes, samples) = (fs::read(FORMAT_1).unwrap(), samples());
    for length in (0..bytes.len()).step_by(7) {
        if b"\r\n".contains(&bytes[length]) || bytes[..length].ends_with(b"\n") {
            continue;
        }
        let lines = bytes[..length].iter().filter(|byte| **byte == b'\n').count();
        let mut records = read_bytes(&bytes[..length]);
        let message = format!("cut off in the middle of line {}", lines + 1);
        assert_eq!(records.pop(), Some(Read::Failed(message)));
        assert_eq!(records, samples[..lines.saturating_sub(1)]);
    }
}

#[test]
fn damage_costs_only_its_own_line() {
    let (bytes, mut random) = (fs::read(FORMAT_1).unwrap(), Rng::with_seed(2));
    let ends: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] == b'\n').collect();
    for _ in 0..500 {
        let (mut damaged, at) =
            (bytes.clone(), ends[0] + 1 + random.usize(..ends[1] - ends[0] - 1));
        let noise: Vec<_> =
            (0..random.usize(..4)).map(|_| b"{}[]\",:\\\n\0\xff9"[random.usize(..12)]).collect();
        damaged.splice(at..ends[1].min(at + random.usize(..300)), noise);
        assert!(read_bytes(&damaged).ends_with(&samples()[1..]));
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let header = r#"{"format":"diagnose-records","version":1,"process":{}}"#;
    let nested =
        format!(r#"{{"kind":"finding","id":"1","body":{}}}}}"#, r#"{"notes":["#.repeat(9_999));
    let cases = [
        ("hello\n".into(), "not a record file"),
        ("{\"version\":1}\n".into(), "not a record file"),
        ("\0".repeat(1 << 20), "not a record file"),
        (header.replace('1', "2"), "record format 2 is newer than format 1"),
        (format!("{header}\n{nested}\n"), "line 2 is damaged"),
        (format!("{header}\n{}\n", "x".repeat(17 << 20)), "line 2 is longer than 16 MiB"),
    ];
    for (text, message) in cases {
        let records = read_bytes(text.as_bytes());
        assert!(
            matches!(&records[..], [Read::Failed(said)] if said.contains(message)),
            "{records:?}"
        );
    }
}
