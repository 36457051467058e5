//! Backward slices: what can affect a statement, by data or by control.
//!
//! Each write and each jump is handed out once, and each symbol remembers how far its changes
//! were followed, so that a slice takes time in proportion to the unit.

use std::collections::BinaryHeap;

use super::flow::{Flow, Read};
use super::lists::{Claims, Lists};
use super::{ContextKind, SymbolId, Unit};
use crate::location::Location;
use crate::order;

/// Everything in a unit that can affect some of its statements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slice {
    /// The statements that it was taken for, by index.
    pub targets: Vec<usize>,
    /// The targets and every statement that can affect them, in order.
    pub statements: Vec<usize>,
    /// The unit's inputs that can affect them, in order.
    pub inputs: Vec<SymbolId>,
    /// The unit's params that can affect them, in order.
    pub params: Vec<SymbolId>,
    /// Why each is in the slice. A way leads from each to a target; not every way is listed.
    pub dependencies: Vec<Dependency>,
}

/// One reason for something to be in a [`Slice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    /// The statement that depends.
    pub to: usize,
    /// What it depends on.
    pub from: Source,
    /// The symbol that carries the data, or `None` if `from` decides whether `to` runs.
    pub through: Option<SymbolId>,
}

/// What a statement can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// The value that an input or a param had at the start.
    Symbol(SymbolId),
    /// A statement, by index.
    Statement(usize),
}

impl Unit {
    /// The slice of the statements on a line of the unit's file, or `None` if it has none.
    pub fn slice_line(&self, line: u32) -> Option<Slice> {
        self.slice_at(&Location::new(&*self.origin.file, line))
    }

    /// The slice of an expression or a statement; of the whole line, if `place` has no end.
    pub(crate) fn slice_at(&self, place: &Location) -> Option<Slice> {
        let targets = self.statements_at(place);
        (!targets.is_empty()).then(|| self.slice_of(targets))
    }

    /// The slice of statements, by index. Indices past the end are ignored.
    pub fn slice(&self, targets: impl IntoIterator<Item = usize>) -> Slice {
        self.slice_of(targets.into_iter().collect())
    }

    fn slice_of(&self, mut targets: Vec<usize>) -> Slice {
        targets.retain(|index| *index < self.statements.len());
        order::sort_distinct(&mut targets);
        let mut slice = Search::new(self, &Flow::of(self), &targets).run(targets);
        // By now the search has freed its memory.
        sort(&mut slice.dependencies, self.statements.len());
        slice
    }
}

/// Sorts them by statement first, which needs no comparisons, and drops the repeated ones.
fn sort(dependencies: &mut Vec<Dependency>, statements: usize) {
    let pairs = dependencies.iter().enumerate().map(|(index, it)| (it.to, index));
    let mut sources = Lists::new(statements, pairs.collect()).into_items();
    order::permute(&mut sources, &mut |a, b| dependencies.swap(a, b));
    for of_statement in dependencies.chunk_by_mut(|a, b| a.to == b.to) {
        order::sort_by(of_statement, Dependency::cmp);
    }
    dependencies.dedup();
}

/// Its lists hold only statements that can run before a target.
struct Search<'a> {
    unit: &'a Unit,
    flow: &'a Flow,
    symbols: Vec<Progress>,
    /// For each symbol, the statements that assign it,
    writes: Claims,
    /// those that may change it,
    changes: Lists,
    /// and those that may tie it to another.
    ties: Lists,
    /// For each context, the jumps out of it that skip the rest of one round,
    jumps_onward: Claims,
    /// and those that also prevent the later rounds of a loop.
    jumps_out: Claims,
    is_kept: Vec<bool>,
    /// For each statement, the horizon up to which the symbols that it ties were followed.
    tied_until: Vec<usize>,
    unvisited: Vec<usize>,
    /// Horizon, symbol, and the statement and symbol that ask. The furthest goes first.
    changes_wanted: BinaryHeap<(usize, SymbolId, usize, Option<SymbolId>)>,
    dependencies: Vec<Dependency>,
}

