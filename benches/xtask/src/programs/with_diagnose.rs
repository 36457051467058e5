#[diagnose::diagnose]
fn quantity(field: &str) -> Result<u32, std::num::ParseIntError> {
    field.trim().parse()
}

#[diagnose::diagnose]
fn main() -> Result<(), std::num::ParseIntError> {
    quantity("1O").map(drop)
}
