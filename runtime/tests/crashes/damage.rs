//! Format 1 stays readable, and a damaged file never crashes or misleads its reader.

use std::collections::HashSet;

use diagnose::record::{Error, Flight};
use fastrand::Rng;

/// The story `import`, killed as it waited, with a ring of 16 calls and without the unused cells.
const FORMAT_1: &[u8] = include_bytes!("format-1.flight");

/// Everything that a reader takes for true.
fn claims(flight: &Flight) -> HashSet<String> {
    let (history, findings) = (flight.history(), flight.findings());
    let _ = (history.to_unit().to_string(), flight.damage());
    let calls =
        history.calls.iter().map(|it| format!("{} {} {:?}", it.frame, it.outcome, it.start));
    let frames = findings.iter().flat_map(|finding| &finding.stack.frames).map(ToString::to_string);
    let messages = findings.iter().map(|finding| finding.message.clone());
    findings.iter().for_each(|finding| _ = diagnose::terminal::render(finding));
    calls.chain(frames).chain(messages).collect()
}

/// `FUZZ_ROUNDS` makes a run longer.
fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(1_000, |rounds| rounds.parse().unwrap())
}

#[test]
fn format_1_is_read() {
    let flight = Flight::read(FORMAT_1).unwrap();
    let [finding] = &flight.findings()[..] else { panic!() };
    let stack = ["flights::wait(ticket: 5)", "flights::import(batch: 4, file: \"orders.csv\")"];
    assert_eq!(crate::stack(finding), stack);
    assert_eq!(
        finding.recent[2].frame.to_string(),
        "flights::step(number: 2, label: \"orders.csv\")"
    );
    assert_eq!(
        (flight.program(), flight.damage(), &*finding.location.file),
        ("crashes", None, "src/flights.rs")
    );
}

#[test]
fn other_files_and_later_formats_are_refused() {
    assert!(matches!(Flight::read(&b"hello"[..]), Err(Error::Foreign)));
    assert!(matches!(Flight::read(&FORMAT_1[..100]), Err(Error::Flight(_))));
    let mut later = FORMAT_1.to_vec();
    later[16] = 2;
    seal(&mut later[..128]);
    assert!(matches!(Flight::read(&later[..]), Err(Error::Newer(2))));
}

#[test]
fn damage_loses_calls_and_invents_none() {
    let truth = claims(&Flight::read(FORMAT_1).unwrap());
    let mut losses = 0;
    for seed in 0..rounds() {
        let (mut random, mut bytes) = (Rng::with_seed(seed), FORMAT_1.to_vec());
        for _ in 0..=random.usize(..4) {
            let [at, from] = [(); 2].map(|()| random.usize(..bytes.len()));
            let length = random.usize(..200).min(bytes.len() - at.max(from));
            match random.usize(..8) {
                0 => bytes.truncate(at + 1),
                1 => bytes[at..][..length].fill(0),
                2 => bytes.insert(at, 0),
                // As a cell that is half written over.
                3 | 4 if from / 128 * 128 + at % 128 + length <= bytes.len() => {
                    let from = from / 128 * 128 + at % 128;
                    bytes.copy_within(from..from + length, at);
                }
                _ => bytes[at] ^= 1 << random.usize(..8),
            }
        }
        let Ok(flight) = Flight::read(&bytes[..]) else { continue };
        let claims = claims(&flight);
        assert!(claims.is_subset(&truth), "seed {seed}: {:?}", claims.difference(&truth));
        losses += u64::from(claims != truth);
    }
    assert!(losses > rounds() / 4);
}

#[test]
fn nonsense_with_a_right_checksum_does_not_crash_the_reader() {
    let mut read = 0;
    for seed in 0..rounds() {
        let (mut random, mut bytes) = (Rng::with_seed(seed), FORMAT_1.to_vec());
        for _ in 0..=random.usize(..12) {
            let (at, length) = (random.usize(..bytes.len() - 8), 1 << random.usize(..4));
            let byte = [0, 1, 4, 0xff, b'9', random.usize(..256) as u8][random.usize(..6)];
            bytes[at..][..length].fill(byte);
        }
        bytes.chunks_mut(128).for_each(seal);
        read += Flight::read(&bytes[..]).map_or(0, |flight| claims(&flight).len());
    }
    assert!(read as u64 > rounds());
}

#[test]
fn the_greatest_depth_does_not_overflow() {
    let mut bytes = FORMAT_1.to_vec();
    for call in bytes.chunks_mut(128).filter(|cell| cell[0] == 1) {
        call[24..28].fill(0xff);
        seal(call);
    }
    assert_eq!(Flight::read(&bytes[..]).unwrap().findings()[0].stack.frames.len(), 1);
}

/// The checksum, as the manual gives it.
fn seal(cell: &mut [u8]) {
    cell[120..].fill(0);
    let keyed = |index: usize| {
        let key = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        u128::from(key ^ key >> 31 ^ u64::from_le_bytes(cell.as_chunks().0[index]))
    };
    let products = (0..8).map(|pair| keyed(2 * pair) * keyed(2 * pair + 1));
    let sum = products.fold(0_u64, |sum, it| sum.wrapping_add(it as u64 ^ (it >> 64) as u64));
    cell[120..].copy_from_slice(&sum.to_le_bytes());
}
