use proc_macro::TokenStream;

#[proc_macro]
pub fn seven(_: TokenStream) -> TokenStream {
    digit(7).to_string().parse().unwrap()
}

fn digit(number: u32) -> char {
    char::from_digit(number, 10).unwrap()
}

#[test]
fn has_no_digit_for_ten() {
    digit(10);
}
