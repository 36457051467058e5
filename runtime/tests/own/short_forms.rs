//! Types that give their own short form, or mark themselves secret.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use diagnose::{Brief, Collector, Findings, Redaction, collect, diagnose};

/// It has a cell and no `Debug`, so nothing else could show it.
struct Tensor(RefCell<Vec<usize>>);

impl Brief for Tensor {
    fn brief(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f32{:?}", self.0.borrow())
    }
}

fn tensor() -> Tensor {
    Tensor(vec![2, 3].into())
}

#[derive(Clone, Copy, Debug)]
struct Cents(u32);

impl Brief for Cents {
    fn brief(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ct", self.0)
    }
}

#[derive(Debug)]
struct Iban;

impl Brief for Iban {
    const SECRET: bool = true;

    fn brief(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        unreachable!("a secret is never looked at")
    }
}

fn values(findings: &Findings) -> Vec<String> {
    findings[0].stack.frames[0].arguments.iter().map(|it| it.value.to_string()).collect()
}

#[diagnose]
impl Tensor {
    #[diagnose(report, show(_owned))]
    fn add(
        &self,
        _other: Option<&Self>,
        _owned: Arc<Self>,
        _all: &[Cents],
        _one: Cents,
    ) -> Result<(), u8> {
        Err(1)
    }
}

#[test]
#[expect(clippy::arc_with_non_send_sync)]
fn a_short_form_takes_the_place_of_debug() {
    let findings =
        collect(|| tensor().add(Some(&tensor()), Arc::new(tensor()), &[Cents(1); 18], Cents(5)));
    let list = format!("[{}… 2 more]", "1 ct, ".repeat(16));
    assert_eq!(values(&findings), ["f32[2, 3]", "Some(f32[2, 3])", "f32[2, 3]", &list, "5 ct"]);
}

#[diagnose(report, show(_shown))]
fn pay(_a: &Iban, _b: &mut Iban, _c: Iban, _d: Vec<Iban>, _shown: Option<Iban>) -> Result<(), u8> {
    Err(1)
}

#[test]
fn a_secret_type_is_hidden_however_it_is_passed_and_whatever_the_settings() {
    let collector = Collector::new().redaction(Redaction::off());
    collector.run(|| pay(&Iban, &mut Iban, Iban, vec![Iban], Some(Iban))).unwrap_err();
    assert_eq!(values(&collector.take()), ["[redacted]"; 5]);
}
