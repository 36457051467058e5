//! Reads one row of the orders file.

use std::num::ParseIntError;

use diagnose::diagnose;

#[derive(Debug)]
pub struct Order {
    pub sku: String,
    pub quantity: u32,
    pub unit_cents: i64,
    pub tier: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("row {row} has {found} fields, not 4")]
    Fields { row: u32, found: usize },
    #[error(transparent)]
    Number(#[from] ParseIntError),
}

#[diagnose]
pub fn order(line: &str, number: u32) -> Result<Order, ParseError> {
    let fields: Vec<&str> = line.split(',').collect();
    let [sku, count, price, tier] = fields[..] else {
        return Err(ParseError::Fields { row: number, found: fields.len() });
    };
    let quantity = quantity(count)?;
    Ok(Order { sku: sku.to_owned(), quantity, unit_cents: cents(price)?, tier: tier.parse()? })
}

#[diagnose]
fn quantity(field: &str) -> Result<u32, ParseIntError> {
    let quantity = field.trim().parse::<u32>()?;
    Ok(quantity)
}

#[diagnose]
fn cents(field: &str) -> Result<i64, ParseIntError> {
    let (whole, fraction) = field.split_once('.').unwrap_or((field, "00"));
    Ok(whole.parse::<i64>()? * 100 + fraction.parse::<i64>()?)
}
