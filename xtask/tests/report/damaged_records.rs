//! Seeded damage to records, from the reader to every output. `FUZZ_ROUNDS` and `FUZZ_SEED` make a
//! longer run.

use std::{env, fs};

use diagnose::Graph;
use fastrand::Rng;

use crate::samples::{HOSTILE, everything};
use crate::sandbox::Sandbox;

const FINDINGS: usize = 300;
const NUMBERS: &[&str] = &["0", "1", "2", "400", "4294967295", "18446744073709551615", "-1", "1e9"];
#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"{", b"}", b"[", b"]", b"\"", b",", b":", b"\\", b"\\u", b"\\ud83d", b"\\ude00", b"\\n", b"\\u0000",
    b"\n", b"\r", b"\0", b"\xff", b"\xe8\xaa\x9e", b"null", b"\"\"", b",\"body\":", b"/*", b"r#\\\"", b"'",
];

#[test]
fn no_damage_to_records_stops_the_report_or_costs_a_whole_record() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut random = Rng::with_seed(number("FUZZ_SEED", 1));
    let sandbox = Sandbox::new();
    let findings = Vec::from_iter((0..FINDINGS).map(|n| {
        let mut finding = everything(|name| format!("{name}{n}{}", ["", HOSTILE][n % 2]));
        let description = "What can affect the failing statement".into();
        finding.graph = finding.graph.map(|graph| Graph { description, ..graph });
        finding.graph.iter_mut().flat_map(|it| &mut it.nodes).for_each(|node| {
            node.location = Some(finding.location.clone());
        });
        finding.suppression = None;
        finding.for_each_location(|location| location.file = "src/lib.rs".into());
        finding
    }));
    let text = fs::read(sandbox.record("whole", &findings).path()).unwrap();
    let lines = Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n'));
    for _ in 0..number("FUZZ_ROUNDS", 1) {
        let damaged = lines[1..FINDINGS].iter().flat_map(|line| {
            let mut line = line.to_vec();
            (0..=random.usize(..4)).for_each(|_| damage(&mut line, &mut random));
            line
        });
        sandbox.write("in/a.jsonl", [lines[0], &Vec::from_iter(damaged), lines[FINDINGS]].concat());
        let ran = sandbox.run("report --from in");
        assert!(!ran.said(0, "and read the rest").stderr.contains('\u{1b}'));
        let messages = ran.each("/properties/message");
        assert!(messages.as_array().unwrap().contains(&findings[FINDINGS - 1].message[..].into()));
    }
}

/// Mostly replaces a number, which leaves the line readable and gives the outputs odd findings.
fn damage(line: &mut Vec<u8>, random: &mut Rng) {
    let (end, is_number) = (line.len() - 1, |it: &[u8]| it[0] == b':' && it[1].is_ascii_digit());
    let from = random.usize(..end);
    let (range, text) = match line[from..].windows(2).position(is_number) {
        Some(offset) if random.usize(..3) > 0 => {
            let start = from + offset + 1;
            let digits = line[start..].iter().take_while(|it| it.is_ascii_digit()).count();
            (start..start + digits, NUMBERS[random.usize(..NUMBERS.len())].as_bytes())
        }
        _ => (from..end.min(from + random.usize(..3)), PIECES[random.usize(..PIECES.len())]),
    };
    line.splice(range, text.iter().copied());
}
