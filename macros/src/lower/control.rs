//! Branches, loops, closures and the jumps out of them.

use syn::{Block, Expr, ExprBinary, ExprClosure, ExprIf, ExprMatch, Label, Lifetime, Pat};

use super::binding::{Bindings, moved};
use super::expression::ungroup;
use super::{Lowering, Place, ends};
use crate::position;
use crate::table::{Access, Form, Mention, Range, RegionKind, Storage};

/// A region that a jump can leave.
pub(super) struct Target {
    region: u32,
    label: Option<syn::Ident>,
    /// Takes the value of a `break`. For a closure or a future, it is that value itself.
    output: Option<u32>,
}

impl Lowering<'_> {
    /// Lowers an expression that has a block of its own.
    pub(super) fn compound(&mut self, expr: &Expr, output: Option<u32>) {
        let scope = self.names.open();
        let nowhere = |range| Place { output: None, range };
        match expr {
            Expr::If(branch) => self.branch(branch, output),
            Expr::Match(choice) => self.choice(choice, output),
            Expr::Closure(closure) => self.closure(closure, ends::first(expr), output),
            Expr::Async(future) => {
                let head = self.extent.between(future.async_token.span, future.async_token.span);
                let whole = self.braces(&future.block);
                self.deferred(RegionKind::Async, (head, whole), output, |this, _, result| {
                    this.block(&future.block, Some(result));
                });
            }
            Expr::Unsafe(block) => {
                self.enter(RegionKind::Unsafe, None, self.braces(&block.block));
                self.block(&block.block, output);
                self.leave();
            }
            Expr::Block(e) => self.target(RegionKind::Block, &e.label, &e.block, output, |_| {}),
            Expr::Loop(e) => self.target(RegionKind::Loop, &e.label, &e.body, output, |_| {}),
            Expr::While(e) => self.target(RegionKind::Loop, &e.label, &e.body, None, |this| {
                let (test, region) = (this.mentions(&e.cond, Access::Read), this.region);
                let place = nowhere(this.range(&e.cond));
                this.emit(Form::Pure, "while", vec![test], place).leaves = Some(region);
            }),
            Expr::ForLoop(e) => {
                let head = self.extent.between(e.for_token.span, ends::last(&e.expr));
                let items = self.mentions(&e.expr, Access::Move);
                let items = self.gather("in", items, head);
                self.target(RegionKind::Loop, &e.label, &e.body, None, |this| {
                    let outputs = this.bind(&Bindings::irrefutable(&e.pat), Storage::Local);
                    let region = this.region;
                    let next =
                        this.emit(Form::Pure, "for", vec![vec![moved(items)]], nowhere(head));
                    (next.outputs, next.leaves) = (outputs, Some(region));
                });
            }
            _ => {}
        }
        self.names.close(scope);
    }

    /// Lowers an expression whose region is already open, so that its braces need no other.
    pub(super) fn run_inline(&mut self, expr: &Expr, output: Option<u32>) {
        match ungroup(expr) {
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, output),
            _ => self.run(expr, output),
        }
    }

    fn target(
        &mut self,
        kind: RegionKind,
        label: &Option<Label>,
        block: &Block,
        output: Option<u32>,
        head: impl FnOnce(&mut Self),
    ) {
        let region = self.enter(kind, None, self.braces(block));
        let label = label.as_ref().map(|label| label.name.ident.clone());
        self.targets.push(Target { region, label, output });
        head(self);
        self.block(block, output.filter(|_| kind == RegionKind::Block));
        self.targets.pop();
        self.leave();
    }

    /// Opens one of several regions that exclude each other.
    fn alternative(&mut self, kind: RegionKind, test: u32, range: Range, first: &mut Option<u32>) {
        let region = self.enter(kind, Some(test), range);
        self.body.regions[region as usize].choice = Some(*first.get_or_insert(region));
    }

    fn branch(&mut self, branch: &ExprIf, output: Option<u32>) {
        let scope = self.names.open();
        let test = self.mentions(&branch.cond, Access::Read);
        let test = self.gather("if", test, self.range(&branch.cond));
        let mut first = None;
        self.alternative(RegionKind::If, test, self.braces(&branch.then_branch), &mut first);
        self.block(&branch.then_branch, output.filter(|_| branch.else_branch.is_some()));
        self.leave();
        self.names.close(scope);
        if let Some((keyword, otherwise)) = &branch.else_branch {
            let range = self.extent.between(keyword.span, ends::last(otherwise));
            self.alternative(RegionKind::Else, test, range, &mut first);
            self.run_inline(otherwise, output);
            self.leave();
        }
    }

    fn choice(&mut self, choice: &ExprMatch, output: Option<u32>) {
        let access = Bindings::of_all(choice.arms.iter().map(|arm| &arm.pat)).access;
        let value = self.mentions(&choice.expr, access);
        let value = self.gather("match", value, self.range(&choice.expr));
        let (mut test, mut first) = (value, None);
        for arm in &choice.arms {
            let scope = self.names.open();
            let (pattern, guard) = match &arm.pat {
                Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
                pattern => (pattern, None),
            };
            let (bindings, (start, end)) = (Bindings::of(pattern), position::ends(pattern));
            let head = self.extent.between(start, end);
            if let Some(guard) = guard {
                // A guard also decides for the arms below, so it is not part of its own.
                let range = self.range(guard);
                self.enter(RegionKind::If, Some(test), range);
                self.destructure(&bindings, value, Storage::Local, head);
                let passed = self.mentions(guard, Access::Read);
                test = self.gather("guard", passed, range);
                self.leave();
            }
            let whole = self.extent.between(start, ends::last(&arm.body));
            self.alternative(RegionKind::Arm, test, whole, &mut first);
            if guard.is_none() {
                self.destructure(&bindings, value, Storage::Local, head);
            }
            self.run_inline(&arm.body, output);
            self.leave();
            self.names.close(scope);
        }
    }

    /// Lowers `&&` and `||`, whose right side needs a region if it has any instruction.
    pub(super) fn short_circuit(&mut self, both: &ExprBinary, out: &mut Vec<Mention>) {
        let left = self.mentions(&both.left, Access::Read);
        let is_and = matches!(both.op, syn::BinOp::And(_));
        let test = self.gather(if is_and { "&&" } else { "||" }, left, self.range(&both.left));
        let count = self.body.instructions.len();
        let kind = if is_and { RegionKind::If } else { RegionKind::Else };
        let region = self.enter(kind, Some(test), self.range(&both.right));
        let right = self.mentions(&both.right, Access::Read);
        self.leave();
        if self.body.instructions.len() == count && self.body.regions.len() as u32 == region + 1 {
            self.body.regions.pop();
            out.extend(
                self.body.instructions.pop().into_iter().flat_map(|i| i.arguments).flatten(),
            );
        } else {
            out.push(Mention { variable: test, access: Access::Read });
        }
        out.extend(right);
    }

    fn closure(&mut self, closure: &ExprClosure, start: proc_macro2::Span, output: Option<u32>) {
        let head = self.extent.between(start, closure.inputs_end.span);
        let ranges = (head, self.range(&closure.body));
        self.deferred(RegionKind::Closure, ranges, output, |this, itself, result| {
            for input in &closure.inputs {
                this.destructure(&Bindings::irrefutable(input), itself, Storage::Local, head);
            }
            this.run_inline(&closure.body, Some(result));
        });
    }

    /// A closure or a future is a value with state: whoever runs it puts arguments in, and its
    /// body puts results in.
    fn deferred(
        &mut self,
        kind: RegionKind,
        (head, whole): (Range, Range),
        output: Option<u32>,
        body: impl FnOnce(&mut Self, u32, u32),
    ) {
        let itself = output.unwrap_or_else(|| self.temporary());
        let keyword = if kind == RegionKind::Async { "async" } else { "closure" };
        self.emit(Form::Deferred, keyword, Vec::new(), Place { output: Some(itself), range: head });
        let region = self.enter(kind, Some(itself), whole);
        self.targets.push(Target { region, label: None, output: Some(itself) });
        let result = self.temporary();
        body(self, itself, result);
        let end = Range {
            line: whole.end().0,
            column: whole.end_column.saturating_sub(1),
            lines: 0,
            end_column: whole.end_column,
        };
        let place = Place { output: None, range: end };
        self.emit(Form::Store, "return", vec![vec![changed(itself)], vec![moved(result)]], place);
        self.targets.pop();
        self.leave();
    }

    fn kind(&self, target: &Target) -> RegionKind {
        self.body.regions[target.region as usize].kind
    }

    fn closest_deferred(&self) -> Option<&Target> {
        let mut targets = self.targets.iter().rev();
        targets.find(|target| matches!(self.kind(target), RegionKind::Closure | RegionKind::Async))
    }

    /// The region that `return` and `?` leave.
    pub(super) fn returns_from(&self) -> u32 {
        self.closest_deferred().map_or(0, |target| target.region)
    }

    pub(super) fn leave_function(&mut self, value: Option<&Expr>, range: Range) {
        let mut arguments = Vec::from_iter(value.map(|value| self.mentions(value, Access::Move)));
        let (form, output) = match self.closest_deferred().and_then(|target| target.output) {
            Some(itself) => {
                arguments.insert(0, vec![changed(itself)]);
                (Form::Store, None)
            }
            None => (Form::Pure, value.map(|_| 0)),
        };
        let region = self.returns_from();
        self.emit(form, "return", arguments, Place { output, range }).leaves = Some(region);
    }

    pub(super) fn jump(
        &mut self,
        keyword: &str,
        label: Option<&Lifetime>,
        value: Option<&Expr>,
        range: Range,
    ) {
        let arguments = Vec::from_iter(value.map(|value| self.mentions(value, Access::Move)));
        let target = self.targets.iter().rev().find(|target| match label {
            Some(label) => target.label.as_ref() == Some(&label.ident),
            None => self.kind(target) == RegionKind::Loop,
        });
        let region = target.map_or(0, |target| target.region);
        let output = value.and(target.and_then(|target| target.output));
        self.emit(Form::Pure, keyword, arguments, Place { output, range }).leaves = Some(region);
    }
}

fn changed(variable: u32) -> Mention {
    Mention { variable, access: Access::BorrowMut }
}
