//! Secrets in many shapes, and a search for them in every output and stored file.

use std::fs;

use walkdir::{DirEntry, WalkDir};

use crate::own::PROJECT;
use crate::sandbox;

const PLANTED: &str = "-- run --quiet --bin planted";

/// Checks all that the command prints and leaves. The outputs called `whole` hold `kept`.
fn search(arguments: &str, variables: &[(&str, &str)], whole: &[&str], kept: &[&str]) {
    let (ran, _turn) = sandbox::run_on(&PROJECT, &format!("{arguments} {PLANTED}"), variables);
    let files = WalkDir::new(sandbox::target().join("diagnose")).into_iter();
    let files = files.filter_entry(|it| it.file_name() != "build").map(Result::unwrap);
    let read = |file: DirEntry| {
        Some((file.file_name().to_string_lossy().into_owned(), fs::read(file.path()).ok()?))
    };
    let mut outputs = Vec::from_iter(files.filter_map(read));
    assert_eq!(ran.code, Some(0));
    assert!(arguments != "report" || ran.sarif["results"].as_array().unwrap().len() == 38);
    outputs.push(("the terminal".into(), ran.stderr.into()));
    outputs.push(("the sink".into(), ran.stdout.into()));
    for whole in whole {
        let (name, bytes) = outputs.iter().find(|(name, _)| name.ends_with(whole)).unwrap();
        let text = without_noise(name, bytes);
        kept.iter().for_each(|kept| assert!(text.contains(kept), "{name} lacks {kept}"));
    }
    for (name, bytes) in outputs {
        let text = without_noise(&name, &bytes);
        let leads: Vec<_> = (text.match_indices("QZ"))
            .map(|(at, _)| &text[text.floor_char_boundary(at.saturating_sub(99))..at])
            .collect();
        assert!(leads.is_empty(), "{name} shows secrets after {leads:#?}");
    }
}

/// Hashes, times and checksums hold any letters.
fn without_noise(name: &str, bytes: &[u8]) -> String {
    if name.ends_with(".flight") || name.ends_with(".crash") {
        let is_call = |cell: &[u8]| cell[0] == 1;
        let contents =
            bytes.chunks(128).skip(2).map(|it| &it[if is_call(it) { 64 } else { 8 }..120]);
        return contents.map(String::from_utf8_lossy).collect();
    }
    String::from_utf8_lossy(bytes).lines().filter(|line| !line.contains("sha256-")).collect()
}

#[test]
fn none_reaches_a_report_a_record_or_a_sink() {
    let whole = ["report.sarif", "report.html", "report.md", ".jsonl", "the terminal", "the sink"];
    let kept = ["visible-user", "visible-author", "visible-host", "visible-literal"];
    search("report", &[], &whole, &kept);
    search("report", &[("DIAGNOSE_CAPTURE", "all")], &whole, &kept);
}

#[test]
fn none_reaches_the_calls_just_before() {
    let whole = ["report.html", ".jsonl", "the terminal", "the sink"];
    search("report", &[("DIAGNOSE_RECORD", "memory")], &whole, &["visible-recorded"]);
}

#[test]
fn none_reaches_a_mapped_file_or_a_trace() {
    let variables = [("DIAGNOSE_RECORD", "file"), ("DIAGNOSE_RECORD_STRINGS", "1")];
    search("report", &variables, &[".flight"], &["recorded"]);
    for (format, file) in [("chrome", "trace.json"), ("ir", "history.txt")] {
        search(&format!("trace --strings --format {format}"), &[], &[file], &["visible-recorded"]);
    }
}
