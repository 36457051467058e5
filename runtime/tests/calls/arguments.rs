//! Each row of the capture table, with its caps.

#![allow(dead_code, unused_variables, clippy::ptr_arg, clippy::too_many_arguments)]

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{fmt, time};

use diagnose::{Diagnostic, Missing, Value, diagnose};

use crate::finding;

type Failed = Result<(), &'static str>;

fn values(finding: &Diagnostic) -> Vec<String> {
    finding.stack.frames[0].arguments.iter().map(|argument| argument.value.to_string()).collect()
}

fn reasons(finding: &Diagnostic) -> Vec<Option<Missing>> {
    let reason =
        |value: &Value| if let Value::Missing { why, .. } = value { Some(*why) } else { None };
    finding.stack.frames[0].arguments.iter().map(|argument| reason(&argument.value)).collect()
}

#[derive(Debug, Clone, Copy)]
struct Point(i8, i8);
#[derive(Debug)]
struct Owned(String);
struct Opaque;

#[test]
fn std_types_read_as_their_debug_text() {
    #[diagnose(report)]
    fn take(
        scalars: (u8, i64, f32, char),
        wide: i128,
        flag: bool,
        text: &str,
        path: &Path,
        maybe: Option<&[f64]>,
        map: &BTreeMap<&str, Vec<Option<u16>>>,
        wait: time::Duration,
        range: std::ops::Range<usize>,
    ) -> Failed {
        Err("no")
    }
    let map = BTreeMap::from([("a", vec![Some(1), None]), ("b", vec![])]);
    let (scalars, text, wait) =
        ((7, -1, 0.1, '\n'), "it's \"é\"\u{1b}", time::Duration::from_millis(1500));
    let expected: [&dyn fmt::Debug; 9] = [
        &scalars,
        &i128::MIN,
        &true,
        &text,
        &"a/b c",
        &Some([1.0, f64::NAN]),
        &map,
        &wait,
        &(2..5),
    ];
    let finding = finding(|| {
        take(
            scalars,
            i128::MIN,
            true,
            text,
            Path::new("a/b c"),
            Some(&[1.0, f64::NAN]),
            &map,
            wait,
            2..5,
        )
    });
    assert_eq!(values(&finding), expected.map(|value| format!("{value:?}")));
}

