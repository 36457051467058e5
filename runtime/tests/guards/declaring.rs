//! Where guards go, when they run, and what follows a violation.

use std::cell::Cell;
use std::fmt;
use std::num::ParseIntError;

use diagnose::{GuardKind, Level, check, diagnose, ensures, requires};

use crate::{block_on, findings, payload, violation, why};

#[requires(qty > 0, "qty was {qty} of {}", sku.to_uppercase())]
#[diagnose(skip(note))]
#[ensures(|total| *total < 100)]
#[requires(!sku.is_empty())]
fn price(sku: &str, qty: u32, note: &str) -> u32 {
    qty * 10 + u32::from(note.is_empty())
}

#[test]
fn guards_stack_in_any_order_and_run_as_written() {
    assert_eq!(price("a", 2, "x"), 20);
    assert_eq!(
        payload(|| price("", 0, "")),
        "precondition `qty > 0` of `price` failed: qty was 0 of "
    );
    assert_eq!(why(|| price("", 1, "")), r#"!sku.is_empty(); sku = """#);
    let finding = violation(|| price("a", 10, "x"));
    assert_eq!(finding.message, "postcondition `*total < 100` of `price` failed");
    assert_eq!(finding.level, Level::Error);
    let call = r#"declaring::price(sku: "a", qty: 10, note: <&str>)"#;
    assert_eq!(finding.stack.frames[0].to_string(), call);
    assert!(finding.location.snippet.unwrap().text.starts_with("#[ensures("));
}

#[test]
fn a_precondition_points_at_its_caller() {
    #[diagnose]
    fn annotated(qty: u32) -> u32 {
        price("a", qty, "")
    }
    let (line, finding) = (line!(), violation(|| price("a", 0, "")));
    assert_eq!(finding.related[0].location.line, line);
    let finding = violation(|| annotated(0));
    let place = &finding.related[0].location;
    assert_eq!(place.snippet.as_ref().unwrap().text.trim(), r#"price("a", qty, "")"#);
    assert_eq!(finding.stack.frames.len(), 2);

    let pointer: fn(&str, u32, &str) -> u32 = std::hint::black_box(price);
    assert_eq!(violation(|| pointer("a", 0, "")).related, []);
}

#[test]
fn a_panic_in_the_body_keeps_its_own_place() {
    #[requires(!text.is_empty())]
    fn place(text: &str) -> u32 {
        std::panic::Location::caller().line() - line!()
    }
    assert_eq!(place("x"), 0);
}

macro_rules! give_up {
    ($value:expr) => {
        return $value
    };
}

#[test]
fn a_postcondition_sees_every_exit() {
    #[ensures(|ret| ret.is_ok())]
    fn parsed(text: &str) -> Result<u8, ParseIntError> {
        Ok(text.parse::<u8>()? + 1)
    }
    #[ensures(|ret| ret.is_ok() || name.is_empty())]
    fn bailed(name: String) -> anyhow::Result<()> {
        anyhow::ensure!(name.len() > 3, "short");
        Ok(())
    }
    #[ensures(|ret| *ret > 0)]
    fn hidden(exit: u8) -> i32 {
        match exit {
            0 => give_up!(-1),
            1 => return -2,
            _ => -3,
        }
    }
    #[ensures(|ret| ret.len() > 1)]
    fn opaque(short: bool) -> impl ExactSizeIterator<Item = u8> {
        if short {
            give_up!(0..1);
        }
        0..5
    }
    #[ensures(|ret| ret.is_some())]
    fn borrowed(items: &mut [u8]) -> Option<&mut u8> {
        if items.len() > 3 {
            give_up!(None);
        }
        Some(items.first_mut()?).filter(|first| **first > 0)
    }
    assert_eq!(parsed("1"), Ok(2));
    assert_eq!(why(|| parsed("x")), "ret.is_ok(); ret = Err(ParseIntError { kind: InvalidDigit })");
    assert!(bailed(String::new()).is_err());
    assert!(why(|| bailed("ab".into())).ends_with(r#"name = "ab""#));
    for (exit, value) in [(0, -1), (1, -2), (2, -3)] {
        assert_eq!(why(|| hidden(exit)), format!("*ret > 0; *ret = {value}"));
    }
    assert_eq!(opaque(false).len(), 5);
    assert!(why(|| opaque(true)).contains("ret.len() = 1"));
    assert_eq!(borrowed(&mut [4]), Some(&mut 4));
    for mut items in [vec![], vec![1; 4]] {
        assert_eq!(why(|| borrowed(&mut items).is_some()), "ret.is_some(); ret = None");
    }
}

struct Account {
    balance: i64,
    log: Vec<i64>,
}

impl Account {
    #[ensures(self.balance == old(self.balance) + amount)]
    #[ensures(|()| self.log.starts_with(&old(self.log)), debug)]
    fn deposit(&mut self, amount: i64) {
        self.balance += amount.min(100);
        self.log.push(amount);
    }
}

#[test]
fn old_is_the_value_at_entry() {
    let mut account = Account { balance: 5, log: vec![5] };
    account.deposit(10);
    assert_eq!(
        why(|| account.deposit(200)),
        "self.balance == old(self.balance) + amount; self.balance = 115; \
         old(self.balance) + amount = 215; old(self.balance) = 15; amount = 200"
    );
}

#[requires(text.len() < 5, warn)]
#[requires(!text.is_empty(), else = Err("empty"))]
#[ensures(|ret| *ret != Ok(3), "three", else = Err("unlucky"))]
fn lenient(text: &str) -> Result<usize, &'static str> {
    check!(text != "no", else = Err("refused"));
    Ok(text.len())
}

#[test]
fn warn_goes_on_and_else_returns() {
    for (text, result, level) in [
        ("longer", Ok(6), Level::Warning),
        ("", Err("empty"), Level::Error),
        ("abc", Err("unlucky"), Level::Error),
        ("no", Err("refused"), Level::Error),
    ] {
        let mut returned = None;
        let finding = violation(|| returned = Some(lenient(text)));
        assert_eq!((returned, finding.level), (Some(result), level));
        let call = format!("declaring::lenient(text: {text:?})");
        assert_eq!(finding.stack.frames[0].to_string(), call);
    }
    assert_eq!(findings(|| lenient("ok")), []);
}

#[test]
fn a_message_is_formatted_only_on_a_violation() {
    struct Counted<'a>(&'a Cell<u32>);
    impl fmt::Display for Counted<'_> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "#{}", self.0.replace(self.0.get() + 1))
        }
    }
    let count = Cell::new(0);
    let run = |holds| check!(holds, "it was {what}", what = Counted(&count), warn);
    run(true);
    assert_eq!(count.get(), 0);
    assert_eq!(violation(|| run(false)).message, "check `holds` failed: it was #0");
}

