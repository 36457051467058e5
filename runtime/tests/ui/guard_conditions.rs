use diagnose::{check, ensures, requires};

#[requires(qty + 1)]
fn not_bool(qty: u32) {}

#[requires(quantity > 0)]
fn unknown_name(qty: u32) -> u32 {
    qty
}

#[requires(is_valid(qty))]
fn unknown_function(qty: u32) {}

#[requires(name.lenght() > 0)]
fn unknown_method(name: &str) {}

#[ensures(|ret| *ret == name.len())]
fn moved(name: String) -> usize {
    name.into_bytes().len()
}

fn wrong_argument(name: &str) {
    check!(u32::is_power_of_two(name));
}

macro_rules! give_up {
    () => {
        return 0
    };
}

#[ensures(|ret| *ret > 0)]
const fn hidden_exit(n: u32) -> u32 {
    if n == 1 {
        give_up!();
    }
    n
}

fn main() {}
