//! An error's path holds only what is known to have caused it.

use std::num::ParseIntError;

use anyhow::{Context, bail, ensure};
use diagnose::{Link, diagnose};

use crate::{finding, findings, others, path, reported, underlined};

type Parsed = Result<u32, ParseIntError>;

#[diagnose]
fn number(text: &str) -> Parsed {
    let value = text.trim().parse::<u32>()?;
    Ok(value)
}

#[diagnose]
fn sum(left: &str, right: &str) -> Parsed {
    Ok(number(left)? + number(right)?)
}

#[test]
fn a_path_has_every_hop_and_starts_where_the_error_began() {
    #[diagnose]
    fn by_tail(text: &str) -> Parsed {
        sum("1", text)
    }
    #[diagnose]
    fn by_return(text: &str, early: bool) -> Parsed {
        if early {
            return by_tail(text);
        }
        Ok(0)
    }
    let finding = reported(|| by_return("1O", true));
    assert_eq!(
        path(&finding),
        [
            r#"number(text: "1O")"#,
            r#"sum(left: "1", right: "1O")"#,
            r#"by_tail(text: "1O")"#,
            r#"by_return(text: "1O", early: true)"#
        ]
    );
    assert_eq!(
        (&*finding.rule.id, &*finding.message),
        ("error-returned", "invalid digit found in string")
    );
    assert_eq!(underlined(&finding.location), "text.trim().parse::<u32>()?");
    assert_eq!(underlined(&finding.stack.frames[1].location), "number(right)?");
    assert_eq!(finding.depends_on, ["text"]);
    assert!(finding.also_failed.is_empty());
}

