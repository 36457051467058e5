use std::num::ParseIntError;

pub fn quantity(field: &str) -> Result<u32, ParseIntError> {
    let quantity = field.trim().parse::<u32>()?;
    Ok(quantity)
}
