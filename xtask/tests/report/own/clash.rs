//! Uses the id of a rule in the library.

use importer as _;

diagnose::rule!(AGAIN { id: "bad-row" });

fn main() {
    println!("{}", diagnose::collect(|| AGAIN.finding().emit()).to_sarif().unwrap_err());
}
