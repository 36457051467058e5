//! Calls, and the expressions that only combine variables.

use quote::ToTokens;
use syn::{BinOp, Expr, ExprCall, ExprMethodCall, ExprPath, PointerMutability, UnOp};

use super::{Lowering, MAX_DEPTH, Place, names};
use crate::table::{Access, Form, Mention, Storage, is_plain_type};

impl Lowering<'_> {
    /// Lowers `expr` to instructions, the last of which writes its value to `output`.
    pub(super) fn run(&mut self, expr: &Expr, output: Option<u32>) {
        self.run_at(expr, Place { output, range: self.range(expr) });
    }

    pub(super) fn run_at(&mut self, expr: &Expr, place: Place) {
        self.depth += 1;
        match ungroup(expr) {
            expr if self.depth > MAX_DEPTH => self.opaque(expr, place),
            expr if has_block(expr) => self.compound(expr, place.output),
            Expr::Assign(e) => self.assign(&e.left, &e.right, place.range),
            Expr::Binary(e) if is_update(e.op) => {
                self.update(&e.op.to_token_stream().to_string(), &e.left, &e.right, place.range);
            }
            Expr::Await(e) => {
                let future = self.mentions(&e.base, Access::Move);
                self.emit(Form::Opaque, "await", vec![future], place);
            }
            Expr::Break(e) => self.jump("break", e.label.as_ref(), e.expr.as_deref(), place.range),
            Expr::Call(call) => self.call(call, place),
            Expr::Continue(e) => self.jump("continue", e.label.as_ref(), None, place.range),
            Expr::Macro(e) => self.macro_call(&e.mac, place),
            Expr::MethodCall(call) => self.method_call(call, place),
            Expr::Return(e) => self.leave_function(e.expr.as_deref(), place.range),
            Expr::Struct(e) => {
                let values = e.fields.iter().map(|field| &field.expr).chain(e.rest.as_deref());
                let values = values.map(|value| self.mentions(value, Access::Move)).collect();
                self.emit(Form::InnerFunction, segments(&e.path).join("::"), values, place);
            }
            Expr::Try(e) => {
                let (value, region) = (self.mentions(&e.expr, Access::Move), self.returns_from());
                self.emit(Form::Pure, "?", vec![value], place).leaves = Some(region);
            }
            Expr::Tuple(unit) if unit.elems.is_empty() && place.output.is_none() => {}
            expr if is_operand(expr) => {
                let value = self.mentions(expr, Access::Move);
                self.emit(Form::Pure, "=", vec![value], place);
            }
            expr => self.opaque(expr, place),
        }
        self.depth -= 1;
    }

    /// Lowers the calls in `expr`, and returns the variables that its value is made from.
    pub(super) fn mentions(&mut self, expr: &Expr, access: Access) -> Vec<Mention> {
        let mut out = Vec::new();
        self.collect(expr, access, &mut out);
        out
    }

    fn collect(&mut self, expr: &Expr, access: Access, out: &mut Vec<Mention>) {
        let expr = ungroup(expr);
        if self.depth > MAX_DEPTH || !is_operand(expr) {
            let variable = self.temporary();
            self.run(expr, Some(variable));
            return out.push(Mention { variable, access });
        }
        self.depth += 1;
        // What is only read stays so under `&`; a new value takes its parts by value.
        let (part, borrow) = (access.min(Access::Move), |is_mut| match access {
            Access::Read => Access::Read,
            _ if is_mut => Access::BorrowMut,
            _ => Access::Borrow,
        });
        match expr {
            Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems.iter().for_each(|element| self.collect(element, part, out));
            }
            Expr::Binary(e) if matches!(e.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.short_circuit(e, out);
            }
            Expr::Binary(e) => {
                self.collect(&e.left, Access::Read, out);
                self.collect(&e.right, Access::Read, out);
            }
            Expr::Cast(e) => self.collect(&e.expr, part, out),
            Expr::Field(e) => self.collect(&e.base, access, out),
            Expr::Index(e) => {
                self.collect(&e.expr, access, out);
                self.collect(&e.index, Access::Read, out);
            }
            Expr::Let(test) => {
                out.push(Mention { variable: self.test(test, self.range(expr)), access });
            }
            Expr::Path(path) => {
                out.extend(self.resolve(path).map(|variable| Mention { variable, access }));
            }
            Expr::Range(e) => {
                e.start.iter().chain(&e.end).for_each(|end| self.collect(end, Access::Read, out));
            }
            Expr::RawAddr(e) => {
                let is_mut = matches!(e.mutability, PointerMutability::Mut(_));
                self.collect(&e.expr, borrow(is_mut), out);
            }
            Expr::Reference(e) => self.collect(&e.expr, borrow(e.mutability.is_some()), out),
            Expr::Repeat(e) => self.collect(&e.expr, part, out),
            Expr::Unary(e) if matches!(e.op, UnOp::Deref(_)) => self.collect(&e.expr, access, out),
            Expr::Unary(e) => self.collect(&e.expr, Access::Read, out),
            _ => {}
        }
        self.depth -= 1;
    }

    fn resolve(&mut self, path: &ExprPath) -> Option<u32> {
        let mut segments = path.path.segments.iter().rev().map(|part| names::text(&part.ident));
        let name = segments.next().filter(|_| path.qself.is_none())?;
        match segments.next() {
            None => self.variable_named(name),
            // An associated constant cannot change.
            Some(owner) if owner.starts_with(char::is_uppercase) || is_plain_type(&owner) => None,
            Some(_) => self.global(name),
        }
    }

    pub(super) fn variable_named(&mut self, name: String) -> Option<u32> {
        let known = self.names.local(&name).or_else(|| self.names.from_macros.get(&name).copied());
        known.or_else(|| self.global(name))
    }

    fn global(&mut self, name: String) -> Option<u32> {
        if names::is_global(&name) && !self.names.globals.contains_key(&name) {
            let variable = self.variable(name.clone(), Storage::Global);
            self.names.globals.insert(name.clone(), variable);
        }
        self.names.globals.get(&name).copied()
    }

    fn call(&mut self, call: &ExprCall, place: Place) {
        let mut arguments = Vec::new();
        let (form, callee) = match (ungroup(&call.func), self.named(&call.func)) {
            (Expr::Path(path), None) => {
                let names = segments(&path.path);
                let is_inner = path.qself.is_some()
                    || names.first().is_some_and(|first| self.names.is_inner(first));
                (if is_inner { Form::InnerFunction } else { Form::Function }, names.join("::"))
            }
            (callable, variable) => {
                arguments.push(self.mentions(callable, Access::BorrowMut));
                let name = variable.map(|variable| &self.body.variables[variable as usize].name);
                (Form::Value, name.cloned().unwrap_or_else(|| "call".into()))
            }
        };
        arguments.extend(call.args.iter().map(|argument| self.mentions(argument, Access::Move)));
        let diverges = matches!(
            callee.rsplit("::").next(),
            Some("exit" | "abort" | "panic_any" | "resume_unwind" | "unreachable_unchecked")
        );
        self.emit(form, callee, arguments, place).leaves = diverges.then_some(0);
    }

    fn method_call(&mut self, call: &ExprMethodCall, mut place: Place) {
        if !is_operand(ungroup(&call.receiver)) {
            // In a chain of several lines, each call stands for its own.
            let own = self.extent.between(call.dot_token.span, call.paren_token.span.close());
            place.range = if own.line > place.range.line { own } else { place.range };
        }
        let mut arguments = vec![self.mentions(&call.receiver, Access::Move)];
        for argument in &call.args {
            arguments.push(self.mentions(argument, Access::Move));
        }
        let receiver = self.named(&call.receiver).map(|it| &self.body.variables[it as usize]);
        let is_own = receiver.is_some_and(|variable| variable.name == "self");
        let form = if is_own { Form::OwnMethod } else { Form::Method };
        self.emit(form, names::text(&call.method), arguments, place);
    }
}

fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|part| names::text(&part.ident)).collect()
}

/// Looks through parentheses, and the invisible ones around a `macro_rules!` fragment.
pub(super) fn ungroup(mut expr: &Expr) -> &Expr {
    while let Expr::Group(syn::ExprGroup { expr: inner, .. })
    | Expr::Paren(syn::ExprParen { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

pub(super) fn has_block(expr: &Expr) -> bool {
    use Expr::*;
    matches!(
        ungroup(expr),
        Async(_)
            | Block(_)
            | Closure(_)
            | ForLoop(_)
            | If(_)
            | Loop(_)
            | Match(_)
            | Unsafe(_)
            | While(_)
    )
}

/// Whether `expr` needs no instruction of its own.
fn is_operand(expr: &Expr) -> bool {
    use Expr::*;
    match expr {
        Binary(e) => !is_update(e.op),
        Array(_) | Cast(_) | Const(_) | Field(_) | Index(_) | Infer(_) | Let(_) | Lit(_)
        | Path(_) | Range(_) | RawAddr(_) | Reference(_) | Repeat(_) | Tuple(_) | Unary(_) => true,
        _ => false,
    }
}

fn is_update(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}
