//! Record files: what a process found, appended as it happens and merged later by the tool.
//!
//! ```
//! use diagnose::record::{Reader, Record, Writer};
//! use diagnose::{Diagnostic, Location, Rule};
//!
//! # let folder = tempfile::tempdir()?;
//! let finding = Diagnostic::new(Rule::PANIC, "out of range", Location::new("src/lib.rs", 7));
//! let writer = Writer::create(&folder)?;
//! writer.finding(&finding)?;
//!
//! let mut reader = Reader::open(writer.path())?;
//! let Some(Record::Finding(_, body)) = reader.read()? else { unreachable!() };
//! assert_eq!(body.parse()?, finding);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod flight;
mod inventory;
mod line;
mod process;
mod reader;
mod source;
mod stored;
mod wreck;
mod writer;

pub use flight::Flight;
pub use inventory::{Inventory, Listed};
pub use process::Process;
pub use reader::{Body, Error, Occurrence, Reader, Record};
pub use source::add_source;
pub use writer::Writer;

use crate::guard::Guard;
use crate::location::Location;
use crate::value::redact::Redaction;

/// How the name of a record file ends.
pub const EXTENSION: &str = "jsonl";

/// A guard, and what became of it in one process.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Made from its content, so the same in every binary that holds it.
    pub id: u64,
    /// Its condition.
    pub text: String,
    /// `requires`, `ensures`, `invariant` or `check`. In an inventory, also `guard`.
    pub kind: String,
    /// The function that it guards.
    pub function: String,
    /// Where it is written.
    pub location: Location,
    /// Whether it was evaluated.
    pub evaluated: bool,
    /// Whether it was ever false.
    pub failed: bool,
}

/// As it is before it runs.
impl From<&Guard> for Coverage {
    fn from(guard: &Guard) -> Self {
        Self {
            id: guard.id,
            text: Redaction::current().apply_to_code(guard.text()),
            kind: guard.kind().to_string(),
            function: guard.function().into(),
            // A line that an origin map quotes has not been searched for secrets.
            location: Location { snippet: None, ..guard.location() },
            ..Self::default()
        }
    }
}
