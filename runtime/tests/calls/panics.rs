//! A panic is one finding, with each frame that it unwinds.

use std::panic::{catch_unwind, resume_unwind};

use diagnose::diagnose;

use crate::{finding, findings, others, path, underlined};

#[derive(Debug)]
struct Table(Vec<u32>);

#[diagnose]
fn pick(table: &Table, index: usize) -> u32 {
    let offset = index * 2;
    table.0[offset]
}

#[diagnose]
fn total(name: &str, indices: &[usize]) -> u32 {
    let (table, mut sum) = (Table(vec![1, 2, 3]), name.len() as u32);
    for index in indices {
        sum += 1;
        sum += pick(&table, *index);
    }
    sum
}

#[diagnose]
fn number(text: &str) -> Result<u32, std::num::ParseIntError> {
    text.parse()
}

#[test]
fn every_frame_has_its_arguments_and_its_line() {
    let finding = finding(|| total("sum", &[0, 7]));
    assert_eq!(
        (&*finding.rule.id, &*finding.message),
        ("panic", "index out of bounds: the len is 3 but the index is 14")
    );
    assert_eq!(
        path(&finding),
        ["pick(table: Table([1, 2, 3]), index: 7)", r#"total(name: "sum", indices: [0, 7])"#]
    );
    assert_eq!(underlined(&finding.location), "table.0[offset]");
    assert_eq!(underlined(&finding.stack.frames[1].location), "pick(&table, *index)");
    assert_eq!(finding.depends_on, ["table", "index"]);
}

#[test]
fn the_report_ends_where_the_panic_is_caught() {
    #[diagnose]
    fn guarded(index: usize) -> Result<u32, String> {
        let _ = catch_unwind(|| total("caught", &[index]));
        resume_unwind(Box::new("no hook runs for this one"))
    }
    let finding = finding(|| guarded(9));
    assert_eq!(finding.stack.frames.len(), 2);
}

#[test]
fn a_panic_in_an_iterator_is_not_blamed_on_the_loop_body() {
    #[diagnose]
    fn walk(table: &Table) {
        for value in (0..).map(|index| pick(table, index)) {
            std::hint::black_box(value);
        }
    }
    let finding = finding(|| walk(&Table(vec![1])));
    assert_eq!(underlined(&finding.stack.frames[1].location), "pick(table, index)");
}

#[test]
fn a_panic_in_other_code_is_located_there() {
    fn helper() {
        panic!("in a helper");
    }
    const LINE: u32 = line!() - 2;
    #[diagnose]
    fn caller(round: u8) {
        helper();
        let _ = round;
    }
    let finding = finding(|| caller(3));
    assert_eq!(
        (finding.location.line, path(&finding)),
        (LINE, vec!["caller(round: 3)".to_owned()])
    );
    assert_eq!(underlined(&finding.stack.frames[0].location), "helper();");
    assert_eq!(crate::finding(helper).location.line, LINE);
}

#[test]
fn a_panic_in_std_is_located_at_the_users_statement() {
    #[diagnose]
    fn repeat(times: usize) -> Vec<u64> {
        let items = [1u64, 2];
        items.repeat(times)
    }
    assert_eq!(underlined(&finding(|| repeat(usize::MAX)).location), "items.repeat(times)");
}

#[test]
fn an_unwrapped_error_brings_its_path() {
    #[diagnose]
    fn port(text: &str) -> u32 {
        number("other").ok();
        number(text).expect("a port")
    }
    let inside = finding(|| port("eighty"));
    assert_eq!(path(&inside), [r#"number(text: "eighty")"#, r#"port(text: "eighty")"#]);
    assert_eq!((underlined(&inside.location).as_str(), others(&inside).len()), ("text.parse()", 1));
    assert!(inside.message.starts_with("a port: ParseIntError"));

    let outside = finding(|| number("plain").unwrap());
    assert_eq!(path(&outside), [r#"number(text: "plain")"#]);
}

#[test]
fn a_helper_that_blames_its_caller_keeps_the_path_and_the_source() {
    #[diagnose]
    #[track_caller]
    fn positive(text: &str) {
        let value = number(text).unwrap();
        assert!(value > 0);
    }
    #[diagnose]
    fn check(text: &str) {
        positive(text);
    }
    let unwrapped = finding(|| check("x"));
    assert_eq!(path(&unwrapped)[..2], [r#"number(text: "x")"#, r#"positive(text: "x")"#]);
    assert_eq!(underlined(&unwrapped.location), "text.parse()");
    let asserted = finding(|| check("0"));
    assert!(underlined(&asserted.location).starts_with("positive(text)"));
    assert!(underlined(&asserted.stack.frames[0].location).starts_with("assert!(value > 0)"));
}

#[test]
fn an_unwrap_in_a_macro_or_a_closure_brings_its_path() {
    #[diagnose]
    fn compare(text: &str) {
        assert_eq!(number(text).unwrap(), 1);
    }
    #[diagnose]
    fn sum(text: &str) -> u32 {
        text.split('+').map(|term| number(term).expect("a term")).sum()
    }
    assert_eq!(path(&finding(|| compare("x"))), [r#"number(text: "x")"#, r#"compare(text: "x")"#]);
    assert_eq!(path(&finding(|| sum("1+x"))), [r#"number(text: "x")"#, r#"sum(text: "1+x")"#]);
}

#[test]
fn an_unwrap_brings_its_path_whatever_takes_its_value() {
    #[diagnose]
    fn read(form: u8) {
        if form == 0 {
            let _bound = number("x").unwrap();
        } else if form == 1 {
            _ = number("x").expect("a number");
        } else if let 0..10 = number("x").unwrap() {
            unreachable!();
        }
    }
    for form in 0..3 {
        assert_eq!(path(&finding(|| read(form)))[0], r#"number(text: "x")"#);
    }
}

#[test]
fn an_unwrap_of_another_error_gets_no_path() {
    let finding = finding(|| {
        number("handled").ok();
        "other".parse::<u32>().unwrap()
    });
    assert_eq!(finding.path().count(), 0);
}

#[test]
fn calls_that_end_during_unwinding_are_not_frames_of_the_panic() {
    struct Cleanup;
    impl Drop for Cleanup {
        fn drop(&mut self) {
            assert_eq!(lazily(2).count(), 2);
        }
    }
    #[diagnose]
    fn lazily(count: u8) -> impl Iterator<Item = u8> {
        0..count
    }
    #[diagnose]
    fn work(step: u8) {
        let _cleanup = Cleanup;
        assert!(step > 1, "too early");
    }
    assert_eq!(path(&finding(|| work(1))), ["work(step: 1)"]);
}

#[test]
fn a_panic_that_a_destructor_catches_is_a_finding_of_its_own() {
    struct Cleanup;
    impl Drop for Cleanup {
        fn drop(&mut self) {
            assert!(catch_unwind(|| total("inner", &[8])).is_err());
        }
    }
    #[diagnose]
    fn work(step: u8) {
        let _cleanup = Cleanup;
        total("outer", &[usize::from(step)]);
    }
    let mut paths: Vec<_> =
        findings(|| work(5)).iter().map(|finding| path(finding).len()).collect();
    paths.sort();
    assert_eq!(paths, [2, 3]);
}

#[test]
fn deep_recursion_is_folded() {
    #[diagnose]
    fn descend(depth: u32) -> u32 {
        assert!(depth > 0, "the bottom");
        descend(depth - 1) + 1
    }
    let finding = finding(|| descend(1_000));
    let calls = path(&finding);
    assert_eq!(
        (calls[0].as_str(), calls.last().unwrap().as_str()),
        ("descend(depth: 0)", "descend(depth: 1000)")
    );
    assert!(calls.len() < 100);
    assert_eq!(finding.path().map(|frame| 1 + frame.folded).sum::<u32>(), 1_001);
}

#[test]
fn small_functions_report_too() {
    #[diagnose]
    fn divide(by: u32) -> u32 {
        100 / by
    }
    #[diagnose]
    #[inline]
    fn scale(by: u32) -> u32 {
        divide(by) * 2
    }
    assert_eq!(path(&finding(|| scale(0))), ["divide(by: 0)", "scale(by: 0)"]);
}
