use diagnose::{check, ensures, guard, invariant, requires};

#[requires]
fn empty() {}

#[requires(true, loudly)]
fn unknown_option() {}

#[requires(true, else)]
fn no_value() {}

#[requires(true, warn, warn)]
fn twice() {}

#[requires(|n| n > 0)]
fn closure() {}

#[ensures(|a, b| a == b)]
fn two_parameters() {}

#[ensures(true)]
fn never() -> ! {
    panic!()
}

#[requires(true, warn)]
const fn warns() {}

struct Shelf(u32);

#[requires(true)]
impl Shelf {}

#[invariant(self.0 >= old(self.0))]
impl Shelf {}

#[invariant(true)]
struct Misplaced;

#[guard]
fn number() -> u32 {
    1
}

fn main() {
    check!();
    (empty(), unknown_option(), no_value(), twice(), closure(), two_parameters(), warns());
    number();
}
