pub fn halve(number: u32) -> u32 {
    number / 2
}