#[test]
fn values_are_those_that_were_passed() {
    #[diagnose(report)]
    fn change(
        mut count: u8,
        text: String,
        list: &mut Vec<u32>,
        mut point: Point,
        file: PathBuf,
    ) -> Failed {
        (count, point.0) = (count + 1, point.1);
        drop((text, file, count, point));
        list.clear();
        Err("no")
    }
    let finding =
        finding(|| change(1, "gone".into(), &mut vec![4, 5], Point(1, 2), "x.csv".into()));
    assert_eq!(values(&finding), ["1", r#""gone""#, "[4, 5]", "Point(1, 2)", r#""x.csv""#]);
}

#[test]
fn large_values_are_cut_and_say_so() {
    #[derive(Debug)]
    struct Holder(Vec<u64>);
    #[diagnose(report)]
    fn take(
        bytes: &[u8],
        list: &[u64],
        text: &str,
        owned: String,
        holder: &Holder,
        last: u8,
    ) -> Failed {
        Err("no")
    }
    let (holder, text) = (Holder((0..1_000_000).collect()), "é".repeat(100_000));
    let values = values(&finding(|| take(&[0; 5_000], &holder.0, &text, text.clone(), &holder, 9)));
    assert_eq!((values[0].as_str(), values[5].as_str()), ("[5000 bytes]", "9"));
    assert!(values[1].starts_with("[0, 1, 2, ") && values[1].ends_with("15, … 999984 more]"));
    assert_eq!(values[3], format!("\"{}…\" (200000 bytes)", "é".repeat(32)));
    for cut in [&values[2], &values[4]] {
        assert!(cut.contains('…') && cut.len() < 1_200, "{cut}");
    }
}

#[test]
fn the_start_of_a_changed_list_or_string_is_right_at_every_length() {
    #[diagnose(report)]
    fn clear(
        narrow: &mut Vec<i16>,
        wide: Vec<f64>,
        names: Vec<&str>,
        bytes: Vec<u8>,
        text: &mut String,
    ) -> Failed {
        narrow.fill(0);
        text.clear();
        drop((wide, names, bytes));
        Err("no")
    }
    fn start(list: &[impl fmt::Debug], kept: usize) -> String {
        let first = format!("{:?}", &list[..list.len().min(kept)]);
        match list.len().checked_sub(kept) {
            Some(more @ 1..) => first.replace(']', &format!(", … {more} more]")),
            _ => first,
        }
    }
    for length in 0..70u8 {
        let mut narrow = Vec::from_iter((0..length).map(|number| -i16::from(number)));
        let wide = Vec::from_iter((0..length).map(f64::from));
        let mut text = String::from_iter(('a'..='z').cycle().take(length.into()));
        let quoted = match length {
            ..=64 => format!("{text:?}"),
            _ => format!("\"{}…\" ({length} bytes)", &text[..64]),
        };
        let expected = [
            start(&narrow, 16),
            start(&wide, 12),
            r#"["a", "b"]"#.into(),
            format!("[{length} bytes]"),
            quoted,
        ];
        let bytes = vec![7; length.into()];
        let finding = finding(|| clear(&mut narrow, wide, vec!["a", "b"], bytes, &mut text));
        assert_eq!(values(&finding)[..3], expected[..3]);
        assert_eq!(values(&finding)[3].replace("byte]", "bytes]"), expected[3]);
        assert_eq!(values(&finding)[4], expected[4]);
    }
}

#[test]
fn what_is_missing_says_why() {
    #[derive(Debug)]
    struct Service(u8);
    impl Service {
        #[diagnose(report, skip(skipped))]
        fn take(
            &self,
            lent: &mut Owned,
            cell: &Cell<u8>,
            opaque: Opaque,
            skipped: u8,
            owned: Owned,
        ) -> Failed {
            Err("no")
        }

        #[diagnose(report, skip_all, show(self, lent, cell, owned))]
        fn shown(&self, lent: &mut Owned, cell: &Cell<u8>, owned: Owned, skipped: u8) -> Failed {
            lent.0.clear();
            Err("no")
        }
    }
    let owned = || Owned("o".into());
    let hidden = finding(|| Service(1).take(&mut owned(), &Cell::new(2), Opaque, 3, owned()));
    let (show, in_release) =
        (Some(Missing::NeedsShow), (!cfg!(debug_assertions)).then_some(Missing::Owned));
    assert_eq!(
        reasons(&hidden),
        [show, show, show, Some(Missing::NoDebug), Some(Missing::Skipped), in_release]
    );
    assert_eq!(values(&hidden)[1], "<&mut Owned>");
    let shown = finding(|| Service(1).shown(&mut owned(), &Cell::new(2), owned(), 3));
    assert_eq!(
        values(&shown),
        ["Service(1)", r#"Owned("o")"#, "Cell { value: 2 }", r#"Owned("o")"#, "<u8>"]
    );
}

#[test]
fn near_unsafe_only_std_types_are_read() {
    #[diagnose(report)]
    fn take(point: &Point, text: &str) -> Failed {
        // SAFETY: the condition holds.
        unsafe { std::hint::assert_unchecked(true) };
        Err("no")
    }
    assert_eq!(reasons(&finding(|| take(&Point(1, 2), "t"))), [Some(Missing::NeedsShow), None]);
}

#[test]
fn patterns_show_what_they_bind_and_cfg_removes_parameters() {
    #[diagnose(report)]
    fn take(Point(x, _): Point, #[cfg(any())] gone: u8, _: u8, (a, b): (&str, bool)) -> Failed {
        Err("no")
    }
    assert_eq!(
        crate::path(&finding(|| take(Point(1, 2), 3, ("a", true)))),
        [r#"take(x: 1, a: "a", b: true)"#]
    );
}

#[test]
fn a_formatter_that_panics_is_not_a_finding() {
    struct Hostile;
    impl fmt::Debug for Hostile {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("in Debug")
        }
    }
    #[diagnose(report)]
    fn take(hostile: &Hostile, panics: bool) -> Failed {
        assert!(!panics);
        Err("no")
    }
    for panics in [false, true] {
        assert_eq!(
            reasons(&finding(|| take(&Hostile, panics))),
            [Some(Missing::FormatterFailed), None]
        );
    }
}

#[test]
fn secrets_are_hidden() {
    #[diagnose(report)]
    fn login(password: &str, headers: &HashMap<&str, &str>) -> Result<(), String> {
        Err(format!("{password} was refused"))
    }
    let secret = ["correct", "horse", "battery"].join("-");
    let finding = finding(|| login(&secret, &HashMap::from([("authorization", "abc")])));
    assert_eq!(values(&finding), ["[redacted]", r#"{"authorization": [redacted]}"#]);
    assert_eq!(finding.message, "[redacted] was refused");
}

struct Counted(AtomicU32);

impl fmt::Debug for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Counted({})", self.0.fetch_add(1, Relaxed))
    }
}

#[test]
fn a_borrowed_value_is_formatted_once_for_each_path() {
    #[diagnose]
    fn inner(counted: &Counted) -> Failed {
        Err("no")
    }
    #[diagnose(report)]
    fn outer(counted: &Counted) -> Failed {
        inner(counted)
    }
    let counted = Counted(AtomicU32::new(0));
    for expected in ["Counted(0)", "Counted(1)"] {
        let calls = crate::path(&finding(|| outer(&counted)));
        assert_eq!(calls, ["inner", "outer"].map(|name| format!("{name}(counted: {expected})")));
    }
}

#[test]
fn a_flood_sheds_formatting_and_spares_rare_failures() {
    #[diagnose]
    fn flooding(counted: &Counted, text: &str) -> Failed {
        Err("often")
    }
    #[diagnose]
    fn rare(counted: &Counted) -> Failed {
        Err("seldom")
    }
    #[diagnose]
    fn shared(counted: &Counted, is_rare: bool) -> Failed {
        let pick = if is_rare { rare(counted) } else { flooding(counted, "kept") };
        pick.map(drop)
    }
    let counted = Counted(AtomicU32::new(0));
    let started = time::Instant::now();
    let findings = crate::findings(|| {
        assert!((0..50_000).all(|_| shared(&counted, false).is_err()));
        diagnose::report(&shared(&counted, true).unwrap_err());
    });
    let allowed = 2 * (1_100 + 2 * started.elapsed().as_millis());
    assert!(u128::from(counted.0.load(Relaxed)) < allowed);
    assert_eq!(reasons(&findings[0]), [None, None]);

    #[diagnose(report)]
    fn handler(counted: &Counted) -> Failed {
        while flooding(counted, "kept").is_err() {
            let before = counted.0.load(Relaxed);
            if flooding(counted, "kept").is_err() && counted.0.load(Relaxed) == before {
                break;
            }
        }
        Err("gave up")
    }
    let shed = &finding(|| handler(&counted)).also_failed[0].frames[0].arguments;
    assert!(matches!(shed[0].value, Value::Missing { why: Missing::Shed, .. }));
    assert_eq!(shed[1].value.to_string(), r#""kept""#);
}

#[test]
fn an_owned_string_of_any_length_keeps_its_start() {
    #[diagnose(report)]
    fn consume(text: String) -> Failed {
        drop(text);
        Err("no")
    }
    let letters: String = ('a'..='z').cycle().take(80).collect();
    for length in 0..=letters.len() {
        let shown = crate::path(&finding(|| consume(letters[..length].to_owned()))).remove(0);
        let is_whole = shown == format!("consume(text: {:?})", &letters[..length]);
        assert_eq!(is_whole, length <= 64, "{shown}");
        assert!(shown.contains(&letters[..length.min(64)]), "{shown}");
    }
}

#[test]
#[cfg(any(unix, windows))]
fn a_deep_value_does_not_overflow_a_small_stack() {
    struct Nested(u32);

    impl fmt::Debug for Nested {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let frame = std::hint::black_box([0_u8; 1_024]);
            write!(f, "({:?}{})", Nested(self.0 + 1), frame.len())
        }
    }

    #[diagnose(report, show(value))]
    fn take(value: Nested) -> Failed {
        Err("no")
    }

    let small = std::thread::Builder::new().stack_size(256 << 10);
    let finding = small.spawn(|| finding(|| take(Nested(0)))).unwrap().join().unwrap();
    let shown = &values(&finding)[0];
    assert!(shown.starts_with("((((") && shown.ends_with('…'), "{shown}");
}

#[test]
fn a_formatter_that_runs_on_past_the_cap_is_soon_shed() {
    struct Huge(std::sync::atomic::AtomicUsize);
    impl std::fmt::Debug for Huge {
        fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            let written = out.write_str(&"7".repeat(5_000));
            std::thread::sleep(std::time::Duration::from_millis(300));
            written
        }
    }
    #[diagnose]
    fn inner(_id: u8) -> Failed {
        Err("no")
    }
    #[diagnose]
    fn outer(_huge: &Huge) -> Failed {
        inner(1)
    }
    let huge = Huge(0.into());
    diagnose::collect(|| assert!((0..20).all(|_| outer(&huge).is_err())));
    assert_eq!(huge.0.into_inner(), 1);
}
