//! `#[invariant]`.

use diagnose::{GuardKind, diagnose, invariant, requires};

use crate::{block_on, findings, violation, why};

#[derive(Debug)]
pub struct Range {
    low: i32,
    high: i32,
}

#[invariant(self.low <= self.high)]
#[diagnose]
#[invariant(self.high < 1_000, warn)]
impl Range {
    pub fn new(low: i32, high: i32) -> Self {
        Self { low, high }
    }

    fn parse(low: &str) -> Result<Option<Box<Range>>, std::num::ParseIntError> {
        Ok(Some(Box::new(Self { low: low.parse()?, high: 0 })))
    }

    #[requires(by != 0)]
    pub fn raise(&mut self, by: i32) -> i32 {
        self.shift(by);
        self.low
    }

    /// It breaks the invariant only for a while.
    pub fn slide(&mut self, by: i32) {
        self.shift(by);
        self.high += by;
    }

    pub fn set_low(&mut self, low: i32) -> &mut Self {
        self.low = low;
        self
    }

    pub fn with_high(mut self, high: i32) -> Self {
        self.high = high;
        self
    }

    pub fn low_mut(&mut self) -> &mut i32 {
        &mut self.low
    }

    pub async fn lower(&mut self, by: i32) {
        tokio::task::yield_now().await;
        self.high -= by;
    }

    pub fn width(&self) -> i32 {
        self.high - self.low
    }

    fn shift(&mut self, by: i32) {
        self.low += by;
    }
}

#[invariant(self.low <= self.high)]
impl Iterator for Range {
    type Item = i32;

    fn next(&mut self) -> Option<i32> {
        self.low += 1;
        Some(self.low)
    }
}

#[test]
fn it_is_checked_on_what_constructors_return() {
    assert_eq!(why(|| Range::new(2, 1)), "self.low <= self.high; self.low = 2; self.high = 1");
    assert_eq!(why(|| Range::parse("5")), "self.low <= self.high; self.low = 5; self.high = 0");
    assert_eq!(why(|| Range::new(0, 1).with_high(1_000)), "self.high < 1_000; self.high = 1000");
    assert_eq!(findings(|| Range::parse("x").is_err()), []);
}

#[test]
fn it_is_checked_around_public_methods_that_can_change_the_value() {
    let message = |work: fn(&mut Range)| violation(|| work(&mut Range::new(0, 0))).message;
    let failed = |when| format!("invariant `self.low <= self.high` failed {when}");
    assert_eq!(message(|range| _ = range.raise(1)), failed("after `raise`"));
    assert_eq!(message(|range| _ = range.set_low(1)), failed("after `set_low`"));
    assert_eq!(message(|range| block_on(range.lower(1))), failed("after `lower`"));
    assert_eq!(message(|range| _ = range.next()), failed("after `next`"));
    let broken_outside = |range: &mut Range| {
        *range.low_mut() = 5;
        assert_eq!(range.width(), -5);
        range.slide(1);
    };
    assert_eq!(message(broken_outside), failed("before `slide`"));
    assert_eq!(findings(|| Range::new(0, 0).slide(9)), []);
}

#[test]
fn it_is_one_guard_for_each_time_that_it_is_written() {
    let own = diagnose::guards().filter(|guard| guard.kind() == GuardKind::Invariant);
    let own = own.filter(|guard| guard.location().file == file!());
    let own: Vec<_> = own.map(|guard| format!("{}: {}", guard.function(), guard.text())).collect();
    let order = "Range: self.low <= self.high";
    assert_eq!(own, [order, "Range: self.high < 1_000", order]);
}