/// What the search knows of a symbol.
#[derive(Clone, Default)]
struct Progress {
    is_given: bool,
    is_start_read: bool,
    followed_until: usize,
}

impl<'a> Search<'a> {
    fn new(unit: &'a Unit, flow: &'a Flow, targets: &[usize]) -> Self {
        let mut symbols = vec![Progress::default(); unit.symbols.len()];
        for symbol in unit.inputs.iter().chain(&unit.params) {
            symbols[*symbol].is_given = true;
        }
        let (mut is_kept, mut end) = (vec![false; unit.statements.len()], 0);
        for &target in targets {
            is_kept[target] = true;
            end = end.max(change_horizon(unit, flow, target));
        }
        let is_excluded = excluded_contexts(unit, targets);
        let (mut writes, mut changes, mut ties) = (Vec::new(), Vec::new(), Vec::new());
        let (mut onward, mut out) = (Vec::new(), Vec::new());
        for (index, statement) in unit.statements[..end].iter().enumerate() {
            if is_excluded[statement.context] {
                continue;
            }
            let add = |pairs: &mut Vec<_>, symbols: &[SymbolId]| {
                symbols.iter().for_each(|symbol| pairs.push((*symbol, index)));
            };
            add(&mut writes, &statement.outputs);
            add(&mut changes, &statement.changes);
            add(&mut ties, &statement.shares);
            if let Some(context) = statement.leaves {
                let is_loop = unit.contexts[context].kind == ContextKind::Loop;
                let ends_loop = is_loop && statement.callee != "continue";
                if ends_loop { &mut out } else { &mut onward }.push((context, index));
            }
        }
        Self {
            unit,
            flow,
            writes: Claims::new(Lists::new(symbols.len(), writes)),
            changes: Lists::new(symbols.len(), changes),
            ties: Lists::new(symbols.len(), ties),
            jumps_onward: Claims::new(Lists::new(unit.contexts.len(), onward)),
            jumps_out: Claims::new(Lists::new(unit.contexts.len(), out)),
            symbols,
            is_kept,
            tied_until: vec![0; unit.statements.len()],
            unvisited: targets.to_vec(),
            changes_wanted: BinaryHeap::new(),
            dependencies: Vec::new(),
        }
    }

    fn run(mut self, targets: Vec<usize>) -> Slice {
        loop {
            if let Some(statement) = self.unvisited.pop() {
                for read in self.flow.reads(statement) {
                    self.follow(statement, *read);
                }
                self.follow_jumps(statement);
            } else if let Some((horizon, symbol, to, through)) = self.changes_wanted.pop() {
                self.follow_changes(symbol, horizon, to, through);
            } else {
                break;
            }
        }
        let starts = |symbols: &[SymbolId]| {
            symbols.iter().copied().filter(|symbol| self.symbols[*symbol].is_start_read).collect()
        };
        Slice {
            targets,
            statements: (0..self.is_kept.len()).filter(|at| self.is_kept[*at]).collect(),
            inputs: starts(&self.unit.inputs),
            params: starts(&self.unit.params),
            dependencies: self.dependencies,
        }
    }

    fn keep(&mut self, from: usize, to: usize, through: Option<SymbolId>) {
        let dependency = Dependency { to, from: Source::Statement(from), through };
        if from != to && self.dependencies.last() != Some(&dependency) {
            self.dependencies.push(dependency);
        }
        if !std::mem::replace(&mut self.is_kept[from], true) {
            self.unvisited.push(from);
        }
    }

