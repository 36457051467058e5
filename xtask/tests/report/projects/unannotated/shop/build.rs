#[path = "src/shared.rs"]
mod shared;

fn main() {
    let outside = std::fs::read_to_string("../../outside/rate.txt").unwrap();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=RATE={}", shared::trimmed(&outside));
}
