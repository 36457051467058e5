//! A stand-in for a matrix, whose operators record statements.
//!
//! `#[track_caller]` places each statement at the line that uses the operator.

use std::ops::{Div, Mul, Sub};

use diagnose::plan::{Builder, Fallible, Sym};

use crate::matrix::Matrix;

#[derive(Clone, Copy)]
pub struct Traced<'a> {
    builder: &'a Builder,
    pub symbol: Sym<Matrix>,
}

impl<'a> Traced<'a> {
    pub fn input(builder: &'a Builder, name: &str) -> Self {
        Self { builder, symbol: builder.input(name) }
    }

    pub fn named(self, name: &str) -> Self {
        Self { symbol: self.builder.name(self.symbol, name), ..self }
    }

    #[track_caller]
    pub fn column_means(self) -> Self {
        Self {
            symbol: self.builder.method("column_means", self.symbol, Matrix::column_means),
            ..self
        }
    }

    #[track_caller]
    pub fn sqrt(self) -> Self {
        Self { symbol: self.builder.method("sqrt", self.symbol, Matrix::sqrt), ..self }
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident) => {
        impl $Trait for Traced<'_> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: Self) -> Self {
                let step = Fallible(|a: &Matrix, b: &Matrix| a.combine(b, f64::$method));
                let inputs = (self.symbol, other.symbol);
                Self { symbol: self.builder.api(stringify!($method), inputs, step), ..self }
            }
        }
    };
}

operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);