    fn follow(&mut self, to: usize, Read { symbol, is_condition, sure_write }: Read) {
        let (unit, flow, through) = (self.unit, self.flow, (!is_condition).then_some(symbol));
        if sure_write.is_none() && self.symbols[symbol].is_given {
            self.symbols[symbol].is_start_read = true;
            self.dependencies.push(Dependency { to, from: Source::Symbol(symbol), through });
        }
        // A later write comes round again, unless the sure one lies between.
        let mut horizon = to;
        for id in unit.outward(flow.context_of(to)) {
            if unit.contexts[id].kind.repeats() {
                if sure_write.is_some_and(|at| at >= flow.extents[id].start) {
                    break;
                }
                horizon = flow.extents[id].end;
            }
        }
        while let Some(from) = self.writes.claim(symbol, sure_write.unwrap_or(0)..horizon) {
            self.keep(from, to, through);
        }
        if let Some(&from) = self.writes.lists.below(symbol, to).last() {
            self.keep(from, to, through);
        }
        if let Some(&from) = self.changes.below(symbol, to).last() {
            self.keep(from, to, through);
        }
        if !(self.changes.of(symbol).is_empty() && self.ties.of(symbol).is_empty()) {
            self.changes_wanted.push((change_horizon(unit, flow, to), symbol, to, through));
        }
    }

    /// Keeps the changes before `horizon` to `symbol`, and to whatever was tied to it by then.
    fn follow_changes(
        &mut self,
        symbol: SymbolId,
        horizon: usize,
        to: usize,
        through: Option<SymbolId>,
    ) {
        let followed_until = self.symbols[symbol].followed_until;
        if horizon <= followed_until {
            return;
        }
        self.symbols[symbol].followed_until = horizon;
        for &tie in self.ties.below(symbol, horizon) {
            if self.tied_until[tie] < horizon {
                self.tied_until[tie] = horizon;
                for other in &self.unit.statements[tie].shares {
                    self.changes_wanted.push((horizon, *other, to, through));
                }
            }
        }
        let count = |end| self.changes.below(symbol, end).len();
        for at in count(followed_until)..count(horizon) {
            self.keep(self.changes.of(symbol)[at], to, through);
        }
    }

    fn follow_jumps(&mut self, to: usize) {
        let (unit, mut horizon) = (self.unit, to);
        for id in unit.outward(self.flow.context_of(to)) {
            while let Some(from) = self.jumps_onward.claim(id, 0..horizon) {
                self.keep(from, to, None);
            }
            if unit.contexts[id].kind.repeats() {
                horizon = self.flow.extents[id].end;
            }
            while let Some(from) = self.jumps_out.claim(id, 0..horizon) {
                self.keep(from, to, None);
            }
        }
    }
}

/// The branches that cannot have run, because a target is in another branch of their choice.
fn excluded_contexts(unit: &Unit, targets: &[usize]) -> Vec<bool> {
    let contexts = &unit.contexts;
    let (mut counts, mut is_decided) = (vec![0; contexts.len()], vec![false; contexts.len()]);
    for target in targets {
        counts[unit.statements[*target].context] += 1;
    }
    for id in (1..contexts.len()).rev() {
        counts[contexts[id].parent] += counts[id];
        if let Some(choice) = contexts[id].choice {
            is_decided[choice] |= counts[id] == targets.len();
        }
    }
    let (mut is_excluded, mut repeats) = (vec![false], vec![false]);
    for (id, context) in contexts.iter().enumerate().skip(1) {
        repeats.push(repeats[context.parent] || context.kind.repeats());
        let is_other = counts[id] == 0 && context.choice.is_some_and(|it| is_decided[it]);
        is_excluded.push(is_excluded[context.parent] || is_other && !repeats[id]);
    }
    is_excluded
}

/// The end of the statements that can run before this one.
fn change_horizon(unit: &Unit, flow: &Flow, statement: usize) -> usize {
    let ends = unit.outward(flow.context_of(statement)).map(|id| match &unit.contexts[id] {
        context if context.kind.is_deferred() => {
            context.last_run.map_or(unit.statements.len(), |last| last + 1)
        }
        context if context.kind.repeats() => flow.extents[id].end,
        _ => 0,
    });
    ends.fold(statement, usize::max)
}
