//! Backward slices: what can affect a statement, by data or by control.
//!
//! Each write and each jump is handed out once, and each symbol remembers how far its changes
//! were followed, so that a slice takes time in proportion to the unit.

use std::collections::{BTreeSet, BinaryHeap, HashSet};
use std::ops::Range;

use super::flow::{Flow, Read};
use super::{ContextKind, SymbolId, Unit};
use crate::location::Location;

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
        (!targets.is_empty()).then(|| self.slice(targets))
    }

    /// The slice of statements, by index. Indices past the end are ignored.
    pub fn slice(&self, targets: impl IntoIterator<Item = usize>) -> Slice {
        let targets = targets.into_iter().filter(|index| *index < self.statements.len());
        let targets = Vec::from_iter(BTreeSet::from_iter(targets));
        let flow = Flow::of(self);
        let mut search = Search::new(self, &flow, &targets);
        search.run();
        let starts = |symbols: &[SymbolId]| {
            symbols.iter().copied().filter(|symbol| search.is_start_read[*symbol]).collect()
        };
        Slice {
            targets,
            statements: (0..self.statements.len()).filter(|at| search.is_kept[*at]).collect(),
            inputs: starts(&self.inputs),
            params: starts(&self.params),
            dependencies: search.dependencies.into_iter().collect(),
        }
    }
}

struct Search<'a> {
    unit: &'a Unit,
    flow: &'a Flow,
    symbols: Vec<Uses>,
    /// For each context, the jumps out of it that were not yet handed out.
    jumps: Vec<Jumps>,
    is_kept: Vec<bool>,
    is_start_read: Vec<bool>,
    /// For each statement, the horizon up to which the symbols that it ties were followed.
    tied_until: Vec<usize>,
    unvisited: Vec<usize>,
    /// Horizon, symbol, and the statement and symbol that ask. The furthest goes first.
    changes_wanted: BinaryHeap<(usize, SymbolId, usize, Option<SymbolId>)>,
    dependencies: BTreeSet<Dependency>,
}

/// The statements that use a symbol and can run before a target.
#[derive(Clone, Default)]
struct Uses {
    is_given: bool,
    writes: Vec<usize>,
    unclaimed_writes: BTreeSet<usize>,
    changes: Vec<usize>,
    ties: Vec<usize>,
    followed_until: usize,
}

#[derive(Clone, Default)]
struct Jumps {
    /// They skip the rest of one round.
    onward: BTreeSet<usize>,
    /// They also prevent the later rounds of a loop.
    out: BTreeSet<usize>,
}

impl<'a> Search<'a> {
    fn new(unit: &'a Unit, flow: &'a Flow, targets: &[usize]) -> Self {
        let mut search = Self {
            unit,
            flow,
            symbols: vec![Uses::default(); unit.symbols.len()],
            jumps: vec![Jumps::default(); unit.contexts.len()],
            is_kept: vec![false; unit.statements.len()],
            is_start_read: vec![false; unit.symbols.len()],
            tied_until: vec![0; unit.statements.len()],
            unvisited: targets.to_vec(),
            changes_wanted: BinaryHeap::new(),
            dependencies: BTreeSet::new(),
        };
        targets.iter().for_each(|target| search.is_kept[*target] = true);
        unit.inputs.iter().chain(&unit.params).for_each(|id| search.symbols[*id].is_given = true);
        let end = targets.iter().map(|target| search.change_horizon(*target)).max().unwrap_or(0);
        let is_excluded = search.excluded_contexts(targets);
        for (index, statement) in unit.statements[..end].iter().enumerate() {
            if is_excluded[statement.context] {
                continue;
            }
            for symbol in &statement.outputs {
                search.symbols[*symbol].writes.push(index);
                search.symbols[*symbol].unclaimed_writes.insert(index);
            }
            statement.changes.iter().for_each(|id| search.symbols[*id].changes.push(index));
            statement.shares.iter().for_each(|id| search.symbols[*id].ties.push(index));
            if let Some(context) = statement.leaves {
                let Jumps { onward, out } = &mut search.jumps[context];
                let is_loop = unit.contexts[context].kind == ContextKind::Loop;
                (if is_loop && statement.callee != "continue" { out } else { onward })
                    .insert(index);
            }
        }
        search
    }

    /// The branches that cannot have run, because a target is in another branch of their choice.
    fn excluded_contexts(&self, targets: &[usize]) -> Vec<bool> {
        let contexts = &self.unit.contexts;
        let mut counts = vec![0; contexts.len()];
        targets.iter().for_each(|target| counts[self.unit.statements[*target].context] += 1);
        (1..contexts.len()).rev().for_each(|id| counts[contexts[id].parent] += counts[id]);
        let taken = contexts.iter().zip(&counts).filter(|(_, count)| **count == targets.len());
        let decided: HashSet<_> = taken.filter_map(|(context, _)| context.choice).collect();
        let (mut is_excluded, mut repeats) = (vec![false], vec![false]);
        for (id, context) in contexts.iter().enumerate().skip(1) {
            repeats.push(repeats[context.parent] || context.kind.repeats());
            let is_other =
                counts[id] == 0 && context.choice.is_some_and(|it| decided.contains(&it));
            is_excluded.push(is_excluded[context.parent] || is_other && !repeats[id]);
        }
        is_excluded
    }

