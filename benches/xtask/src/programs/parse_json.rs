use std::hint::black_box;
use std::time::Instant;

#[derive(serde::Deserialize)]
#[allow(dead_code)]
struct Order {
    id: u64,
    customer: String,
    paid: bool,
    note: Option<String>,
    lines: Vec<Line>,
}

#[derive(serde::Deserialize)]
#[allow(dead_code)]
struct Line {
    item: String,
    quantity: u32,
    price: f64,
}

fn main() {
    diagnose::install();
    let orders = (0..4_200u64).map(|id| {
        let lines = (0..1 + id % 5).map(|line| {
            let (item, price) = (format!("steel bolt M{line}"), (id * line) as f64 / 8.0);
            serde_json::json!({"item": item, "quantity": id % 90, "price": price})
        });
        let (customer, lines) = (format!("Customer \"{id}\""), Vec::from_iter(lines));
        serde_json::json!({"id": id, "customer": customer, "paid": id % 3 == 0, "note": null, "lines": lines})
    });
    let text = serde_json::to_string(&Vec::from_iter(orders)).unwrap();
    let mut results = [
        ("1 MB to `Value`", "untouched", f64::INFINITY),
        ("1 MB to `Value`", "diagnose", f64::INFINITY),
        ("1 MB to structs", "untouched", f64::INFINITY),
        ("1 MB to structs", "diagnose", f64::INFINITY),
    ];
    // They take turns and the fastest round counts, so that noise falls on all alike.
    for _ in 0..60 {
        let times = [
            time(|| serde_json::from_str::<serde_json::Value>(black_box(&text)).unwrap()),
            time(|| annotated::from_str::<annotated::Value>(black_box(&text)).unwrap()),
            time(|| serde_json::from_str::<Vec<Order>>(black_box(&text)).unwrap()),
            time(|| annotated::from_str::<Vec<Order>>(black_box(&text)).unwrap()),
        ];
        results.iter_mut().zip(times).for_each(|(result, time)| result.2 = result.2.min(time));
    }
    println!("{}", serde_json::to_string(&results).unwrap());
}

#[inline(never)]
fn time<T>(parse: impl Fn() -> T) -> f64 {
    // Each pays the allocator for tidying up after its own kind of run, and not after another's.
    drop(black_box(parse()));
    let start = Instant::now();
    let _parsed = black_box(parse());
    start.elapsed().as_nanos() as f64
}
