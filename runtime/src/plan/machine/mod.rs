//! Runs a list of steps over values of any types. Plans and guards both compile to it.
//!
//! A run has one block of memory. Each value has a cell there, which points to it: to the
//! caller's input, to a constant, or to the place behind the cell where a step put its result.
//! The assembler checks types and works out when each value lives. Everything `unsafe` in this
//! folder relies on those two, and nothing outside it can break them.

mod assemble;
mod frame;
mod inputs;
mod operation;

use std::any::{Any, TypeId};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub use assemble::{Assembler, WrongType};
pub use frame::{Frame, WrongInputs};
pub use inputs::{Input, Inputs};
pub use operation::{Operation, Type, Values};

use super::callable::Failure;

/// The number of a value.
pub type Slot = usize;
/// A constant, or anything else that is shared without its type.
pub type Shared = Arc<dyn Any + Send + Sync>;

pub struct Machine {
    steps: Vec<Step>,
    /// For each step, the call that it makes or cleans up after.
    call_of_step: Vec<usize>,
    calls: Vec<Call>,
    values: Vec<Placed>,
    /// The cells of the inputs come first. Any value will do for an `UNREAD` one.
    inputs: Vec<TypeId>,
    /// Their cells come next.
    constants: Vec<Shared>,
    /// Each output, and whether it can be moved out.
    outputs: Vec<(Slot, bool)>,
    /// The values that need dropping, oldest first, each with the output that moves it out.
    owners: Vec<(Slot, Option<usize>)>,
    size: usize,
    align: usize,
    fits_on_stack: bool,
    /// With this many inputs or more, a run needs no frame: it has no constants and nothing to drop.
    bare_from: usize,
    /// `inputs`, cut or filled up with `UNREAD`.
    first_inputs: [TypeId; FIRST_INPUTS],
    /// Memory for runs that do not fit on the stack.
    spare: Mutex<Vec<Vec<MaybeUninit<u8>>>>,
}

struct Call {
    operation: Arc<Operation>,
    operands: Box<[Slot]>,
    result: Slot,
}

struct Step {
    run: Run,
    /// The closure of an operation that `Machine::calls` keeps alive.
    closure: *const (),
    /// The offsets of the operands' cells, if they are few enough to save a load.
    few: [u32; FEW],
    many: Box<[u32]>,
    cell: u32,
    value: u32,
}

impl Step {
    /// The offsets of the cells of its `count` operands.
    #[inline(always)]
    fn operands(&self, count: usize) -> &[u32] {
        self.few.get(..count).unwrap_or(&self.many)
    }
}

type Run = unsafe fn(&Step, *mut u8) -> Result<(), Failure>;

// SAFETY: `closure` is only read, and points to something that is `Send + Sync`.
unsafe impl Send for Step {}
// SAFETY: as above.
unsafe impl Sync for Step {}

struct Placed {
    ty: Option<&'static Type>,
    cell: u32,
    /// The value exists while the number of completed steps is in this range.
    life: Range<usize>,
}

const CELL: usize = size_of::<*const u8>();
const FEW: usize = 4;
/// As many as a tuple can have.
const FIRST_INPUTS: usize = 8;
const UNREAD: TypeId = TypeId::of::<Placed>();

impl Machine {
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    pub fn type_of(&self, slot: Slot) -> Option<&'static Type> {
        self.values[slot].ty
    }

    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    pub fn output_type(&self, output: usize) -> Option<&'static Type> {
        self.type_of(self.outputs.get(output)?.0)
    }

    /// Whether the run owns this output, and need not clone it.
    pub fn can_move(&self, output: usize) -> bool {
        self.outputs[output].1
    }

    pub fn operands(&self, call: usize) -> &[Slot] {
        &self.calls[call].operands
    }

    pub fn operation(&self, call: usize) -> &Operation {
        &self.calls[call].operation
    }
}