    fn run(&mut self) {
        loop {
            if let Some(statement) = self.unvisited.pop() {
                self.flow.reads(statement).iter().for_each(|read| self.follow(statement, *read));
                self.follow_jumps(statement);
            } else if let Some((horizon, symbol, to, through)) = self.changes_wanted.pop() {
                self.follow_changes(symbol, horizon, to, through);
            } else {
                return;
            }
        }
    }

    fn keep(&mut self, from: usize, to: usize, through: Option<SymbolId>) {
        if from != to {
            self.dependencies.insert(Dependency { to, from: Source::Statement(from), through });
        }
        if !std::mem::replace(&mut self.is_kept[from], true) {
            self.unvisited.push(from);
        }
    }

    fn follow(&mut self, to: usize, Read { symbol, is_condition, sure_write }: Read) {
        let through = (!is_condition).then_some(symbol);
        if sure_write.is_none() && self.symbols[symbol].is_given {
            self.is_start_read[symbol] = true;
            self.dependencies.insert(Dependency { to, from: Source::Symbol(symbol), through });
        }
        // A later write comes round again, unless the sure one lies between.
        let loops = self.around(to).filter(|(kind, _)| kind.repeats());
        let loops = loops.take_while(|(_, extent)| sure_write.is_none_or(|at| at < extent.start));
        let horizon = loops.last().map_or(to, |(_, extent)| extent.end);
        let uses = &mut self.symbols[symbol];
        let mut sources = claim(&mut uses.unclaimed_writes, sure_write.unwrap_or(0)..horizon);
        for earlier in [&uses.writes, &uses.changes] {
            sources.extend(earlier[..earlier.partition_point(|at| *at < to)].last());
        }
        sources.into_iter().for_each(|from| self.keep(from, to, through));
        self.changes_wanted.push((self.change_horizon(to), symbol, to, through));
    }

    /// Keeps the changes before `horizon` to `symbol`, and to whatever was tied to it by then.
    fn follow_changes(
        &mut self,
        symbol: SymbolId,
        horizon: usize,
        to: usize,
        through: Option<SymbolId>,
    ) {
        let uses = &mut self.symbols[symbol];
        if horizon <= uses.followed_until {
            return;
        }
        let before = |list: &[usize], end| list.partition_point(|at| *at < end);
        let new = before(&uses.changes, uses.followed_until)..before(&uses.changes, horizon);
        uses.followed_until = horizon;
        for &tie in &uses.ties[..before(&uses.ties, horizon)] {
            if self.tied_until[tie] < horizon {
                self.tied_until[tie] = horizon;
                let tied = self.unit.statements[tie].shares.iter();
                self.changes_wanted.extend(tied.map(|other| (horizon, *other, to, through)));
            }
        }
        new.for_each(|at| self.keep(self.symbols[symbol].changes[at], to, through));
    }

    fn follow_jumps(&mut self, to: usize) {
        let (unit, mut horizon) = (self.unit, to);
        for id in unit.outward(self.flow.proper[unit.statements[to].context]) {
            let mut sources = claim(&mut self.jumps[id].onward, 0..horizon);
            if unit.contexts[id].kind.repeats() {
                horizon = self.flow.extents[id].end;
            }
            sources.append(&mut claim(&mut self.jumps[id].out, 0..horizon));
            sources.into_iter().for_each(|from| self.keep(from, to, None));
        }
    }

    /// The end of the statements that can run before this one.
    fn change_horizon(&self, statement: usize) -> usize {
        let (unit, extents) = (self.unit, &self.flow.extents);
        let contexts = unit.outward(self.flow.proper[unit.statements[statement].context]);
        let ends = contexts.map(|id| match &unit.contexts[id] {
            context if context.kind.is_deferred() => {
                context.last_run.map_or(unit.statements.len(), |last| last + 1)
            }
            context if context.kind.repeats() => extents[id].end,
            _ => 0,
        });
        ends.fold(statement, usize::max)
    }

    /// The contexts around a statement, innermost first.
    fn around(&self, statement: usize) -> impl Iterator<Item = (&ContextKind, &Range<usize>)> {
        let contexts = self.unit.outward(self.flow.proper[self.unit.statements[statement].context]);
        contexts.map(|id| (&self.unit.contexts[id].kind, &self.flow.extents[id]))
    }
}

fn claim(statements: &mut BTreeSet<usize>, range: Range<usize>) -> Vec<usize> {
    statements.extract_if(range, |_| true).collect()
}
