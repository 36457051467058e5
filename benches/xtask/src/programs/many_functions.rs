use std::hint::black_box;

#[derive(Clone, Debug)]
struct Order {
    quantity: u64,
    item: String,
}

#[derive(Clone, Copy, Debug)]
enum Tier {
    Gold,
}

#[derive(Debug)]
struct Refused(u64);

impl std::fmt::Display for Refused {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} was refused", self.0)
    }
}

impl std::error::Error for Refused {}

#[inline(never)]
fn check(sum: u64) -> Result<u64, Refused> {
    if black_box(sum) == 0 { Err(Refused(sum)) } else { Ok(sum) }
}

fn main() {
    // Every variant links both runtimes, so that the difference is what the functions add.
    diagnose::install();
    tracing::info!("started");
    let (seed, text, list) = black_box((4u64, String::from("bolt"), vec![1u32, 2]));
    let order = Order { quantity: seed, item: text.clone() };
    CALLS
}
