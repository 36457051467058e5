//! Redraws a slice in the terms of its source. Its graph has a node for each step of the IR, and
//! names temporaries that the author never wrote.

use std::collections::{BTreeMap, BTreeSet};

use diagnose::{Edge, Graph, Location, Node};

/// The label of an edge from a statement that decides whether another runs.
pub const CONTROL: &str = "control";

/// One node for each line, argument and global. `None` if the source is missing.
pub fn by_lines(slice: &Graph) -> Option<Graph> {
    let (mut nodes, mut known) = (Vec::new(), BTreeMap::new());
    let mut merged = Vec::new();
    for Node { label, location } in &slice.nodes {
        let Location { file, line, snippet, .. } = location.as_ref()?;
        let (label, location) = match input_name(label) {
            Some(_) => (&**label, None),
            None => {
                let text = snippet.as_ref()?.text.lines().next()?.trim();
                (text.trim_end_matches([' ', '{']), Some(Location::new(file, *line)))
            }
        };
        merged.push(*known.entry((label, file, line)).or_insert_with(|| {
            nodes.push(Node { label: label.to_owned(), location });
            nodes.len() - 1
        }));
    }

    let mut edges = Vec::new();
    for Edge { from, to, label } in &slice.edges {
        let (from, to) = (*merged.get(*from)?, *merged.get(*to)?);
        let says_nothing = label.starts_with('%') || input_name(&nodes[from].label) == Some(label);
        // A shadowed variable has a number after its name.
        let label = if says_nothing { "" } else { label.split('#').next()? };
        edges.extend((from != to).then(|| Edge { from, to, label: label.to_owned() }));
    }
    // A loop controls every line in it, which one way down from it says as well.
    for index in (0..edges.len()).rev() {
        if edges[index].label == CONTROL && has_detour(&edges, index) {
            edges.remove(index);
        }
    }
    Some(Graph { description: slice.description.clone(), nodes, edges })
}

fn input_name(label: &str) -> Option<&str> {
    let name = label.strip_prefix("argument ").or(label.strip_prefix("global "))?;
    (!name.starts_with('=')).then_some(name)
}

/// Whether other edges lead from the start of this one to its end.
fn has_detour(edges: &[Edge], direct: usize) -> bool {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![edges[direct].from]);
    while let Some(node) = pending.pop() {
        let onward = edges.iter().enumerate().filter(|(at, it)| *at != direct && it.from == node);
        pending.extend(onward.map(|(_, edge)| edge.to).filter(|next| reached.insert(*next)));
    }
    reached.contains(&edges[direct].to)
}
