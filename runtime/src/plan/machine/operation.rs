//! Functions with their types erased.

use std::alloc::Layout;
use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;
use std::ptr;

use super::{Run, Step};
use crate::plan::callable::{Callable, Failure};
use crate::plan::show::Show;

/// What is needed to hold a value.
pub struct Type {
    id: TypeId,
    name: fn() -> &'static str,
    pub(super) layout: Layout,
    /// A step that drops the value in its cell.
    pub(super) drop: Option<Run>,
    pub(super) as_any: unsafe fn(*mut u8, u32) -> *const dyn Any,
}

impl Type {
    pub const fn of<T: 'static>() -> &'static Self {
        const {
            &Self {
                id: TypeId::of::<T>(),
                name: type_name::<T>,
                layout: Layout::new::<T>(),
                drop: if std::mem::needs_drop::<T>() { Some(drop_value::<T>) } else { None },
                as_any: get_any::<T>,
            }
        }
    }

    #[inline]
    pub fn id(&self) -> TypeId {
        self.id
    }

    pub fn name(&self) -> &'static str {
        (self.name)()
    }
}

pub struct Operation {
    pub(super) run: Run,
    pub(super) closure: Box<dyn Any + Send + Sync>,
    pub(super) parameters: Cow<'static, [&'static Type]>,
    pub(super) result: &'static Type,
    /// The result is a part of the only operand.
    pub(super) borrows: bool,
    /// For each parameter, or for none.
    pub shows: Cow<'static, [Show]>,
    /// Set if the closure captures nothing, so that its type says all that it does.
    pub code: Option<TypeId>,
}

impl Operation {
    pub fn call<V: Values, P, C: Callable<V, P>>(callable: C, shows: &'static [Show]) -> Self {
        let operation = Self::new::<C, C::Output>(call::<V, P, C>, callable, V::TYPES.into());
        Self { shows: shows.into(), ..operation }
    }

    /// Borrows a part of a value, or fails.
    pub fn part<T: 'static, U: 'static, F>(find: F) -> Self
    where
        F: Fn(&T) -> Result<&U, Failure> + Send + Sync + 'static,
    {
        Self { borrows: true, ..Self::new::<F, U>(part::<T, U, F>, find, <(T,)>::TYPES.into()) }
    }

    /// Clones `length` values into a `Vec`.
    pub fn list<T: Clone + 'static>(length: usize) -> Self {
        Self::new::<usize, Vec<T>>(list::<T>, length, vec![Type::of::<T>(); length].into())
    }

    fn new<F: Any + Send + Sync, R: 'static>(
        run: Run,
        closure: F,
        parameters: Cow<'static, [&'static Type]>,
    ) -> Self {
        Self {
            run,
            closure: Box::new(closure),
            parameters,
            result: Type::of::<R>(),
            borrows: false,
            shows: Cow::default(),
            code: (size_of::<F>() == 0).then(TypeId::of::<(F, R)>),
        }
    }

    pub fn parameters(&self) -> &[&'static Type] {
        &self.parameters
    }
}

/// A tuple of the types that a function takes. It cannot be named, so not implemented, elsewhere.
pub trait Values: 'static {
    type Refs<'a>;

    const TYPES: &'static [&'static Type];

    /// # Safety
    ///
    /// `cells` has, for each type, the offset in `memory` of a pointer to a live value of it.
    unsafe fn load<'a>(cells: &[u32], memory: *mut u8) -> Self::Refs<'a>;
}

impl Values for () {
    type Refs<'a> = ();

    const TYPES: &'static [&'static Type] = &[];

    unsafe fn load<'a>(_: &[u32], _: *mut u8) -> Self::Refs<'a> {}
}

macro_rules! values {
    ($($T:ident $at:tt),*) => {
        impl<$($T: 'static),*> Values for ($($T,)*) {
            type Refs<'a> = ($(&'a $T,)*);

            const TYPES: &'static [&'static Type] = &[$(Type::of::<$T>()),*];

            #[inline(always)]
            unsafe fn load<'a>(cells: &[u32], memory: *mut u8) -> Self::Refs<'a> {
                // SAFETY: the caller promises it.
                unsafe { ($(&*get::<$T>(memory, *cells.get_unchecked($at)),)*) }
            }
        }
    };
}

for_tuples!(values);

#[inline(always)]
fn cell<T>(memory: *mut u8, offset: u32) -> *mut *const T {
    memory.wrapping_add(offset as usize).cast()
}

/// Finds the value of a cell, which must be a live `T`. A value without size needs no cell.
#[inline(always)]
pub(super) unsafe fn get<T>(memory: *mut u8, offset: u32) -> *const T {
    // SAFETY: the cell of a live value with a size was written.
    if size_of::<T>() == 0 { ptr::dangling() } else { unsafe { *cell(memory, offset) } }
}

unsafe fn get_any<T: Any>(memory: *mut u8, offset: u32) -> *const dyn Any {
    // SAFETY: the caller's promise is the same.
    unsafe { get::<T>(memory, offset) }
}

// The functions below are steps. Each needs the `Step` that the assembler made for it, and the
// memory of a run that has completed exactly the steps before.

unsafe fn call<V: Values, P, C: Callable<V, P>>(
    step: &Step,
    memory: *mut u8,
) -> Result<(), Failure> {
    // SAFETY: the operands are live and of the types `V`, and the result's place is free.
    unsafe {
        let values = V::load(step.operands(V::TYPES.len()), memory);
        let result = (*step.closure.cast::<C>()).invoke(values)?;
        put(step, memory, result);
    }
    Ok(())
}

unsafe fn part<T: 'static, U, F>(step: &Step, memory: *mut u8) -> Result<(), Failure>
where
    F: Fn(&T) -> Result<&U, Failure>,
{
    // SAFETY: the operand is a live `T`, and lives for as long as its part is used.
    unsafe {
        let (whole,) = <(T,)>::load(step.operands(1), memory);
        cell::<U>(memory, step.cell).write((*step.closure.cast::<F>())(whole)?);
    }
    Ok(())
}

unsafe fn list<T: Clone>(step: &Step, memory: *mut u8) -> Result<(), Failure> {
    // SAFETY: the closure is the number of operands, each is a live `T`, and the result's place is free.
    unsafe {
        let items = step
            .operands(*step.closure.cast::<usize>())
            .iter()
            .map(|at| T::clone(&*get::<T>(memory, *at)));
        put(step, memory, items.collect::<Vec<T>>());
    }
    Ok(())
}

unsafe fn drop_value<T>(step: &Step, memory: *mut u8) -> Result<(), Failure> {
    // SAFETY: the cell points to a `T` in the run's own memory, which nothing uses again.
    unsafe { ptr::drop_in_place(get::<T>(memory, step.cell).cast_mut()) };
    Ok(())
}

#[inline(always)]
unsafe fn put<T>(step: &Step, memory: *mut u8, value: T) {
    // SAFETY: the assembler reserved a cell and an aligned place for a `T`.
    unsafe {
        let (place, cell) =
            (memory.add(step.value as usize).cast::<T>(), cell::<T>(memory, step.cell));
        place.write(value);
        if size_of::<T>() != 0 {
            cell.write(place);
        }
    }
}
