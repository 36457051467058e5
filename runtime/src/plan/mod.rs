//! Work that is assembled at run time: record it, compile it, and cache it behind guards.
//!
//! When a step fails, the report shows the line that built the step, with its input values.
//!
//! ```
//! use diagnose::plan::Builder;
//!
//! let builder = Builder::new("price");
//! let net = builder.input::<f64>("net");
//! let gross = builder.api("mul", (net, 1.25), |a: f64, b: f64| a * b);
//! let plan = builder.finalize(gross)?.compile()?;
//! assert_eq!(plan.run::<f64>((&80.0,))?, 100.0);
//! # Ok::<(), diagnose::plan::Error>(())
//! ```

/// Calls a macro for each size of tuple but the empty one.
macro_rules! for_tuples {
    ($implement:ident) => {
        $implement!(A 0);
        $implement!(A 0, B 1);
        $implement!(A 0, B 1, C 2);
        $implement!(A 0, B 1, C 2, D 3);
        $implement!(A 0, B 1, C 2, D 3, E 4);
        $implement!(A 0, B 1, C 2, D 3, E 4, G 5);
        $implement!(A 0, B 1, C 2, D 3, E 4, G 5, H 6);
        $implement!(A 0, B 1, C 2, D 3, E 4, G 5, H 6, I 7);
    };
}

mod builder;
mod cache;
mod callable;
mod compile;
mod error;
mod guard;
mod key;
mod known;
mod link;
mod machine;
mod op;
mod program;
mod report;
mod run;
mod show;

pub use builder::{Argument, Arguments, Builder, Checkpoint, Results, Sym, Symbols};
pub use cache::{Cache, CachedPlan, Miss, Stats};
pub use callable::{Callable, CallableMut, Fallible};
pub use error::{Error, ErrorKind, StatementRef};
pub use guard::{Check, Expr, Exprs, Guard, Mismatch};
pub use key::Key;
pub use machine::{Input, Inputs};
pub use program::Program;
pub use run::{Outputs, Plan};
pub use show::{Hidden, Shown, Visibility};

#[cfg(all(doctest, feature = "output"))]
#[doc = include_str!("../../../docs/plans.md")]
struct Manual;

/// What the expansion of `#[diagnose(op)]` uses.
#[doc(hidden)]
pub mod __private {
    pub use std::string::String;
    pub use std::vec::Vec;

    pub use inventory::submit;

    pub use super::op::{Op, operation};
    pub use super::show::Probe;
}
