//! The table that the macro writes for each function. Its format lives in `diagnose-macros`.

diagnose_macros::table_format!();
