//! `#[guard]`.

use std::cell::Cell;
use std::fmt::{self, Debug};

use diagnose::{check, diagnose, guard, requires};

use crate::{findings, violation, why};

mod rules {
    /// A quantity that the warehouse can ship.
    ///
    /// # Examples
    #[diagnose::guard]
    pub fn shippable(qty: u32) -> bool {
        qty > 0 && qty <= 1_000
    }
}

struct Parcel {
    qty: u32,
    grams: u32,
}

impl Parcel {
    #[guard]
    #[diagnose]
    fn is_sendable(&self) -> bool {
        if self.grams > 30_000 {
            return false;
        }
        let doubled = self.qty * 2;
        match self.grams {
            0 => doubled == 0,
            _ => rules::shippable(doubled),
        }
    }
}

#[guard]
fn within<T: PartialOrd + Debug>(value: &T, low: &T, high: &T) -> bool {
    low <= value && value <= high
}

/// It fits a byte.
#[guard]
const fn small(n: u32) -> bool {
    n > 0 && n < 256
}

#[test]
fn a_report_goes_into_its_clauses() {
    #[requires(rules::shippable(parcel.qty))]
    #[requires(parcel.is_sendable())]
    fn send(parcel: &Parcel) {}
    let finding = violation(|| send(&Parcel { qty: 2_000, grams: 1 }));
    let inner = finding.explanation.unwrap().inner.unwrap();
    assert_eq!(inner.help.as_deref(), Some("A quantity that the warehouse can ship."));
    assert_eq!(inner.location.unwrap().snippet.unwrap().text.trim(), "qty > 0 && qty <= 1_000");
    assert_eq!(
        why(|| send(&Parcel { qty: 600, grams: 1 })),
        "parcel.is_sendable(); parcel = <&Parcel> => rules::shippable(doubled); doubled = 1200 \
         => qty <= 1_000; qty = 1200"
    );
    assert!(
        why(|| send(&Parcel { qty: 1, grams: 30_001 }))
            .ends_with("=> !(self.grams > 30_000); self.grams = 30001")
    );
    assert!(
        why(|| check!(within(&'z', &'a', &'f')))
            .ends_with("=> value <= high; value = 'z'; high = 'f'")
    );
    let counts = [4, 0, 2_000];
    assert!(
        why(|| check!(counts.iter().all(|qty| rules::shippable(*qty))))
            .ends_with("=> qty > 0; qty = 0")
    );
}

#[test]
fn a_const_one_stays_const_and_is_explained() {
    /// It has something.
    #[guard]
    const fn filled<T>(items: &[T]) -> bool {
        !items.is_empty()
    }
    #[guard]
    const fn short(text: &str, most: u32) -> bool {
        small(most) && text.len() < 3
    }
    mod other {
        pub fn small(_: u32) -> bool {
            false
        }
    }
    const { assert!(small(3) && !small(0)) };
    let (n, text) = (300, String::from("long"));
    assert!(
        why(|| check!(short(&text, 9)))
            .ends_with(r#"=> text.len() < 3; text.len() = 4; text = "long""#)
    );
    assert!(why(|| check!(short("", 0))).ends_with("=> small(most); most = 0 => n > 0; n = 0"));
    assert_eq!(why(|| check!(other::small(n))), "other::small(n); n = 300");
    let generic = violation(|| check!(filled(&text.as_bytes()[4..]))).explanation.unwrap();
    assert_eq!(generic.help.as_deref(), Some("It has something."));
    assert_eq!(why(|| check!(small(n))), "small(n); n = 300 => n < 256; n = 300");
}

#[test]
fn as_a_plain_predicate_it_reports_and_formats_nothing() {
    #[derive(PartialEq, PartialOrd)]
    struct Loud(u8);
    thread_local!(static FORMATTED: Cell<u32> = const { Cell::new(0) });
    impl Debug for Loud {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            FORMATTED.set(FORMATTED.get() + 1);
            f.write_str("Loud")
        }
    }
    let outside = || within(&Loud(9), &Loud(1), &Loud(2));
    assert_eq!(findings(|| assert!(!outside())), []);
    assert_eq!(findings(|| check!(outside() || !outside())), []);
    assert_eq!(FORMATTED.get(), 0);
}

#[test]
fn an_unrelated_false_guard_is_not_given_as_the_reason() {
    fn lucky(qty: u32) -> bool {
        rules::shippable(qty) || qty == 7_777
    }
    let qty = 0;
    assert_eq!(why(|| check!(lucky(qty))), "lucky(qty); qty = 0");
}

#[test]
fn a_secret_stays_one_under_the_name_of_a_parameter() {
    #[guard]
    fn strong(text: &str) -> bool {
        text.len() > 3 && text.trim() != text.to_lowercase()
    }
    #[requires(strong(password))]
    fn register(password: &str) {}
    let told = why(|| register("hunter2"));
    assert!(told.contains("=> text.trim() !=") && !told.contains("hunter2"), "{told}");
}

#[test]
fn it_explains_itself_to_a_guard_that_is_composed_at_run_time() {
    use diagnose::plan::{Check, Expr};

    let qty = Expr::<u32>::input(0, "qty");
    let check = Check::new([qty.satisfies("ships", rules::shippable)]).unwrap();
    assert!(check.passes((&5_u32,)));
    let mismatch = check.explain((&0_u32,)).unwrap_err();
    assert_eq!(crate::told(&mismatch.explanation), "ships(qty); qty = 0 => qty > 0; qty = 0");
}

#[test]
fn under_another_name_it_still_gives_its_help() {
    use rules::shippable as can_ship;

    let qty = 0;
    let direct = crate::violation(|| check!(rules::shippable(qty))).explanation.unwrap();
    let renamed = crate::violation(|| check!(can_ship(qty))).explanation.unwrap();
    assert_eq!(renamed.help.unwrap(), direct.inner.unwrap().help.unwrap());
}