#[test]
fn debug_guards_follow_debug_assertions() {
    #[requires(n > 0, debug)]
    fn checked(n: u8) {}
    assert_eq!(findings(|| checked(0)).len(), usize::from(cfg!(debug_assertions)));
}

#[async_trait::async_trait]
trait Store: Sync {
    fn limit(&self) -> u32;

    #[requires(amount <= self.limit())]
    #[ensures(|ret| *ret % 2 == 0)]
    async fn take(&self, amount: u32) -> u32 {
        tokio::task::yield_now().await;
        amount
    }

    #[requires(amount > 0)]
    fn peek(&self, amount: u32) -> u32 {
        amount.min(self.limit())
    }
}

struct Shelf;

impl Store for Shelf {
    fn limit(&self) -> u32 {
        9
    }
}

#[test]
fn guards_go_on_async_functions_and_default_methods() {
    #[requires(!key.is_empty(), warn)]
    #[ensures(|ret| ret.is_ok())]
    async fn load(key: String) -> anyhow::Result<usize> {
        tokio::task::yield_now().await;
        anyhow::ensure!(key != "bad", "bad key");
        check!(async { key.len() }.await < 9);
        Ok(key.len())
    }
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    assert_eq!(block_on(sendable(load("ok".into()))).unwrap(), 2);
    assert_eq!(why(|| block_on(load(String::new()))), r#"!key.is_empty(); key = """#);
    assert!(why(|| block_on(load("bad".into()))).starts_with("ret.is_ok(); ret = Err(bad key"));
    assert!(why(|| block_on(load("far too long".into()))).ends_with(".await = 12"));

    let store: &dyn Store = &Shelf;
    assert_eq!(block_on(store.take(4)), 4);
    assert_eq!(
        why(|| block_on(store.take(10))),
        "amount <= self.limit(); amount = 10; self.limit() = 9"
    );
    assert_eq!(why(|| block_on(store.take(3))), "*ret % 2 == 0; *ret % 2 = 1; *ret = 3");
    assert_eq!(why(|| store.peek(0)), "amount > 0; amount = 0");
}

#[requires(n > 0, "no zero")]
#[ensures(|ret| *ret <= old(n))]
#[requires(n < 100, else = 0)]
const fn halve(n: u32) -> u32 {
    if n == 7 {
        return 8;
    }
    n / 2
}

#[test]
fn a_const_fn_stays_const() {
    #[requires(const { N.is_power_of_two() } && index < N)]
    fn wrap<const N: usize>(index: usize) -> usize {
        index & (N - 1)
    }
    assert_eq!(const { [halve(10), halve(100)] }, [5, 0]);
    assert_eq!(violation(|| halve(0)).message, "precondition `n > 0` of `halve` failed: no zero");
    assert_eq!(why(|| halve(7)), "*ret <= old(n)");
    assert_eq!(why(|| wrap::<4>(4)), "index < N; index = 4; N = 4");
}

#[test]
fn ignore_takes_the_frame_and_leaves_the_guards() {
    #[diagnose(ignore)]
    #[ensures(|ret| *ret > 1)]
    fn bare(n: u8) -> u8 {
        if n == 0 {
            return 9;
        }
        n
    }
    assert_eq!(violation(|| bare(1)).stack.frames, []);
}

#[test]
fn an_attribute_under_another_name_still_counts() {
    use diagnose::requires as given;

    #[given(n > 0)]
    #[given(n < 9)]
    fn digit(n: u8) {}
    assert_eq!([why(|| digit(0)), why(|| digit(9))], ["n > 0; n = 0", "n < 9; n = 9"]);
}

#[expect(dead_code)]
#[requires(never_called >= 1)]
fn unreached(never_called: u8) {}

#[test]
fn the_inventory_lists_guards_that_never_ran() {
    let guard = diagnose::guards().find(|guard| guard.text() == "never_called >= 1").unwrap();
    assert_eq!((guard.kind(), guard.function()), (GuardKind::Requires, "declaring::unreached"));
    assert!(guard.location().file.ends_with("declaring.rs"));
    assert_eq!(guard.location().column, Some(12));
    assert!(!guard.was_evaluated());
    let of_lenient = diagnose::guards().filter(|guard| guard.function() == "declaring::lenient");
    let kinds: Vec<_> = of_lenient.map(|guard| guard.kind().to_string()).collect();
    assert_eq!(kinds, ["requires", "requires", "ensures", "check"]);
}

#[test]
fn guards_stack_with_the_attributes_of_other_crates() {
    #[async_trait::async_trait]
    trait Drain {
        async fn drain(&mut self, amount: i64) -> anyhow::Result<i64>;
        async fn spend(&mut self, amount: i64);
    }
    #[async_trait::async_trait]
    impl Drain for Account {
        #[ensures(|ret| ret.is_ok() || self.balance == old(self.balance))]
        async fn drain(&mut self, amount: i64) -> anyhow::Result<i64> {
            self.balance -= amount;
            anyhow::ensure!(self.balance >= 0, "overdrawn");
            Ok(self.balance)
        }

        #[diagnose::invariant(self.balance >= 0)]
        async fn spend(&mut self, amount: i64) {
            self.balance -= amount;
        }
    }
    #[tracing::instrument]
    #[ensures(|ret| *ret > n)]
    fn inner(n: u8) -> u8 {
        n
    }
    #[requires(n > 0)]
    #[tracing::instrument]
    #[cfg_attr(test, requires(n < 9))]
    fn outer((n, _): (u8, String)) {}
    let account = || Account { balance: 5, log: Vec::new() };
    assert_eq!(block_on(account().drain(2)).unwrap(), 3);
    assert!(why(|| block_on(account().drain(9))).ends_with("old(self.balance) = 5"));
    assert_eq!(why(|| block_on(account().spend(9))), "self.balance >= 0; self.balance = -4");
    assert_eq!(why(|| inner(1)), "*ret > n; *ret = 1; n = 1");
    assert_eq!(why(|| outer((0, String::new()))), "n > 0; n = 0");
    assert_eq!(why(|| outer((9, String::new()))), "n < 9; n = 9");
}

#[test]
fn a_const_fn_can_hold_a_check() {
    const fn plain(n: u8) -> u8 {
        diagnose::check!(n > 0, "none left", const);
        n - 1
    }
    #[diagnose::requires(n < 100)]
    const fn annotated(n: u8) -> u8 {
        diagnose::check!(n != 7, else = 0);
        diagnose::check!(n > 1,);
        n
    }
    assert_eq!(const { [plain(2), annotated(2), annotated(7)] }, [1, 2, 0]);
    assert_eq!(crate::violation(|| plain(0)).message, "check `n > 0` failed: none left");
    assert_eq!(crate::violation(|| annotated(1)).message, "check `n > 1` failed");
}
