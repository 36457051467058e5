//! For each read of a symbol, the write that hides all earlier ones.

use std::ops::Range;

use super::{ContextId, ContextKind, SymbolId, Unit};

pub struct Flow {
    /// For each context, its statements.
    pub extents: Vec<Range<usize>>,
    /// For each statement, the closest context around it that is more than a pair of handlers.
    contexts: Vec<ContextId>,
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

/// An assignment, which holds until the end of its context.
struct Write {
    statement: usize,
    end: usize,
    /// The write of the same symbol that it hides.
    hidden: Option<usize>,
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
        let mut flow = Self { extents, contexts: Vec::new(), reads: Vec::new(), starts: vec![0] };
        // For each symbol, the latest of `writes` that is not known to have ended.
        let (mut latest, mut writes) =
            (vec![None::<usize>; unit.symbols.len()], Vec::<Write>::new());
        for (index, statement) in unit.statements.iter().enumerate() {
            let mut read = |symbol: SymbolId, is_condition| {
                while let Some(ended) = latest[symbol].filter(|at| writes[*at].end <= index) {
                    latest[symbol] = writes[ended].hidden;
                }
                let sure_write = latest[symbol].map(|at| writes[at].statement);
                flow.reads.push(Read { symbol, is_condition, sure_write });
            };
            for symbol in statement.reads() {
                read(symbol, false);
            }
            if let Some(symbol) = conditions[statement.context] {
                read(symbol, true);
            }
            flow.starts.push(flow.reads.len());
            let context = proper[statement.context];
            flow.contexts.push(context);
            for output in &statement.outputs {
                let hidden = latest[*output].replace(writes.len());
                writes.push(Write { statement: index, end: flow.extents[context].end, hidden });
            }
        }
        flow
    }

    pub fn context_of(&self, statement: usize) -> ContextId {
        self.contexts[statement]
    }

    pub fn reads(&self, statement: usize) -> &[Read] {
        &self.reads[self.starts[statement]..self.starts[statement + 1]]
    }

    /// The symbols that some statement may read before any has written them, in order.
    pub fn unwritten(&self) -> Vec<SymbolId> {
        let reads = self.reads.iter().filter(|read| read.sure_write.is_none());
        let mut symbols: Vec<_> = reads.map(|read| read.symbol).collect();
        crate::order::sort_distinct(&mut symbols);
        symbols
    }
}
