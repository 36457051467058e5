use std::time::Instant;

use tracing_subscriber::prelude::*;

#[derive(Debug)]
struct Order(u64);

fn bare(id: u64, customer: &str, order: &Order) -> Result<u64, u8> {
    Ok(id.checked_add(order.0).ok_or(1)? + customer.len() as u64)
}

#[diagnose::diagnose]
fn ours(id: u64, customer: &str, order: &Order) -> Result<u64, u8> {
    Ok(id.checked_add(order.0).ok_or(1)? + customer.len() as u64)
}

#[tracing::instrument]
fn traced(id: u64, customer: &str, order: &Order) -> Result<u64, u8> {
    Ok(id.checked_add(order.0).ok_or(1)? + customer.len() as u64)
}

fn main() {
    diagnose::install();
    tracing_subscriber::registry().with(tracing_error::ErrorLayer::default()).init();
    for call in [bare, ours, traced] {
        let rounds = (0..20).map(|_| {
            let start = Instant::now();
            assert!((0..10_000).all(|id| call(id, "Acme Tools", &Order(3)).is_ok()));
            start.elapsed().as_nanos()
        });
        println!("{}", rounds.min().unwrap() as f64 / 10_000.0);
    }
}
