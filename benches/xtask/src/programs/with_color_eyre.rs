use tracing_subscriber::prelude::*;

#[tracing::instrument]
fn quantity(field: &str) -> color_eyre::Result<u32> {
    Ok(field.trim().parse()?)
}

fn main() -> color_eyre::Result<()> {
    tracing_subscriber::registry().with(tracing_error::ErrorLayer::default()).init();
    color_eyre::install()?;
    quantity("1O").map(drop)
}
