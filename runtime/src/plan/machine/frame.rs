//! One run.

use std::any::{Any, TypeId};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{MutexGuard, PoisonError};

use super::operation::get;
use super::{CELL, FIRST_INPUTS, Inputs, Machine, Slot, Step, UNREAD};
use crate::plan::callable::Failure;

/// Most runs fit, as values share their places.
#[repr(align(16))]
struct OnStack(MaybeUninit<[u8; 1024]>);

pub struct Frame<'a> {
    machine: &'a Machine,
    memory: *mut u8,
    completed: usize,
    has_started: bool,
    /// How many outputs were handed out.
    taken: usize,
}

pub enum WrongInputs {
    TooFew,
    Type { index: usize, found: &'static str },
}

impl Machine {
    /// Whether the inputs are right and every step succeeds.
    #[inline(always)]
    pub fn succeeds(&self, inputs: &impl Inputs) -> bool {
        let count = inputs.count();
        if count < self.bare_from || count > FIRST_INPUTS {
            return self.succeeds_in_frame(inputs);
        }
        let mut memory = OnStack(MaybeUninit::uninit());
        let memory = memory.0.as_mut_ptr().cast();
        for index in 0..count {
            let input = inputs.input(index);
            if !fits(input.id, self.first_inputs[index]) {
                return false;
            }
            // SAFETY: it is the input's cell, or one that a step writes before any reads it.
            unsafe { point(memory, index, input.value) };
        }
        // SAFETY: the machine fits, the inputs have the right types, and the steps run in order.
        self.steps.iter().all(|step| unsafe { (step.run)(step, memory) }.is_ok())
    }

    #[inline(never)]
    fn succeeds_in_frame(&self, inputs: &impl Inputs) -> bool {
        matches!(self.with_frame(inputs, |frame| frame.run().is_ok()), Ok(true))
    }

