use diagnose::terminal::render;
use diagnose::{Location, Note, Snippet};
use fastrand::Rng;

use crate::samples::{EVERY_TEXT, HOSTILE, bad_quantity, everything, frame, shown};

#[test]
fn a_report_looks_like_rustc() {
    let expected = r#"error[error-returned]: invalid digit found in string
  --> src/parse.rs:31:15
   |
31 |     let qty = field.trim().parse::<u32>()?;
   |               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ depends on `field`
   |
   = in parse::quantity(field: "1O")                        src/parse.rs:31
   = in parse::order(line: "A-17,1O,3.50", number: 4012)    src/parse.rs:18
   = in import(path: "orders.csv", password: [redacted])    src/main.rs:40"#;
    assert_eq!(render(&bad_quantity()), expected);
}

#[test]
fn without_a_column_the_line_is_marked_and_no_column_is_made_up() {
    let mut finding = bad_quantity();
    (finding.location.column, finding.location.end) = (None, None);
    let report = render(&finding);
    assert!(report.contains("--> src/parse.rs:31\n"), "{report}");
    assert!(report.contains(&format!("|     {} depends", "^".repeat(39))), "{report}");
}

#[test]
fn without_a_snippet_nothing_else_is_lost() {
    let mut finding = bad_quantity();
    finding.location.snippet = None;
    let report = render(&finding);
    assert!(report.contains("--> src/parse.rs:31:15\n"), "{report}");
    assert!(report.contains("= depends on `field`\n"), "{report}");
}

#[test]
fn every_field_is_shown() {
    let report = render(&everything(str::to_owned));
    for text in EVERY_TEXT.split_whitespace() {
        assert!(report.contains(text), "{text} is not in {report}");
    }
    assert_eq!(report.matches("show(cart)").count(), 1);
}

#[test]
fn values_stay_text() {
    let report = render(&everything(|name| format!("{name}{HOSTILE}\nerror: forged")));
    assert!(!report.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}', '\r']), "{report}");
    assert!(report.contains(r"inner-value\u{1b}[2J\u{9b}\u{7}\u{202e}\r\n<img"), "{report}");
    assert_eq!(report.lines().filter(|line| line.starts_with("error")).count(), 1);
}

#[test]
fn recursion_is_folded_and_counted() {
    for (functions, kept) in [(&["walk"][..], 4), (&["expr", "term", "atom"], 12)] {
        let mut finding = bad_quantity();
        let calls = functions.iter().cycle().zip(0..9_000);
        let calls = calls.map(|(name, n)| frame(name, "a.rs", 1, vec![shown("n", &n.to_string())]));
        finding.stack.frames.splice(..0, calls);
        let report = render(&finding);
        assert!(report.contains(&format!("… {} recursive calls left out", 9_000 - kept)));
        assert_eq!(report.matches("(n: ").count(), kept, "{report}");
        assert!(["(n: 0)", "(n: 8999)", "in import("].iter().all(|text| report.contains(text)));
    }
}

#[test]
fn a_report_is_bounded() {
    let mut finding = bad_quantity();
    finding.message = "long\n".repeat(100_000);
    finding.causes = vec!["x".repeat(100_000); 2];
    finding.notes = vec![Note::default(); 10_000];
    finding.stack.frames =
        (0..10_000).map(|n| frame(&format!("f{n}"), "a.rs", n, vec![])).collect();
    let report = render(&finding);
    assert!(report.len() < 16_000, "{}", report.len());
    assert!(report.contains("… 9936 calls left out") && report.contains("in f9999()"));
}

#[test]
fn any_position_in_any_text_renders() {
    let mut random = Rng::with_seed(1);
    let pieces = ["a", " ", "\t", "\n", "é", "😀", "\u{301}", "\u{202e}", "\r", "\r\n", "字"];
    for _ in 0..3_000 {
        let mut finding = bad_quantity();
        let text = (0..random.usize(..12))
            .map(|_| pieces[random.usize(..pieces.len())].repeat([1, 1, 2, 90][random.usize(..4)]))
            .collect();
        let mut number = || [0, 1, 1, 2, 3, 5, 100, 200, u32::MAX][random.usize(..9)];
        finding.location = Location::new("a.rs", number());
        finding.location.snippet = Some(Snippet { line: number(), text });
        finding.location.column = Some(number()).filter(|column| *column != 3);
        finding.location.end = Some((number(), number())).filter(|end| end.0 != 5);
        assert!(render(&finding).contains("in import("));
    }
}