#[test]
fn each_arm_and_branch_is_its_own_exit() {
    #[diagnose]
    fn choose(kind: u8) -> Parsed {
        match kind {
            0 => number("zero"),
            1 if kind > 0 => "one".parse(),
            _ => {
                if kind == 2 {
                    number("two")
                } else {
                    sum("many", "")
                }
            }
        }
    }
    for (kind, exit) in [(0, r#"number("zero")"#), (1, r#""one".parse()"#), (2, r#"number("two")"#)]
    {
        let finding = reported(|| choose(kind));
        assert_eq!(underlined(&finding.path().last().unwrap().location), exit);
        assert_eq!(finding.path().count(), if kind == 1 { 1 } else { 2 });
    }
}

#[derive(Debug, thiserror::Error)]
enum Import {
    #[error("bad row")]
    Row(#[from] ParseIntError),
}

#[test]
fn conversions_and_adapters_keep_the_path_and_the_sources() {
    #[diagnose]
    fn converted(text: &str) -> Result<u32, Import> {
        Ok(number(text)?)
    }
    #[diagnose]
    fn explained(text: &str) -> anyhow::Result<u32> {
        converted(text).with_context(|| format!("reading {text}"))
    }
    #[diagnose]
    fn boxed(text: &str) -> Result<u32, Box<dyn std::error::Error>> {
        Ok(explained(text).map(|value| value + 1)?)
    }
    let finding = reported(|| boxed("x"));
    assert_eq!(finding.path().count(), 4);
    assert_eq!(finding.message, "reading x");
    assert_eq!(finding.causes, ["bad row", "invalid digit found in string"]);
}

#[test]
fn exits_inside_macros_are_seen() {
    #[diagnose]
    fn checked(limit: u32, text: &str) -> anyhow::Result<u32> {
        ensure!(limit > 0, "no room");
        let value = number(text)?;
        if value > limit {
            bail!("{value} is over the limit");
        }
        Ok(value)
    }
    let over = reported(|| checked(3, "9"));
    assert_eq!(path(&over), [r#"checked(limit: 3, text: "9")"#]);
    assert_eq!(underlined(&over.location), r#"bail!("{value} is over the limit");"#);
    assert_eq!(
        underlined(&reported(|| checked(0, "9")).location),
        r#"ensure!(limit > 0, "no room");"#
    );
    assert_eq!(reported(|| checked(3, "x")).path().count(), 2);
}

#[test]
fn the_only_exit_inside_a_macro_of_std_joins_the_path() {
    #[diagnose]
    fn one(text: &str) -> Result<String, Import> {
        Ok(format!("{:?}", number(text)?))
    }
    #[diagnose]
    fn two(text: &str) -> Result<Vec<u32>, ParseIntError> {
        Ok(vec![number(text).unwrap_or(0), text.parse()?])
    }
    #[diagnose]
    fn rivals(text: &str) -> Parsed {
        assert_eq!(number(text)?, number("second")?);
        Ok(0)
    }
    assert_eq!(path(&reported(|| one("x"))), [r#"number(text: "x")"#, r#"one(text: "x")"#]);
    assert_eq!(path(&reported(|| two("x"))), [r#"two(text: "x")"#]);
    assert_eq!(path(&reported(|| rivals("1"))), [r#"rivals(text: "1")"#]);
}

#[test]
fn parse_and_try_into_join_the_impl_that_they_call() {
    struct Id;
    #[diagnose]
    impl std::str::FromStr for Id {
        type Err = ParseIntError;
        fn from_str(text: &str) -> Result<Self, ParseIntError> {
            text.try_into()
        }
    }
    #[diagnose]
    impl TryFrom<&str> for Id {
        type Error = ParseIntError;
        fn try_from(text: &str) -> Result<Self, ParseIntError> {
            number(text).map(|_| Self)
        }
    }
    #[diagnose]
    fn read(id: &str, count: &str) -> Parsed {
        let _ = count.parse::<Id>();
        id.parse::<Id>()?;
        count.parse()
    }
    assert_eq!(reported(|| read("x", "1")).path().count(), 4);
    assert_eq!(path(&reported(|| read("1", "x"))), [r#"read(id: "1", count: "x")"#]);
}

#[test]
fn a_context_around_another_error_does_not_join_a_namesake() {
    mod plain {
        pub fn number(text: &str) -> super::Parsed {
            super::number(text).or_else(|_| "".parse())
        }
    }
    #[diagnose]
    fn read(text: &str) -> anyhow::Result<u32> {
        plain::number(text).context("reading")
    }
    let finding = reported(|| read("x"));
    assert_eq!(path(&finding), [r#"read(text: "x")"#]);
    assert_eq!(others(&finding), [r#"number(text: "x")"#]);
}

#[test]
fn a_handled_error_is_never_named_as_the_cause() {
    #[diagnose]
    fn fallback() -> Parsed {
        number("first").or_else(|_| "second".parse())
    }
    #[diagnose]
    fn argument() -> Parsed {
        let add = |left: Option<u32>, right| left.unwrap_or(0) + right;
        Ok(add(number("ignored").ok(), number("cause")?))
    }
    #[diagnose]
    fn defaulted() -> Parsed {
        let base = number("ignored").unwrap_or(1);
        Ok(base + "own".parse::<u32>()?)
    }
    #[diagnose]
    fn collected() -> Result<Vec<u32>, ParseIntError> {
        ["1", "item"].into_iter().map(number).collect()
    }
    #[diagnose]
    fn stored() -> Parsed {
        let (first, second) = (number("first"), number("second"));
        Ok(first? + second?)
    }
    let check = |finding: diagnose::Diagnostic, expected: &[&str], apart: &[&str]| {
        let apart: Vec<_> = apart.iter().map(|text| format!("number(text: {text:?})")).collect();
        assert_eq!(path(&finding), expected);
        assert_eq!(others(&finding), apart);
    };
    check(reported(fallback), &["fallback()"], &["first"]);
    check(reported(argument), &[r#"number(text: "cause")"#, "argument()"], &["ignored"]);
    check(reported(defaulted), &["defaulted()"], &["ignored"]);
    check(reported(collected), &["collected()"], &["item"]);
    check(reported(stored), &["stored()"], &["second", "first"]);
}

#[test]
fn a_retry_loop_names_only_its_last_attempt() {
    #[diagnose]
    fn attempt(round: u32) -> Result<(), String> {
        Err(format!("round {round}"))
    }
    #[diagnose]
    fn retry() -> Result<(), String> {
        for round in 0..2 {
            if attempt(round).is_ok() {
                return Ok(());
            }
        }
        attempt(2)
    }
    let finding = reported(retry);
    assert_eq!(path(&finding), ["attempt(round: 2)", "retry()"]);
    assert_eq!(others(&finding), ["attempt(round: 1)", "attempt(round: 0)"]);
}

#[test]
fn a_function_without_the_attribute_breaks_the_path() {
    fn between(text: &str) -> Parsed {
        number(text).or_else(|_| "".parse())
    }
    mod cache {
        pub fn number(text: &str) -> super::Parsed {
            super::number(text).or_else(|_| "".parse())
        }
    }
    #[diagnose]
    fn outer(same_name: bool) -> Parsed {
        if same_name { cache::number("x") } else { between("x") }
    }
    for same_name in [false, true] {
        let finding = reported(|| outer(same_name));
        assert_eq!(finding.path().count(), 1);
        assert_eq!(others(&finding), [r#"number(text: "x")"#]);
    }
}

#[test]
fn what_a_successful_callee_handled_is_left_out() {
    #[diagnose]
    fn lenient(text: &str) -> u32 {
        number(text).unwrap_or(0)
    }
    #[diagnose]
    fn outer() -> Parsed {
        lenient("handled");
        "own".parse()
    }
    assert!(reported(outer).also_failed.is_empty());
}

#[test]
fn report_joins_only_the_call_that_can_have_returned_the_error() {
    let unrelated = finding(|| {
        number("earlier").ok();
        diagnose::report(&"".parse::<u32>().unwrap_err());
    });
    assert_eq!(unrelated.path().count(), 0);
    assert_eq!(unrelated.location.line, line!() - 3);

    let alike = findings(|| {
        let errors = [number("one"), number("two")].map(Result::unwrap_err);
        errors.iter().for_each(diagnose::report);
    });
    assert!(alike.iter().all(|finding| finding.path().count() == 0), "{alike:#?}");
}

#[test]
fn the_function_that_reports_shows_its_own_arguments() {
    #[diagnose]
    fn import(file: &str, rows: &[&str]) {
        assert!(file.ends_with(".csv"));
        for row in rows {
            number("alike").ok();
            if let Err(error) = number(row) {
                diagnose::report(&error);
            }
        }
    }
    let findings = findings(|| import("orders.csv", &["a", "1", "b"]));
    assert_eq!(
        findings.iter().map(path).collect::<Vec<_>>(),
        [[r#"number(text: "a")"#], [r#"number(text: "b")"#]]
    );
    let caller = &findings[1].stack.frames[1];
    assert_eq!(crate::call(caller), r#"import(file: "orders.csv", rows: ["a", "1", "b"])"#);
    assert_eq!((caller.link, underlined(&caller.location).as_str()), (Link::Caller, "number(row)"));
}

#[test]
fn a_failure_is_reported_once() {
    #[diagnose(report)]
    fn handler(text: &str) -> Parsed {
        number(text)
    }
    #[diagnose(report)]
    fn job(text: &str) -> Parsed {
        handler(text)
    }
    assert_eq!(path(&reported(|| job("x"))), [r#"number(text: "x")"#, r#"handler(text: "x")"#]);
    assert!(findings(|| (job("1"), number("handled"))).is_empty());
}

#[test]
fn any_error_type_is_shown_as_well_as_it_can_be() {
    #[derive(Debug)]
    struct OnlyDebug(#[expect(dead_code)] u8);
    struct Nothing;
    #[diagnose(report)]
    fn only_debug() -> Result<(), OnlyDebug> {
        Err(OnlyDebug(7))
    }
    #[diagnose(report)]
    fn nothing() -> Result<(), Nothing> {
        Err(Nothing)
    }
    assert_eq!(finding(only_debug).message, "OnlyDebug(7)");
    assert!(
        finding(nothing).message.contains("Nothing>: its type is not known to implement `Debug`")
    );
    let chained = finding(|| diagnose::report!(&Import::from(number("").unwrap_err())));
    assert_eq!(chained.causes, ["cannot parse integer from empty string"]);
}

#[test]
fn deep_recursion_keeps_both_ends_and_counts_the_rest() {
    #[diagnose]
    fn descend(depth: u32) -> Parsed {
        if depth == 0 { number("bottom") } else { descend(depth - 1) }
    }
    #[diagnose]
    fn top() -> Parsed {
        descend(10_000)
    }
    let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(|| reported(top));
    let finding = thread.unwrap().join().unwrap();
    let calls = path(&finding);
    assert_eq!(
        (calls[0].as_str(), calls.last().unwrap().as_str()),
        (r#"number(text: "bottom")"#, "top()")
    );
    assert!(calls.len() < 100);
    assert_eq!(finding.path().map(|frame| 1 + frame.folded).sum::<u32>(), 10_003);
}

#[test]
fn rule_level_and_suppression_come_from_the_functions_on_the_path() {
    diagnose::rule! {
        /// A row is not a number.
        BAD_ROW() { level: note, message: "bad row" }
    }
    #[diagnose(report, rule = BAD_ROW)]
    fn filed(text: &str) -> Parsed {
        number(text)
    }
    #[diagnose(report, level = warning, suppress = "legacy rows")]
    fn lowered(text: &str) -> Parsed {
        number(text)
    }
    let (filed, lowered) = (finding(|| filed("x")), finding(|| lowered("x")));
    assert_eq!((&*filed.rule.id, filed.level), ("bad-row", diagnose::Level::Note));
    assert_eq!(
        (lowered.level, lowered.suppression.as_deref()),
        (diagnose::Level::Warning, Some("legacy rows"))
    );
}

#[test]
fn fingerprints_tell_places_apart_and_hold_no_values() {
    #[diagnose(report)]
    fn twice(first: &str, second: &str) -> Parsed {
        let first: u32 = first.parse()?;
        let second: u32 = second.parse()?;
        Ok(first + second)
    }
    let [a, b, c] =
        [("x", "1"), ("", "2"), ("1", "x")].map(|(a, b)| finding(|| twice(a, b)).fingerprint());
    assert!(a == b && a != c);
}
