//! Types that a loaded unit can name without the help of an operation.

use std::any::Any;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use super::machine::{Operation, Shared, Type};

#[derive(Clone, Copy)]
pub struct Known {
    pub ty: &'static Type,
    pub list_type: &'static Type,
    pub list: fn(usize) -> Operation,
    literal: Option<Literal>,
}

#[derive(Clone, Copy)]
struct Literal {
    print: fn(&dyn Any) -> Option<String>,
    parse: fn(&str) -> Option<Shared>,
}

macro_rules! for_scalars {
    ($implement:ident) => {
        $implement! {
            f64, f32, bool, char, String, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
        }
    };
}
pub(super) use for_scalars;

macro_rules! table {
    ($($T:ty),*) => { &[$(Known::with_literals::<$T>()),*] };
}

/// Not a static, whose functions every build would compile.
pub const BUILT_IN: &[Known] = for_scalars!(table);

impl Known {
    pub const fn of<T: Clone + 'static>() -> Self {
        let (ty, list_type) = (Type::of::<T>(), Type::of::<Vec<T>>());
        Self { ty, list_type, list: Operation::list::<T>, literal: None }
    }

    const fn with_literals<T: Clone + Display + FromStr + Send + Sync + 'static>() -> Self {
        let literal = Literal {
            print: |value| value.downcast_ref::<T>().map(T::to_string),
            parse: |text| Some(Arc::new(text.parse::<T>().ok()?)),
        };
        Self { literal: Some(literal), ..Self::of::<T>() }
    }

    pub fn parse(&self, text: &str) -> Option<Shared> {
        (self.literal?.parse)(text)
    }
}

/// Text that parses back to the same value, if its type has such a text.
#[inline]
pub fn literal(value: &dyn Any) -> Option<String> {
    BUILT_IN.iter().find_map(|known| (known.literal?.print)(value))
}
