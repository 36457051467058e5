//! Gives a finding the backward slice of its statement.

use super::Diagnostic;
use crate::site::Function;

/// `diagnostic.location` lies in `function`.
pub(super) fn attach(diagnostic: &mut Diagnostic, function: &'static Function) {
    let table = function.table();
    let types: Vec<_> =
        table.parameters.iter().map(|parameter| parameter.type_name.as_str()).collect();
    let unit = crate::ir::Unit::from_body(function.name(), &types, &table.statements, |range| {
        function.locate(range)
    });
    if let Some(slice) = unit.slice_at(&diagnostic.location) {
        diagnostic.depends_on =
            slice.inputs.iter().map(|input| unit.display_symbol(*input).to_string()).collect();
    }
}
