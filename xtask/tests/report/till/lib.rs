use std::num::ParseIntError;

use diagnose::diagnose;

/// ```
/// assert_eq!(till::quantity("7"), Ok(7));
/// ```
///
/// ```should_panic
/// till::refund(0);
/// ```
///
/// ```
/// till::discount(9);
/// ```
#[diagnose]
pub fn quantity(field: &str) -> Result<u32, ParseIntError> {
    let qty = field.trim().parse::<u32>()?;
    Ok(qty)
}

#[diagnose]
pub fn order(line: &str, password: &str) -> Result<u32, ParseIntError> {
    let qty = quantity(line)?;
    Ok(qty + password.len() as u32)
}

#[diagnose]
pub fn discount(tier: usize) -> u32 {
    [0, 5, 10][tier]
}

#[diagnose]
pub fn refund(items: u32) -> u32 {
    100 / items
}

#[diagnose]
pub fn share(people: u32) -> u32 {
    100 / people
}

#[diagnose]
pub fn tip(percent: u32) {
    assert!(percent < 50, "too generous");
}

#[diagnose]
pub fn void(receipt: u32) {
    panic!("no receipt {receipt}");
}

#[diagnose]
pub fn grams(field: &str) -> Result<f32, std::num::ParseFloatError> {
    field.parse()
}

diagnose::rule! {
    /// A row has no price.
    pub NO_PRICE(row: u32) {
        level: warning,
        message: "row {row} has no price",
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn bad_row() -> Result<(), ParseIntError> {
        order("1O", "correct horse battery").map(drop)
    }

    #[test]
    fn handled() {
        assert!(grams("heavy").is_err());
    }

    #[test]
    fn handled_and_failed() -> Result<(), String> {
        let _ = grams("heavy");
        Err("something else".into())
    }

    #[test]
    #[should_panic]
    fn expected() {
        share(0);
    }

    #[test]
    fn expected_in_a_thread() {
        thread::spawn(|| tip(90)).join().unwrap_err();
    }

    #[test]
    fn failed_in_a_thread() -> Result<(), &'static str> {
        thread::spawn(|| void(3)).join().map_err(|_| "the thread died")
    }
}
