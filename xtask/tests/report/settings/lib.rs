/// ```should_panic
/// settings::share(0);
/// ```
///
/// ```
/// settings::refund(0);
/// ```
#[diagnose::diagnose]
pub fn share(people: u32) -> u32 {
    100 / people
}

#[diagnose::diagnose]
pub fn refund(items: u32) -> u32 {
    100 / items
}

#[cfg(test)]
mod tests {
    use std::env::var;

    #[test]
    #[should_panic]
    fn expected() {
        super::share(shared::zero());
    }

    #[test]
    fn run() {
        super::refund(0);
    }

    #[test]
    #[ignore]
    fn fails_at_first() {
        let is_first = var("NEXTEST_ATTEMPT").unwrap() == "1"
            && ["0", "none"].contains(&&*var("NEXTEST_STRESS_CURRENT").unwrap());
        super::refund(u32::from(!is_first));
    }

    #[test]
    #[ignore]
    fn starts_cargo() {
        let line = b"\n     Running unittests src/lib.rs (target/debug/deps/inner-1)\n";
        std::io::Write::write_all(&mut std::io::stderr(), line).unwrap();
        super::refund(0);
    }
}
