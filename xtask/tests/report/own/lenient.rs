//! Each line that throws an error away ends in `// swallowed`, with how often it does.

#![allow(unused_must_use)]

use std::num::ParseIntError;
use std::task::{Context, Waker};

use diagnose::diagnose;

type Outcome<T = u32> = Result<T, ParseIntError>;

diagnose::rule!(BAD_WEIGHT {});

#[diagnose]
mod shop {
    use super::*;

    pub fn number(field: &str) -> Outcome {
        field.parse()
    }

    fn double(field: &str) -> Outcome {
        Ok(number(field)? * 2)
    }

    #[diagnose(rule = BAD_WEIGHT)]
    fn weight(field: &str) -> Outcome {
        field.parse()
    }

    async fn fetch(field: &str) -> Outcome {
        number(field)
    }

    struct Scale;

    impl Scale {
        fn read(&self, field: &str) -> Outcome {
            field.parse()
        }
    }

    pub fn each_form() {
        number("sample").ok(); // swallowed 1
        let _ = number("x"); // swallowed 1
        _ = double("x"); // swallowed 1
        let _unread = weight("x"); // swallowed 1
        drop(number("x")); // swallowed 1
        number("x"); // swallowed 1
        number("x").unwrap_or(0); // swallowed 1
        Scale.read("x").unwrap_or_default(); // swallowed 1
        number("x").unwrap_or_else(|_| 0); // swallowed 1
        number("x").map(|it| it + 1).and_then(|_| double("1")).unwrap_or(0); // swallowed 1
        number("1").and_then(|_| double("x")).map_or(0, |it| it); // swallowed 1
        println!("{}", number("x").unwrap_or(0)); // swallowed 1
        number("1").ok();
        if let Ok(found) = number("x") { // swallowed 1
            number("1").expect(&found.to_string());
        }
        if let Err(_) = number("x") {} // swallowed 1
        while let Ok(_) = number("x") {} // swallowed 1
        let Ok(_) = number("x") else { return }; // swallowed 1
    }

    pub fn beside_other_calls() -> Outcome {
        let first = match number("x") { // swallowed 1
            Ok(0) | Err(_) => number("1")?,
            Ok(found) => found,
        };
        let pair = (
            number("x").ok(), // swallowed 1
            double("x").ok(), // swallowed 1
        );
        let row = [
            number("1")?,
            number("x").unwrap_or(0), // swallowed 1
            number("x")?,
        ];
        Ok(first + row[0] + pair.0.unwrap_or(0))
    }

    pub fn later() {
        let kept = number("x");
        println!("meanwhile");
        let kept = kept.unwrap_or(0); // swallowed 1
        let other = double("x");
        if let Ok(found) = &other { // swallowed 1
            println!("{found} {kept}");
        }
    }

    pub fn in_loops_and_closures(rows: &[&str]) -> u32 {
        let mut sum = 0;
        for _ in 0..1_000 {
            sum += number("x").unwrap_or(0); // swallowed 1000
        }
        sum += rows.iter().filter_map(|row| number(row).ok()).sum::<u32>(); // swallowed 2
        sum += rows.iter().copied().map(number).filter_map(Result::ok).sum::<u32>(); // swallowed 2
        sum += rows.iter().flat_map(|row| number(row)).sum::<u32>(); // swallowed 2
        let lazy = rows.iter().map(|row| number(row).unwrap_or(0)); // swallowed 2
        let lenient = |row| double(row).unwrap_or(0); // swallowed 1
        sum += lazy.sum::<u32>();
        sum += super::unannotated();
        sum + lenient("x")
    }

    pub async fn awaited() {
        let _ = fetch("x").await; // swallowed 1
        let pending = fetch("x");
        pending.await.ok(); // swallowed 1
    }

    pub fn handled(rows: &[&str]) -> Outcome {
        match number("x") {
            Ok(_) => {}
            Err(error) => println!("{error}"),
        }
        match number("x") {
            Err(_) if rows.is_empty() => {}
            other => println!("{other:?}"),
        }
        if let Err(_error) = number("x") {
            println!("{_error}");
        }
        number("x").unwrap_or_else(|error| error.to_string().len() as u32);
        number("x").inspect_err(|error| println!("{error}")).ok();
        let _ = number("x").map_err(|error| println!("{error}"));
        number("x").or_else(|_| double("1"))?;
        if number("x").is_err() {
            println!("not a number");
        }
        let _shown = number("x");
        println!("{_shown:?}");
        let twice = number("x");
        if let Ok(found) = twice {
            return Ok(found);
        }
        let all: Outcome<Vec<_>> = rows.iter().map(|row| number(row)).collect();
        println!("{all:?} {:?}", number("x"));
        let _ = super::unannotated();
        twice
    }

    pub fn propagated() -> Result<u32, String> {
        let _ = number("x").map_err(|_| "replaced")?;
        Ok(0)
    }
}

fn unannotated() -> u32 {
    shop::number("x").unwrap_or_else(|error| error.to_string().len() as u32)
}

fn main() {
    let rows = ["x", "1", "y"];
    shop::each_form();
    shop::later();
    shop::in_loops_and_closures(&rows);
    let _ = std::pin::pin!(shop::awaited()).poll(&mut Context::from_waker(Waker::noop()));
    println!("{:?}", (shop::beside_other_calls(), shop::handled(&rows), shop::propagated()));
}
