//! What a violation shows, and what it hides.

use std::collections::HashMap;

use diagnose::{Brief, check, diagnose, ensures, requires, terminal};

use crate::{violation, why};

const LIMIT: u32 = 30_000;

fn weigh(grams: u32) -> u32 {
    grams + 13
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Open,
    Closed,
}

#[derive(Debug)]
struct Order {
    qty: u32,
    state: State,
    items: Vec<u32>,
}

impl Order {
    fn state(&self) -> State {
        self.state
    }
}

#[test]
fn it_names_the_clause_and_the_values_of_its_parts() {
    let (grams, order) = (31_000, Order { qty: 3, state: State::Closed, items: vec![4, 0] });
    assert_eq!(
        why(|| check!(grams > 0 && weigh(grams) <= LIMIT && grams > 1)),
        "weigh(grams) <= LIMIT; weigh(grams) = 31013; grams = 31000; LIMIT = 30000"
    );
    assert_eq!(
        why(|| check!(weigh(weigh(order.qty)) + 1 == order.items[1])),
        "weigh(weigh(order.qty)) + 1 == order.items[1]; weigh(weigh(order.qty)) + 1 = 30; \
         weigh(weigh(order.qty)) = 29; weigh(order.qty) = 16; order.qty = 3; \
         order.items[1] = 0; order.items = [4, 0]"
    );
    assert_eq!(
        why(|| check!(order.items.iter().all(|item| *item > 0))),
        "order.items.iter().all(|item| *item > 0); order.items = [4, 0]"
    );
    assert_eq!(
        why(|| check!(matches!(order.state, State::Open))),
        "matches!(order.state, State::Open); order.state = Closed"
    );
    let ratio = f64::NAN;
    assert_eq!(why(|| check!(ratio.is_normal())), "ratio.is_normal(); ratio = NaN");
}

#[test]
fn all_alternatives_are_shown_and_nothing_that_was_not_evaluated() {
    #[requires(order.state() == State::Open || (order.qty > 5 && order.items[0] > 9))]
    #[requires(!(order.qty == 7 || order.items.is_empty()))]
    fn amend(order: &Order) {}
    let order = |qty, state| Order { qty, state, items: vec![4] };
    let told = why(|| amend(&order(3, State::Closed)));
    assert_eq!(
        told,
        "order.state() == State::Open || (order.qty > 5 && order.items[0] > 9); \
         order.state() = Closed; order = Order { qty: 3, state: Closed, items: [4] }; order.qty = 3"
    );
    assert_eq!(
        why(|| amend(&order(7, State::Open))),
        "!(order.qty == 7 || order.items.is_empty()); order.qty = 7"
    );
}

#[test]
fn a_part_without_debug_shows_its_type() {
    #[derive(PartialEq)]
    struct Key(u8);
    #[requires(low < high)]
    fn unbounded<T: PartialOrd>(low: T, high: T) {}
    #[requires(low < high)]
    fn bounded<T: PartialOrd + std::fmt::Debug>(low: T, high: T) {}
    let (a, b) = (Key(1), Key(2));
    assert_eq!(why(|| check!(a == b)), "a == b; a = <Key>; b = <Key>");
    assert_eq!(why(|| unbounded(2, 1)), "low < high; low = <i32>; high = <i32>");
    assert_eq!(why(|| bounded("b", "a")), r#"low < high; low = "b"; high = "a""#);
}

#[test]
fn a_value_is_shown_as_it_was_used() {
    fn bump(n: &mut u32) -> u32 {
        *n += 1;
        *n
    }
    let (mut n, mut stack) = (1, vec![7]);
    assert_eq!(why(|| check!(n == bump(&mut n))), "n == bump(&mut n); n = 1; bump(&mut n) = 2");
    let finding = violation(|| check!(stack.pop() == Some(8)));
    let report = terminal::render(&finding);
    assert!(report.contains("stack.pop() = Some(7)"), "{report}");
    assert!(report.contains("`stack` not shown: it may be moved or changed"), "{report}");
    let name = String::from("used up");
    assert_eq!(
        why(move || check!(Vec::from(name).is_empty())),
        r#"Vec::from(name).is_empty(); Vec::from(name) = [7 bytes]; name = "used up""#
    );
}

#[test]
fn a_check_says_which_arguments_it_depends_on() {
    #[diagnose]
    fn pack(grams: u32, label: &str) -> usize {
        let weight = weigh(grams);
        check!(weight <= LIMIT);
        label.len()
    }
    assert_eq!(violation(|| pack(LIMIT, "")).depends_on, ["grams"]);
}

#[test]
fn a_postcondition_always_shows_the_return_value() {
    #[ensures(|_| out.len() == 1)]
    fn fill(out: &mut Vec<u32>) -> &'static str {
        out.extend([1, 2]);
        "done"
    }
    assert_eq!(
        why(|| fill(&mut Vec::new())),
        r#"out.len() == 1; out.len() = 2; out = [1, 2]; the return value = "done""#
    );
}

