//! Prices an order.

use diagnose::{ensures, guard, requires};

use crate::parse::Order;

/// Percent off, by customer tier.
const DISCOUNTS: [i64; 3] = [0, 5, 12];

/// A quantity that the warehouse can ship.
#[guard]
fn shippable(quantity: u32) -> bool {
    quantity > 0 && quantity <= 500
}

#[requires(shippable(order.quantity))]
#[requires(order.unit_cents > 0, "{} is given away", order.sku, warn)]
#[ensures(|total| *total >= 0)]
pub fn price(order: &Order, tier: usize) -> i64 {
    let gross = order.unit_cents * i64::from(order.quantity);
    let discount = DISCOUNTS[tier];
    gross * (100 - discount) / 100
}
