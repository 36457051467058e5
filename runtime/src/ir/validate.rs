//! Checks what the rest of the crate takes for granted about a unit.

use super::{ContextKind, Unit};

/// Slicing a statement takes time for each context around it. Scopes do not count.
const MAX_CONTEXT_DEPTH: usize = 1_000;

impl Unit {
    #[inline]
    pub(super) fn validate(&self) -> Result<(), String> {
        let within = |what: &str, index: usize, count: usize| match index < count {
            true => Ok(()),
            false => Err(format!("{what} {index} is not defined")),
        };
        let symbol = |id: &usize| within("symbol", *id, self.symbols.len());
        let context = |id: &usize| within("context", *id, self.contexts.len());

        self.outputs.iter().try_for_each(symbol).map_err(|fault| format!("outputs: {fault}"))?;
        let mut is_given = vec![false; self.symbols.len()];
        for id in self.inputs.iter().chain(&self.params) {
            symbol(id).map_err(|fault| format!("inputs and params: {fault}"))?;
            if std::mem::replace(&mut is_given[*id], true) {
                return Err(format!("inputs and params: symbol {id} is listed twice"));
            }
        }

        match self.contexts.first() {
            Some(body) if body.kind == ContextKind::Body && body.parent == 0 => {}
            _ => return Err("the first context is not the body".into()),
        }
        let mut depths = vec![0];
        for (id, it) in self.contexts.iter().enumerate().skip(1) {
            within("an earlier context", it.parent, id)
                .and(it.condition.iter().try_for_each(symbol))
                .and(it.choice.iter().try_for_each(context))
                .and(
                    it.last_run.map_or(Ok(()), |at| within("statement", at, self.statements.len())),
                )
                .map_err(|fault| format!("context {id}: {fault}"))?;
            depths.push(depths[it.parent] + usize::from(!matches!(it.kind, ContextKind::Scope(_))));
            if depths[id] > MAX_CONTEXT_DEPTH {
                return Err(format!("contexts nest more than {MAX_CONTEXT_DEPTH} deep"));
            }
        }

        let mut counts = vec![0; self.contexts.len()];
        for (index, it) in self.statements.iter().enumerate() {
            let written = it.outputs.iter().chain(&it.changes).chain(&it.shares).copied();
            (it.reads().chain(written).try_for_each(|id| symbol(&id)))
                .and(it.leaves.iter().chain([&it.context]).try_for_each(context))
                .map_err(|fault| {
                    format!("statement {index} (`{} {}`): {fault}", it.kind, it.callee)
                })?;
            counts[it.context] += 1;
        }
        for (id, extent) in self.extents().iter().enumerate().skip(1).rev() {
            if counts[id] != extent.len() {
                return Err(format!("context {id}: other statements stand between its own"));
            }
            counts[self.contexts[id].parent] += counts[id];
        }
        Ok(())
    }
}
