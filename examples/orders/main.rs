//! An import service: it reads orders, prices them, reserves their stock, and reports the bad ones.
//!
//! ```text
//! cargo xtask report -- run --example orders
//! ```

mod parse;
mod pricing;
mod warehouse;

use std::sync::Arc;

use diagnose::diagnose;

use crate::parse::{Order, ParseError};
use crate::warehouse::{StockError, Warehouse};

const ORDERS: &str = include_str!("orders.csv");

#[derive(Debug, thiserror::Error)]
enum ImportError {
    #[error("cannot read the order")]
    Parse(#[from] ParseError),
    #[error("cannot reserve the order")]
    Stock(#[from] StockError),
}

#[diagnose]
#[tokio::main]
async fn main() {
    let warehouse = Arc::new(Warehouse::with_stock([("A-17", 40), ("B-02", 5), ("C-33", 900)]));
    let (imported, cents) = import("orders.csv", "correct-horse-battery", &warehouse).await;
    println!("imported {imported} orders worth {}.{:02}", cents / 100, cents % 100);
}

/// Gives the number of good orders and their value. A bad row does not stop the others.
#[diagnose]
async fn import(path: &str, password: &str, warehouse: &Arc<Warehouse>) -> (u32, i64) {
    println!("importing {path} as a user with a password of {} characters", password.len());
    let (mut imported, mut cents) = (0, 0);
    for (line, number) in ORDERS.lines().zip(1..).skip(1) {
        match import_row(line, number, warehouse).await {
            Ok(order) => {
                // A task of its own, so that a panic in the pricing code loses one order only.
                if let Ok(price) = tokio::spawn(quote(order)).await {
                    (imported, cents) = (imported + 1, cents + price);
                }
            }
            Err(error) => diagnose::report(&error),
        }
    }
    (imported, cents)
}

#[diagnose(skip(warehouse))]
async fn import_row(line: &str, number: u32, warehouse: &Warehouse) -> Result<Order, ImportError> {
    let order = parse::order(line, number)?;
    warehouse.reserve(&order.sku, order.quantity).await?;
    Ok(order)
}

#[diagnose]
async fn quote(order: Order) -> i64 {
    pricing::price(&order, order.tier)
}