    /// Lends `work` a frame that is ready to run. Inputs beyond the machine's own are ignored.
    #[inline(always)]
    pub fn with_frame<R>(
        &self,
        inputs: &impl Inputs,
        work: impl FnOnce(&mut Frame<'_>) -> R,
    ) -> Result<R, WrongInputs> {
        if !self.fits_on_stack {
            return self.with_large_frame(inputs, work);
        }
        let mut memory = OnStack(MaybeUninit::uninit());
        // SAFETY: the machine fits.
        unsafe { self.in_memory(memory.0.as_mut_ptr().cast(), inputs, work) }
    }

    #[cold]
    #[inline(never)]
    fn with_large_frame<R>(
        &self,
        inputs: &impl Inputs,
        work: impl FnOnce(&mut Frame<'_>) -> R,
    ) -> Result<R, WrongInputs> {
        let mut memory = OnHeap::new(self);
        // SAFETY: it was allocated for this machine.
        unsafe { self.in_memory(memory.start(), inputs, work) }
    }

    /// `memory` must have the machine's size and alignment.
    #[inline(always)]
    unsafe fn in_memory<R>(
        &self,
        memory: *mut u8,
        inputs: &impl Inputs,
        work: impl FnOnce(&mut Frame<'_>) -> R,
    ) -> Result<R, WrongInputs> {
        let (count, types) = (inputs.count(), &self.inputs[..]);
        if count < types.len() {
            return Err(WrongInputs::TooFew);
        }
        // Counting up to a tuple's length lets the compiler unroll the loop.
        for index in 0..count {
            let Some(&expected) = types.get(index) else { break };
            let input = inputs.input(index);
            if !fits(input.id, expected) {
                return Err(WrongInputs::Type { index, found: (input.name)() });
            }
            // SAFETY: the memory begins with a cell for each input.
            unsafe { point(memory, index, input.value) };
        }
        for (index, constant) in self.constants.iter().enumerate() {
            // SAFETY: a cell for each constant follows.
            unsafe { point(memory, types.len() + index, &**constant) };
        }
        Ok(work(&mut Frame { machine: self, memory, completed: 0, has_started: false, taken: 0 }))
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Vec<MaybeUninit<u8>>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Chooses where runs get their memory, and allocates ahead what the first needs.
#[inline]
pub(super) fn prepare(machine: &mut Machine) {
    machine.fits_on_stack =
        machine.size <= size_of::<OnStack>() && machine.align <= align_of::<OnStack>();
    if !machine.fits_on_stack {
        drop(OnHeap::new(machine));
    } else if machine.constants.is_empty() && machine.owners.is_empty() {
        machine.bare_from = machine.inputs.len();
        machine.first_inputs.iter_mut().zip(&machine.inputs).for_each(|(first, id)| *first = *id);
    }
}

#[inline(always)]
fn fits(found: TypeId, expected: TypeId) -> bool {
    found == expected || {
        std::hint::cold_path();
        expected == UNREAD
    }
}

#[inline(always)]
unsafe fn point(memory: *mut u8, index: usize, value: &dyn Any) {
    // SAFETY: the caller promises that the cell exists.
    unsafe { memory.add(index * CELL).cast::<*const u8>().write(ptr::from_ref(value).cast()) };
}

impl Frame<'_> {
    /// Runs the steps, once, up to the first that fails.
    #[inline(always)]
    pub fn run(&mut self) -> Result<(), Failure> {
        assert!(!std::mem::replace(&mut self.has_started, true));
        let memory = self.memory;
        for step in &self.machine.steps {
            // SAFETY: the inputs have the right types, and exactly the steps before are complete.
            unsafe { (step.run)(step, memory)? };
            self.completed += 1;
        }
        Ok(())
    }

    /// The call that failed or panicked.
    pub fn current_call(&self) -> usize {
        self.machine.call_of_step[self.completed]
    }

    /// A value, if it exists at this point.
    pub fn value(&self, slot: Slot) -> Option<&dyn Any> {
        let value = &self.machine.values[slot];
        let ty = value.ty.filter(|_| value.life.contains(&self.completed) && self.taken == 0)?;
        // SAFETY: the value is live, so its cell points to it.
        Some(unsafe { &*(ty.as_any)(self.memory, value.cell) })
    }

    /// Hands out the next output of a complete run, if it is a `T` that can be moved or cloned.
    #[inline(always)]
    pub fn next_output<T: 'static>(&mut self, clone: Option<fn(&T) -> T>) -> Option<T> {
        let machine = self.machine;
        let (slot, can_move) = *machine.outputs.get(self.taken)?;
        let value = &machine.values[slot];
        if self.completed != machine.steps.len() || value.ty?.id() != TypeId::of::<T>() {
            return None;
        }
        // SAFETY: outputs live until the end. One that moves is used by no later output, and
        // `taken` keeps it from being shown or dropped.
        let output = unsafe {
            let value = get::<T>(self.memory, value.cell);
            if can_move { value.read() } else { clone?(&*value) }
        };
        self.taken += 1;
        Some(output)
    }

    /// Drops what is left, newest first.
    #[inline(never)]
    fn drop_values(machine: &Machine, memory: *mut u8, completed: usize, taken: usize) {
        for (slot, mover) in machine.owners.iter().rev() {
            let value = &machine.values[*slot];
            if value.life.contains(&completed)
                && mover.is_none_or(|output| output >= taken)
                && let Some(run) = value.ty.and_then(|ty| ty.drop)
            {
                // SAFETY: the run owns this live value, and ends here.
                drop(unsafe { run(&Step::dropping(run, value.cell), memory) });
            }
        }
    }
}

impl Drop for Frame<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.machine.owners.is_empty() {
            Self::drop_values(self.machine, self.memory, self.completed, self.taken);
        }
    }
}

/// Memory that goes back to its machine after the run.
struct OnHeap<'a> {
    machine: &'a Machine,
    bytes: Vec<MaybeUninit<u8>>,
}

impl<'a> OnHeap<'a> {
    #[cold]
    #[inline]
    fn new(machine: &'a Machine) -> Self {
        let spare = machine.spare().pop();
        let fresh = || vec![MaybeUninit::uninit(); machine.size + machine.align];
        Self { machine, bytes: spare.unwrap_or_else(fresh) }
    }

    fn start(&mut self) -> *mut u8 {
        let bytes = self.bytes.as_mut_ptr().cast::<u8>();
        bytes.map_addr(|address| address.next_multiple_of(self.machine.align))
    }
}

impl Drop for OnHeap<'_> {
    #[cold]
    fn drop(&mut self) {
        self.machine.spare().push(std::mem::take(&mut self.bytes));
    }
}
