//! Gives a finding the backward slice of its statement.

use super::{Diagnostic, Edge, Graph, Node};
use crate::ir::{Dependency, Slice, Source, Unit};
use crate::site::Function;

/// A graph keeps this many nodes: those closest to the failure.
const MAX_NODES: usize = 64;
const DESCRIPTION: &str = "What can affect the failing statement";

impl Graph {
    /// Whether it is the slice of a failing statement, and not a custom finding's own graph.
    pub fn is_slice(&self) -> bool {
        self.description.starts_with(DESCRIPTION)
    }
}

/// `diagnostic.location` lies in `function`.
pub(super) fn attach(diagnostic: &mut Diagnostic, function: &'static Function) {
    let unit = function.unresolved_unit();
    if let Some(slice) = unit.slice_at(&diagnostic.location) {
        let names = slice.inputs.iter().map(|input| unit.display_symbol(*input).to_string());
        diagnostic.depends_on = names.collect();
        diagnostic.graph = Some(graph(&unit, &slice));
    }
}

fn graph(unit: &Unit, slice: &Slice) -> Graph {
    let kept = closest(slice);
    let mut edges = Vec::new();
    for (to, source) in kept.iter().enumerate() {
        for Dependency { from, through, .. } in dependencies_of(slice, *source) {
            if let Ok(from) = kept.binary_search(from) {
                let label =
                    through.map_or("control".into(), |it| unit.display_symbol(it).to_string());
                edges.push(Edge { from, to, label });
            }
        }
    }
    let mut description = DESCRIPTION.to_owned();
    let total = slice.statements.len() + slice.inputs.len() + slice.params.len();
    if kept.len() < total {
        description += &format!(" (the closest {} of {total})", kept.len());
    }
    let nodes = kept.iter().map(|source| node(unit, *source)).collect();
    Graph { description, nodes, edges }
}

/// The nodes that are fewest steps from a target, in order.
fn closest(slice: &Slice) -> Vec<Source> {
    let mut pending: Vec<_> = slice.targets.iter().rev().map(|at| Source::Statement(*at)).collect();
    let (mut kept, mut next) = (Vec::new(), 0);
    while next < pending.len() && kept.len() < MAX_NODES {
        let source = pending[next];
        if let Err(position) = kept.binary_search(&source) {
            kept.insert(position, source);
            dependencies_of(slice, source).iter().for_each(|it| pending.push(it.from));
        }
        next += 1;
    }
    kept
}

fn dependencies_of(slice: &Slice, source: Source) -> &[Dependency] {
    let Source::Statement(statement) = source else { return &[] };
    let start = |statement| slice.dependencies.partition_point(|it| it.to < statement);
    &slice.dependencies[start(statement)..start(statement + 1)]
}

fn node(unit: &Unit, source: Source) -> Node {
    let (label, origin) = match source {
        Source::Symbol(symbol) => {
            let role = if unit.inputs().contains(&symbol) { "argument" } else { "global" };
            (format!("{role} {}", unit.display_symbol(symbol)), unit.origin())
        }
        Source::Statement(index) => {
            let statement = &unit.statements()[index];
            (unit.display_plainly(statement).to_string(), &statement.origin)
        }
    };
    // The whole finding is led to its origins later.
    let compiled = origin.generated.as_deref().unwrap_or(origin);
    Node { label, location: Some(compiled.clone()) }
}
