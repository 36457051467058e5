//! Prices an order.

use diagnose::diagnose;

use crate::parse::Order;

/// Percent off, by customer tier.
const DISCOUNTS: [i64; 3] = [0, 5, 12];

#[diagnose]
pub fn price(order: &Order, tier: usize) -> i64 {
    let gross = order.unit_cents * i64::from(order.quantity);
    let discount = DISCOUNTS[tier];
    gross * (100 - discount) / 100
}
