//! Checks types, and gives each value a place for as long as it is needed.

use std::alloc::Layout;
use std::collections::HashMap;
use std::ptr;
use std::sync::{Arc, Mutex};

use super::{
    CELL, Call, FEW, FIRST_INPUTS, Machine, Operation, Placed, Shared, Slot, Step, Type, UNREAD,
    frame,
};

/// The inputs are the first slots.
pub struct Assembler {
    values: Vec<Pending>,
    input_count: usize,
    constants: Vec<(Slot, Shared)>,
    calls: Vec<Call>,
}

struct Pending {
    ty: Option<&'static Type>,
    /// The value that it is a part of, or itself.
    whole: Slot,
    /// How many calls are made before it can go.
    needed_until: usize,
}

pub struct WrongType {
    pub expected: &'static str,
    pub found: &'static str,
}

const FOREVER: usize = usize::MAX;

impl Assembler {
    #[inline]
    pub fn new(input_count: usize) -> Self {
        let input = |whole| Pending { ty: None, whole, needed_until: FOREVER };
        let values = (0..input_count).map(input).collect();
        Self { values, input_count, constants: Vec::new(), calls: Vec::new() }
    }

    pub fn type_of(&self, slot: Slot) -> Option<&'static Type> {
        self.values[slot].ty
    }

    /// Checks a value's type. An input takes the first type that is required of it.
    pub fn require(&mut self, slot: Slot, expected: &'static Type) -> Result<(), WrongType> {
        match *self.values[slot].ty.get_or_insert(expected) {
            found if found.id() == expected.id() => Ok(()),
            found => Err(WrongType { expected: expected.name(), found: found.name() }),
        }
    }

    pub fn constant(&mut self, value: Shared, ty: &'static Type) -> Slot {
        assert_eq!((*value).type_id(), ty.id());
        let slot = self.values.len();
        self.values.push(Pending { ty: Some(ty), whole: slot, needed_until: FOREVER });
        self.constants.push((slot, value));
        slot
    }

    /// Adds a call with one operand for each parameter. An error has the operand's position.
    #[inline]
    pub fn call(
        &mut self,
        operation: Arc<Operation>,
        operands: Vec<Slot>,
    ) -> Result<Slot, (usize, WrongType)> {
        assert_eq!(operands.len(), operation.parameters.len());
        for (position, (slot, ty)) in operands.iter().zip(&*operation.parameters).enumerate() {
            self.require(*slot, ty).map_err(|wrong| (position, wrong))?;
        }
        let (result, done) = (self.values.len(), self.calls.len() + 1);
        let whole = if operation.borrows { self.values[operands[0]].whole } else { result };
        self.values.push(Pending { ty: Some(operation.result), whole, needed_until: done });
        operands.iter().for_each(|slot| self.need(*slot, done));
        self.calls.push(Call { operation, operands: operands.into(), result });
        Ok(result)
    }

    /// Keeps a value from being dropped before this point.
    pub fn keep(&mut self, slot: Slot) {
        self.need(slot, self.calls.len());
    }

    fn need(&mut self, slot: Slot, until: usize) {
        for slot in [slot, self.values[slot].whole] {
            self.values[slot].needed_until = self.values[slot].needed_until.max(until);
        }
    }

    /// Keeps every value until the run ends, for an explanation to show.
    pub fn keep_all(&mut self) {
        self.values.iter_mut().for_each(|value| value.needed_until = FOREVER);
    }

    /// Returns `None` if a run would need more than 4 GiB.
    #[inline]
    pub fn finish(mut self, outputs: &[Slot]) -> Option<Machine> {
        outputs.iter().for_each(|slot| self.need(*slot, FOREVER));
        let placed = |value: &Pending| Placed { ty: value.ty, cell: 0, life: 0..FOREVER };
        let mut values: Vec<_> = self.values.iter().map(placed).collect();
        let mut memory = Memory { size: 0, align: CELL, free: Vec::new() };
        for slot in (0..self.input_count).chain(self.constants.iter().map(|(slot, _)| *slot)) {
            values[slot].cell = memory.reserve(Layout::new::<*const u8>())?;
        }
        let mut blocks = vec![None; values.len()];
        let mut ending: Vec<_> = self.calls.iter().map(|call| call.result).collect();
        // Popped from the back: the soonest to end, and among those the newest.
        crate::order::sort_by_key(&mut ending, |slot| {
            std::cmp::Reverse(self.values[*slot].needed_until)
        });
        let (mut steps, mut call_of_step, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Call { operation, operands, result }) in self.calls.iter().enumerate() {
            let own = if operation.borrows { Layout::new::<()>() } else { operation.result.layout };
            let (block, offset) = Layout::new::<*const u8>().extend(own).ok()?;
            let cell = memory.reserve(block)?;
            let cells = operands.iter().map(|slot| values[*slot].cell);
            let mut few = [0; FEW];
            few.iter_mut().zip(cells.clone()).for_each(|(place, cell)| *place = cell);
            steps.push(Step {
                run: operation.run,
                closure: ptr::from_ref(&*operation.closure).cast(),
                few,
                many: if operands.len() > FEW { cells.collect() } else { Box::default() },
                cell,
                value: cell + offset as u32,
            });
            (values[*result].cell, values[*result].life.start) = (cell, steps.len());
            let drop = operation.result.drop.filter(|_| !operation.borrows);
            blocks[*result] = Some((block, drop));
            owners.extend(drop.map(|_| *result));
            let end = steps.len();
            while let Some(slot) = ending.pop_if(|it| self.values[*it].needed_until == index + 1) {
                let ((block, drop), cell) = (blocks[slot]?, values[slot].cell);
                // A part must not seem to outlive its whole, which one of these steps may drop.
                values[slot].life.end = if drop.is_some() { steps.len() } else { end };
                steps.extend(drop.map(|run| Step::dropping(run, cell)));
                memory.free(block).push(cell);
            }
            call_of_step.resize(steps.len(), index);
        }

        // The last output to use a value may take it.
        let last_use: HashMap<_, _> =
            outputs.iter().enumerate().map(|(at, slot)| (self.values[*slot].whole, at)).collect();
        let mover = |slot: Slot| {
            let at = *last_use.get(&slot)?;
            (outputs[at] == slot && blocks[slot].is_some()).then_some(at)
        };
        let mut machine = Machine {
            steps,
            call_of_step,
            inputs: values[..self.input_count]
                .iter()
                .map(|it| it.ty.map_or(UNREAD, Type::id))
                .collect(),
            constants: self.constants.into_iter().map(|(_, value)| value).collect(),
            outputs: (0..).zip(outputs).map(|(at, it)| (*it, mover(*it) == Some(at))).collect(),
            owners: owners.into_iter().map(|slot| (slot, mover(slot))).collect(),
            calls: self.calls,
            values,
            size: memory.size,
            align: memory.align,
            fits_on_stack: false,
            bare_from: usize::MAX,
            first_inputs: [UNREAD; FIRST_INPUTS],
            spare: Mutex::default(),
        };
        frame::prepare(&mut machine);
        Some(machine)
    }
}

impl Step {
    pub(super) fn dropping(run: super::Run, cell: u32) -> Self {
        Self { run, closure: ptr::null(), few: [0; FEW], many: Box::default(), cell, value: 0 }
    }
}

struct Memory {
    size: usize,
    align: usize,
    /// There are as few layouts as the program has types.
    free: Vec<(Layout, Vec<u32>)>,
}

impl Memory {
    fn free(&mut self, block: Layout) -> &mut Vec<u32> {
        match self.free.iter().position(|(layout, _)| *layout == block) {
            Some(known) => &mut self.free[known].1,
            None => &mut self.free.push_mut((block, Vec::new())).1,
        }
    }

    #[inline]
    fn reserve(&mut self, block: Layout) -> Option<u32> {
        if let Some(offset) = self.free(block).pop() {
            return Some(offset);
        }
        let offset = self.size.checked_next_multiple_of(block.align())?;
        self.size = offset.checked_add(block.size())?;
        self.align = self.align.max(block.align());
        u32::try_from(self.size).ok().map(|_| offset as u32)
    }
}
