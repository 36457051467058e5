//! Lowers a function's body to its statements.
//!
//! Each call, jump and binding becomes an instruction. Operators, fields and literals do not: the
//! variables in them go to the instruction that takes their value. Only syntax is recorded here.
//! What a call can change is worked out at run time, when a slice is asked for.

mod binding;
mod control;
mod ends;
mod expression;
mod macros;
mod names;

use syn::{Block, FnArg, Ident, Signature};

use crate::analyse::wrappers::OwnBody;
use crate::position::Extent;
use crate::table::{
    Body, Form, Instruction, Mention, Range, Region, RegionKind, Storage, Variable,
};
use binding::Bindings;
use names::Names;

/// A deeper expression becomes one opaque instruction, which bounds both time and stack.
const MAX_DEPTH: u32 = 200;

pub fn lower(signature: &Signature, own: &OwnBody, extent: &Extent) -> Body {
    let mut lowering = Lowering {
        extent,
        body: Body::default(),
        names: Names::default(),
        region: 0,
        targets: Vec::new(),
        depth: 0,
    };
    lowering.body.regions.push(Region::default());
    let result = lowering.variable("return".into(), Storage::Local);
    // `async-trait` moves a parameter's `mut` out of the signature.
    let storage = Storage::of(false, own.is_nested);
    for input in &signature.inputs {
        let bound = match input {
            FnArg::Receiver(it) => vec![lowering.declare(&it.self_token.into(), storage)],
            FnArg::Typed(it) => lowering.bind(&Bindings::irrefutable(&it.pat), storage),
        };
        lowering.body.bound.push(bound.len() as u32);
    }
    if let Some(receiver) = &own.receiver {
        lowering.names.bind(names::text(receiver), result + 1);
    }
    lowering.block(&own.block, Some(result));
    lowering.body
}

struct Lowering<'a> {
    extent: &'a Extent,
    body: Body,
    names: Names,
    region: u32,
    /// What `break`, `continue` and `return` can leave, innermost last.
    targets: Vec<control::Target>,
    depth: u32,
}

/// Where the instruction for an expression puts its value, and the source that it stands for.
#[derive(Clone, Copy)]
struct Place {
    output: Option<u32>,
    range: Range,
}

impl Lowering<'_> {
    fn variable(&mut self, name: String, storage: Storage) -> u32 {
        self.body.variables.push(Variable { name, storage });
        self.body.variables.len() as u32 - 1
    }

    fn temporary(&mut self) -> u32 {
        self.variable(String::new(), Storage::Local)
    }

    fn declare(&mut self, name: &Ident, storage: Storage) -> u32 {
        let name = names::text(name);
        let variable = self.variable(name.clone(), storage);
        self.names.bind(name, variable);
        variable
    }

    fn emit(
        &mut self,
        form: Form,
        callee: impl Into<String>,
        arguments: Vec<Vec<Mention>>,
        place: Place,
    ) -> &mut Instruction {
        self.body.instructions.push_mut(Instruction {
            form,
            callee: callee.into(),
            arguments,
            outputs: place.output.into_iter().collect(),
            region: self.region,
            leaves: None,
            range: place.range,
        })
    }

    /// Emits an instruction that gathers `mentions` in a new temporary.
    fn gather(&mut self, keyword: &str, mentions: Vec<Mention>, range: Range) -> u32 {
        let output = self.temporary();
        self.emit(Form::Pure, keyword, vec![mentions], Place { output: Some(output), range });
        output
    }

    /// Opens a region. The caller closes it with `leave`.
    fn enter(&mut self, kind: RegionKind, condition: Option<u32>, range: Range) -> u32 {
        let parent = self.region;
        self.region = self.body.regions.len() as u32;
        self.body.regions.push(Region { kind, parent, condition, choice: None, range });
        self.region
    }

    fn leave(&mut self) {
        self.region = self.body.regions[self.region as usize].parent;
    }

    fn range(&self, expr: &syn::Expr) -> Range {
        self.extent.between(ends::first(expr), ends::last(expr))
    }

    fn braces(&self, block: &Block) -> Range {
        let braces = block.brace_token.span;
        self.extent.between(braces.open(), braces.close())
    }
}
