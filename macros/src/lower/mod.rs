//! Lowers a function's body to its statements.

use syn::{Block, Ident};

use crate::position::Extent;
use crate::table::Body;

/// `parameters` holds, for each parameter of the table, the names that it binds.
pub fn lower(_parameters: &[Vec<Ident>], block: &Block, extent: &Extent) -> Body {
    Body { ranges: block.stmts.iter().map(|statement| extent.of(statement)).collect() }
}
