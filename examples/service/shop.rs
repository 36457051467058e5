//! The routes of a shop, and the calls behind them.

use std::num::ParseIntError;

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use diagnose::{Spawner, diagnose, ensures, guard, requires};

#[derive(Debug)]
struct Article {
    sku: &'static str,
    cents: u64,
    shelf: u16,
}

static CATALOGUE: [Article; 3] = [
    Article { sku: "A-17", cents: 350, shelf: 4 },
    Article { sku: "B-02", cents: 1_299, shelf: 11 },
    Article { sku: "C-40", cents: 80, shelf: 310 },
];

#[derive(Debug, thiserror::Error)]
enum ShopError {
    #[error("the quantity is no number")]
    Quantity(#[from] ParseIntError),
    #[error("the warehouse cannot ship {0} at once")]
    Unshippable(u32),
    #[error("there is no such article")]
    UnknownArticle,
    #[error("the robot cannot reach the shelf")]
    OutOfReach,
}

impl IntoResponse for ShopError {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Quantity(_) | Self::Unshippable(_) => StatusCode::BAD_REQUEST,
            Self::UnknownArticle => StatusCode::NOT_FOUND,
            Self::OutOfReach => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, self.to_string()).into_response()
    }
}

pub fn routes() -> Router {
    Router::new().route("/quote/{sku}/{qty}", get(quote)).route("/restock/{shelf}", post(restock))
}

#[diagnose(report)]
async fn quote(Path((sku, qty)): Path<(String, String)>) -> Result<String, ShopError> {
    let article = look_up(&sku).await?;
    let cents = price(article, quantity(&qty)?);
    Ok(format!("{}.{:02} from shelf {}", cents / 100, cents % 100, article.shelf))
}

/// Answers at once. If the robot fails later, the report still names this request.
#[diagnose]
async fn restock(Path(shelf): Path<u16>) -> StatusCode {
    dispatch(shelf);
    StatusCode::ACCEPTED
}

#[diagnose]
fn dispatch(shelf: u16) {
    tokio::spawn(Spawner::here().future(send_robot(shelf / 10)));
}

#[diagnose(report)]
async fn send_robot(aisle: u16) -> Result<(), ShopError> {
    tokio::task::yield_now().await;
    if aisle < 30 { Ok(()) } else { Err(ShopError::OutOfReach) }
}

#[diagnose]
async fn look_up(sku: &str) -> Result<&'static Article, ShopError> {
    CATALOGUE.iter().find(|article| article.sku == sku).ok_or(ShopError::UnknownArticle)
}

#[diagnose]
fn quantity(field: &str) -> Result<u32, ShopError> {
    let qty = field.trim().parse()?;
    if shippable(qty) { Ok(qty) } else { Err(ShopError::Unshippable(qty)) }
}

/// A quantity that the warehouse can ship.
#[guard]
fn shippable(qty: u32) -> bool {
    qty > 0 && qty <= 1_000
}

#[diagnose]
#[requires(shippable(qty))]
#[ensures(|cents| *cents > 0)]
fn price(article: &Article, qty: u32) -> u64 {
    let percent = if qty >= 100 { 90 } else { 100 };
    article.cents * u64::from(qty) * percent / 100
}