#[test]
fn secrets_and_skipped_parameters_stay_hidden() {
    #[derive(PartialEq)]
    struct Iban(&'static str);
    impl Brief for Iban {
        const SECRET: bool = true;
    }
    #[requires(password.trim() == "opensesame")]
    fn login(password: &str) {}
    #[diagnose(skip(card))]
    #[requires(card.len() > 9 || card.to_uppercase() == "X")]
    fn pay(card: &str) {}
    #[diagnose(skip(card))]
    fn refund(card: &str) {
        check!(card.trim() == "x");
    }
    let (headers, payer) = (HashMap::from([("authorization", "hunter2")]), Iban("hunter2"));
    for finding in [
        violation(|| login("hunter2")),
        violation(|| pay("hunter2")),
        violation(|| refund("hunter2")),
        violation(|| check!(headers.is_empty())),
        violation(|| check!(payer == Iban(""))),
    ] {
        let everything = format!(
            "{:?}",
            (finding.explanation, finding.stack.frames.first().map(ToString::to_string))
        );
        assert!(!everything.to_lowercase().contains("hunter2"), "{everything}");
    }
    assert!(why(|| pay("hunter2")).contains("card.len() = 7"));
}

#[test]
fn a_returned_result_is_shown_whatever_its_error_type() {
    use std::{cell::Cell, error::Error, io};

    use anyhow::Context;

    #[ensures(|ret| ret.is_ok() == fails)]
    fn read(fails: bool) -> io::Result<Vec<u8>> {
        if fails { Err(io::ErrorKind::NotFound.into()) } else { Ok(vec![1, 2]) }
    }
    #[ensures(|ret| ret.as_ref().is_ok_and(|state| *state == State::Open))]
    fn boxed(text: &str) -> Result<State, Box<dyn Error>> {
        text.parse::<u8>()?;
        Ok(State::Closed)
    }
    #[ensures(|ret| ret.is_ok() == text.is_empty())]
    fn chained(text: &str) -> anyhow::Result<Cell<u8>> {
        Ok(Cell::new(text.parse().context("no count")?))
    }
    let returned = |told: String| told.rsplit_once("ret = ").unwrap().1.to_owned();
    assert_eq!(returned(why(|| read(true))), "Err(Kind(NotFound)); fails = true");
    assert_eq!(returned(why(|| read(false))), "Ok([2 bytes]); fails = false");
    assert!(why(|| boxed("1")).ends_with("; ret.as_ref() = Ok(Closed); ret = Ok(Closed)"));
    assert_eq!(returned(why(|| boxed("x"))), "Err(invalid digit found in string)");
    assert!(returned(why(|| chained("1"))).starts_with("Ok(<Cell<u8>>);"));
    let empty = "Err(no count: cannot parse integer from empty string);";
    assert!(returned(why(|| chained(""))).starts_with(empty));
}
