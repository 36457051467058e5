//! The list of annotated functions.

#![allow(dead_code)]

use diagnose::diagnose;

const FIRST_LINE: u32 = line!() + 3;
/// Never called.
#[diagnose]
pub async fn unused<'a, T: Clone>(
    items: &'a mut [T],
    (low, _): (u8, u8),
    pick: impl Fn(&T) -> bool,
) -> Option<&'a T> {
    items.iter().skip(low.into()).find(|item| pick(item))
}

struct Shelf<T>(T);

#[diagnose]
mod shop {
    impl<T> super::Shelf<T> {
        const fn new(item: T) -> Self {
            Self(item)
        }

        #[diagnose::diagnose(ignore)]
        fn left_out(&self) {}
    }

    pub trait Stock {
        fn count(&self) -> usize {
            0
        }
    }

    impl<T> Stock for Vec<T> {
        fn count(&self) -> usize {
            self.len()
        }
    }
}

#[diagnose]
impl<T> Drop for Shelf<T> {
    fn drop(&mut self) {}
}

#[test]
fn every_function_is_listed_under_its_qualified_name() {
    let own = diagnose::functions().filter(|function| function.file() == file!());
    let names: Vec<_> = own.map(|function| (function.name(), function.path())).collect();
    assert_eq!(
        names,
        [
            ("Shelf::drop", "calls::inventory::Shelf::drop"),
            ("Shelf::new", "calls::inventory::shop::Shelf::new"),
            ("Stock::count", "calls::inventory::shop::Stock::count"),
            ("Vec::count", "calls::inventory::shop::Vec::count"),
            ("inventory::unused", "calls::inventory::unused"),
        ]
    );
}

#[test]
fn a_function_knows_its_place_and_its_parameters() {
    let function = diagnose::function("unused").unwrap();
    assert_eq!((function.line(), function.column()), (FIRST_LINE, 14));
    assert!(function.first_line().starts_with("pub async fn unused<'a, T: Clone>("));
    let parameters: Vec<_> =
        function.parameters().map(|each| (each.name, each.type_name)).collect();
    assert_eq!(
        parameters,
        [("items", "&'a mut [T]"), ("(low, _)", "(u8, u8)"), ("pick", "impl Fn(&T) -> bool")]
    );
    assert_eq!(diagnose::function("Shelf::drop").unwrap().signature(), "fn drop(&mut self)");
}

#[test]
fn a_name_must_fit_one_function() {
    assert!(diagnose::function("shop::Vec::count").is_some());
    assert!(diagnose::function("count").is_none());
    assert!(diagnose::function("nused").is_none());
}
