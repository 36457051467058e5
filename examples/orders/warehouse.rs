//! The stock that orders draw on.

use std::collections::HashMap;

use diagnose::diagnose;
use tokio::sync::Mutex;

#[derive(Debug)]
pub struct Warehouse {
    stock: Mutex<HashMap<&'static str, u32>>,
}

#[derive(Debug, thiserror::Error)]
pub enum StockError {
    #[error("no such article")]
    Unknown,
    #[error("only {0} left")]
    Short(u32),
}

#[diagnose]
impl Warehouse {
    pub fn with_stock(stock: impl Into<HashMap<&'static str, u32>>) -> Self {
        Self { stock: Mutex::new(stock.into()) }
    }

    pub async fn reserve(&self, sku: &str, quantity: u32) -> Result<(), StockError> {
        let mut stock = self.stock.lock().await;
        let left = stock.get_mut(sku).ok_or(StockError::Unknown)?;
        *left = left.checked_sub(quantity).ok_or(StockError::Short(*left))?;
        Ok(())
    }
}
