//! An impl that exists only for `'static` is not picked, wherever in a signature its type stands.
#![deny(warnings)]
#![allow(dead_code)]
use diagnose::diagnose;
use std::{collections::HashMap, error::Error, fmt::{self, Debug, Display}};

trait Shape {}
impl Shape for &u8 {}
impl Debug for dyn Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { f.write_str("shape") }
}
struct View<'a>(&'a u8);
impl Debug for View<'static> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { f.write_str("view") }
}

#[derive(Debug)]
struct Wrap<E>(E);
impl<E: Display> Display for Wrap<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { self.0.fmt(f) }
}
impl<E: Error + 'static> Error for Wrap<E> {}
type Parsed<'a, T> = Result<T, Wrap<&'a (dyn Error + 'a)>>;
struct Store<Backend>(Backend);

impl<'a> TryFrom<&'a dyn Error> for Store<u8> {
    type Error = Wrap<&'a dyn Error>;

    #[diagnose]
    fn try_from(error: &'a dyn Error) -> Result<Self, Self::Error> { Err(Wrap(error)) }
}

#[diagnose]
mod marked {
    use super::*;

    pub fn contained(one: Option<&dyn Shape>, many: &[&dyn Shape], named: HashMap<u8, &dyn Shape>) -> usize {
        one.iter().count() + many.len() + named.len()
    }
    pub fn paired(_pair: (Box<dyn Shape + '_>, Vec<View<'_>>)) {}
    pub fn aliased(error: &dyn Error) -> Parsed<'_, u8> { Err(Wrap(error)) }
    impl View<'_> {
        pub fn add(self, other: &Self) -> u8 { self.0 + other.0 }
    }
    impl<Backend: Error> Store<Backend> {
        pub fn open(self) -> Result<(), Wrap<Backend>> { Err(Wrap(self.0)) }
    }
}

fn main() {
    let local = 2;
    assert_eq!(marked::contained(Some(&&local), &[&&local], HashMap::new()), 2);
    assert_eq!(View(&local).add(&View(&local)), 4);
    assert!(marked::aliased(&fmt::Error).is_err() && Store(&fmt::Error).open().is_err());
}
