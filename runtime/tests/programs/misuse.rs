//! A misuse of a macro gets one precise error, and the function still exists.

#[test]
fn each_misuse_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
