//! Gives a finding the backward slice of its statement.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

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
    let into = |statement: usize| {
        let from = slice.dependencies.partition_point(|it| it.to < statement);
        slice.dependencies[from..].iter().take_while(move |it| it.to == statement)
    };
    let mut kept = BTreeSet::new();
    let mut pending =
        VecDeque::from_iter(slice.targets.iter().rev().copied().map(Source::Statement));
    while let Some(source) = pending.pop_front().filter(|_| kept.len() < MAX_NODES) {
        if let (true, Source::Statement(index)) = (kept.insert(source), source) {
            pending.extend(into(index).map(|dependency| dependency.from));
        }
    }
    let numbers: BTreeMap<_, _> = kept.iter().copied().zip(0..).collect();
    let edges = slice.dependencies.iter().filter_map(|&Dependency { to, from, through }| {
        let label = through.map_or("control".into(), |it| unit.display_symbol(it).to_string());
        Some(Edge { from: *numbers.get(&from)?, to: *numbers.get(&Source::Statement(to))?, label })
    });
    let mut description = DESCRIPTION.to_owned();
    let total = slice.statements.len() + slice.inputs.len() + slice.params.len();
    if kept.len() < total {
        description += &format!(" (the closest {} of {total})", kept.len());
    }
    let nodes = kept.iter().map(|source| node(unit, *source)).collect();
    Graph { description, nodes, edges: edges.collect() }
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
