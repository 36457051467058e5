//! Only some of its statements can affect the one that fails.

const DISCOUNTS: [i64; 3] = [0, 5, 12];

#[diagnose::diagnose]
fn price(cents: i64, tier: usize) -> i64 {
    let column = tier + 1;
    let gross = cents * 12;
    let percent = DISCOUNTS[column];
    gross * (100 - percent) / 100
}

fn main() {
    price(350, 2);
}
