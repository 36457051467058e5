//! For each read of a symbol, the write that hides all earlier ones.

use std::ops::Range;

use super::{ContextId, ContextKind, SymbolId, Unit};

pub struct Flow {
    /// For each context, its statements.
    pub extents: Vec<Range<usize>>,
    /// For each context, the closest around it that is more than a pair of handlers.
    pub proper: Vec<ContextId>,
    reads: Vec<Read>,
    /// Where each statement's reads begin, and where the last one's end.
    starts: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub symbol: SymbolId,
    /// It decides whether the statement runs.
    pub is_condition: bool,
    /// The latest statement that assigns the symbol on every way to this read.
    pub sure_write: Option<usize>,
}

impl Flow {
    pub fn of(unit: &Unit) -> Self {
        let extents = unit.extents();
        let (mut proper, mut conditions) = (vec![0], vec![None]);
        for (id, context) in unit.contexts.iter().enumerate().skip(1) {
            let is_scope = matches!(context.kind, ContextKind::Scope(_));
            proper.push(if is_scope { proper[context.parent] } else { id });
            // The statement that computes a condition is under the conditions further out.
            conditions.push(context.condition.or(conditions[context.parent]));
        }
        let (mut reads, mut starts) = (Vec::new(), vec![0]);
        // For each symbol its writes, each with the end of its context.
        let mut open: Vec<Vec<(usize, usize)>> = vec![Vec::new(); unit.symbols.len()];
        for (index, statement) in unit.statements.iter().enumerate() {
            let condition = conditions[statement.context].map(|symbol| (symbol, true));
            for (symbol, is_condition) in statement.reads().map(|it| (it, false)).chain(condition) {
                while open[symbol].pop_if(|(_, end)| *end <= index).is_some() {}
                let sure_write = open[symbol].last().map(|(write, _)| *write);
                reads.push(Read { symbol, is_condition, sure_write });
            }
            starts.push(reads.len());
            for output in &statement.outputs {
                open[*output].push((index, extents[proper[statement.context]].end));
            }
        }
        Self { extents, proper, reads, starts }
    }

    pub fn reads(&self, statement: usize) -> &[Read] {
        &self.reads[self.starts[statement]..self.starts[statement + 1]]
    }

    /// The symbols that some statement may read before any has written them, in order.
    pub fn unwritten(&self) -> Vec<SymbolId> {
        let reads = self.reads.iter().filter(|read| read.sure_write.is_none());
        let mut symbols: Vec<_> = reads.map(|read| read.symbol).collect();
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }
}
