//! Each declaration is wrong in one way.

diagnose::rule!(UNUSED_PARAMETER(row: u32) { message: "a bad row" });
diagnose::rule!(NO_MESSAGE(row: u32) {});
diagnose::rule!(BAD_LEVEL { level: fatal });
diagnose::rule!(BAD_ID { id: "two words" });
diagnose::rule!(FIRST { id: "same-id" });

mod elsewhere {
    diagnose::rule!(SAME_ID {});
    diagnose::rule!(UNKNOWN_NAME(row: u32) { message: "row {row} in {sheet}" });
}

fn main() {}
