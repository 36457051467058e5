//! What a binary that the tool built says of itself, instead of running `main`.

use std::io;

use super::Coverage;
use super::stored::{Stored, Storing};
use crate::diagnostic::Rule;
use crate::location::Location;

/// The functions, guards and rules that are linked into a binary.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inventory {
    /// The annotated functions.
    pub functions: Vec<Listed>,
    /// The guards, none of them evaluated.
    pub guards: Vec<Coverage>,
    /// The rules, built in or declared.
    pub rules: Vec<Rule>,
    /// What is wrong with the binary, such as two rules with one id.
    pub faults: Vec<String>,
}

/// An annotated function in an [`Inventory`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listed {
    /// The short name, as reports show it.
    pub name: String,
    /// The full path, from the crate's name on.
    pub path: String,
    /// Where it is defined.
    pub location: Location,
    /// Such as `fn price(order: &Order) -> i64`.
    pub signature: String,
    /// Its statements as JSON, if [`Inventory::UNIT_VARIABLE`] names it.
    pub unit: Option<String>,
}

impl Inventory {
    /// With this variable set to a file, such a binary writes its inventory there and exits.
    pub const VARIABLE: &str = "DIAGNOSE_DUMP";
    /// A path or an end of one. The functions that it fits are listed with their statements.
    pub const UNIT_VARIABLE: &str = "DIAGNOSE_DUMP_UNIT";
    /// The first line of that file. A binary without this text would run its `main` instead.
    pub const HEADER: &str = "diagnose-inventory, format 1\n";

    /// The content of the file.
    #[inline]
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        // An optimizer could otherwise split the header into instructions, where no one finds it.
        let mut bytes = std::hint::black_box(Self::HEADER).as_bytes().to_vec();
        bytes.extend(super::line::json(&Storing(self))?);
        Ok(bytes)
    }

    /// Reads what [`encode`](Self::encode) gave.
    #[inline]
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let json = bytes.strip_prefix(Self::HEADER.as_bytes()).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Self::load(serde_json_wasm::from_slice(json).map_err(io::Error::other)?))
    }
}
