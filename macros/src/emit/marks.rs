//! Makes a body note where it is, and leave through the frame.
//!
//! A mark holds until the next one. So a nested block is marked only in final position, where
//! nothing of the statement around it runs afterwards.

use std::collections::HashSet;
use std::mem;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprBreak, Ident, Item, Label, Lifetime, Stmt, Token, parse_quote_spanned};

use super::shape::{FrameKind, Shape};
use super::{local, local_at, verbatim, within_braces};
use crate::analyse::survey::Survey;
use crate::analyse::{callees, hidden_exit};
use crate::position::{self, Extent};
use crate::table::{Callee, Point, Range};

/// The runtime keeps a point's index in 16 bits. Later statements count as the whole function.
const MAX_POINTS: usize = u16::MAX as usize;

pub struct Marker<'a> {
    shape: &'a Shape,
    extent: &'a Extent,
    private: &'a TokenStream,
    /// The names of the calls whose errors are thrown away.
    discarded: HashSet<&'a str>,
    points: Vec<Point>,
    loops: Vec<Loop>,
    /// The mark of the statement that is being rewritten.
    current: TokenStream,
}

struct Loop {
    label: Option<Lifetime>,
    /// The mark to restore before its condition or iterator runs again.
    head: Option<TokenStream>,
    /// It could be vectorised, so its marks stay out of memory.
    is_tight: bool,
}

/// What becomes of the value of an expression in final position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Returned,
    Other,
}

impl<'a> Marker<'a> {
    /// Gives the points after the first, which is the function itself.
    pub fn rewrite(
        block: &mut Block,
        calls: &'a [Callee],
        shape: &'a Shape,
        extent: &'a Extent,
        private: &'a TokenStream,
    ) -> Vec<Point> {
        let (points, loops, current) = (Vec::new(), Vec::new(), TokenStream::new());
        let discarded = calls.iter().filter(|call| call.discard.is_some());
        let discarded = discarded.map(|call| call.name.as_str()).collect();
        let mut marker = Self { shape, extent, private, discarded, points, loops, current };
        marker.block(block, Use::Returned);
        marker.points
    }

    fn point(&mut self, range: Range, callee: Option<Callee>, is_marked: bool) -> Literal {
        if self.points.len() >= MAX_POINTS {
            return Literal::u16_unsuffixed(0);
        }
        self.points.push(Point { range, callee, is_marked });
        Literal::usize_unsuffixed(self.points.len())
    }

    /// It stands at `start`, where rustc then says that the statement is unreachable, if it is.
    fn mark(&mut self, start: Span, range: Range, callee: Option<Callee>) -> TokenStream {
        let (cursor, index) = (local_at("cursor", start), self.point(range, callee, true));
        let span = Span::mixed_site().located_at(start);
        match self.loops.last().is_some_and(|innermost| innermost.is_tight) {
            true => quote_spanned!(span=> #cursor.in_loop(#index);),
            false => quote_spanned!(span=> #cursor.at(#index);),
        }
    }

    fn callee(&self, value: &Expr, range: Range) -> Option<Callee> {
        self.shape.may_fail.then(|| callees::returned(value, range))?
    }

    fn block(&mut self, block: &mut Block, tail: Use) {
        let mut statements = mem::take(&mut block.stmts).into_iter().peekable();
        let outer = mem::take(&mut self.current);
        while let Some(first) = statements.next() {
            // A mark before a statement with attributes would escape its `cfg` and its `allow`.
            let mut run = vec![first];
            run.extend(std::iter::from_fn(|| statements.next_if(has_attributes)));
            let (is_last, is_alone) = (statements.peek().is_none(), run.len() == 1);
            let tail = if is_last && is_alone { tail } else { Use::Other };
            if !run.iter().all(|statement| self.is_inert(statement, tail)) {
                let (start, end) =
                    (position::ends(&run[0]), run.last().filter(|_| !is_alone).map(position::ends));
                let range = self.extent.between(start.0, end.unwrap_or(start).1);
                let callee = match &run[0] {
                    Stmt::Expr(Expr::Return(exit), _) if is_alone => exit.expr.as_deref(),
                    Stmt::Expr(value, None) if tail == Use::Returned => Some(value),
                    _ => None,
                };
                let callee = match callee.and_then(|value| self.callee(value, range)) {
                    None if self.shape.is_enclosed && is_alone => {
                        hidden_exit::callee(&run[0], callee, range)
                    }
                    found => found,
                };
                self.current = self.mark(start.0, range, callee);
                block.stmts.push(verbatim(self.current.clone()));
            }
            for mut statement in run {
                self.statement(&mut statement, is_alone.then_some(tail));
                block.stmts.push(statement);
            }
        }
        self.current = outer;
    }

    /// It runs no code that could fail, and is no exit that could give an `Err`.
    fn is_inert(&self, statement: &Stmt, tail: Use) -> bool {
        let is_plain = |value: &Expr| matches!(value, Expr::Lit(_) | Expr::Path(_));
        match statement {
            Stmt::Item(_) => true,
            Stmt::Local(local) => local
                .init
                .as_ref()
                .is_none_or(|init| init.diverge.is_none() && is_plain(&init.expr)),
            Stmt::Expr(Expr::Break(exit), _) => exit.expr.is_none(),
            Stmt::Expr(Expr::Continue(_), _) => true,
            Stmt::Expr(value, _) => {
                is_plain(value) && !(tail == Use::Returned && self.shape.may_fail)
            }
            Stmt::Macro(_) => false,
        }
    }

    /// `position` is `None` if the statement shares its mark with others.
    fn statement(&mut self, statement: &mut Stmt, position: Option<Use>) {
        match (statement, position) {
            (Stmt::Expr(value, semicolon), Some(tail)) => {
                self.last(value, if semicolon.is_some() { Use::Other } else { tail });
            }
            (Stmt::Local(syn::Local { init: Some(init), pat, .. }), Some(_)) => {
                self.visit_pat_mut(pat);
                match &mut init.diverge {
                    Some((_, otherwise)) => {
                        self.visit_expr_mut(&mut init.expr);
                        self.last(otherwise, Use::Other);
                    }
                    None => self.last(&mut init.expr, Use::Other),
                }
            }
            (statement, _) => self.visit_stmt_mut(statement),
        }
    }

    /// Rewrites an expression in final position.
    fn last(&mut self, expression: &mut Expr, tail: Use) {
        match expression {
            Expr::Block(inner) => self.block(&mut inner.block, tail),
            Expr::Unsafe(inner) => self.block(&mut inner.block, tail),
            Expr::If(choice) => {
                self.visit_expr_mut(&mut choice.cond);
                self.block(&mut choice.then_branch, tail);
                choice.else_branch.iter_mut().for_each(|(_, otherwise)| self.last(otherwise, tail));
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for arm in &mut choice.arms {
                    self.visit_pat_mut(&mut arm.pat);
                    self.arm(&mut arm.body, tail);
                }
            }
            Expr::Loop(repeat) => self.repeat(repeat.label.as_ref(), &mut repeat.body, false),
            Expr::While(repeat) => {
                self.visit_expr_mut(&mut repeat.cond);
                self.repeat(repeat.label.as_ref(), &mut repeat.body, true);
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr_mut(&mut repeat.expr);
                self.repeat(repeat.label.as_ref(), &mut repeat.body, true);
            }
            Expr::Return(exit) => {
                exit.expr.iter_mut().for_each(|value| self.last(value, Use::Returned));
                self.leave(expression);
            }
            _ => self.visit_expr_mut(expression),
        }
    }

    /// Marks the body of a `match` arm. The block around it drops no temporary any earlier.
    fn arm(&mut self, body: &mut Expr, tail: Use) {
        if matches!(body, Expr::Block(_)) {
            return self.last(body, tail);
        }
        let statement = Stmt::Expr(mem::replace(body, Expr::PLACEHOLDER), None);
        let mut block = Block { brace_token: Default::default(), stmts: vec![statement] };
        self.block(&mut block, tail);
        *body = match block.stmts.as_mut_slice() {
            [Stmt::Expr(unmarked, None)] => mem::replace(unmarked, Expr::PLACEHOLDER),
            // rustc lets `drop` take a reference or a `Copy` value only as the whole of an arm.
            [mark, Stmt::Expr(Expr::Call(call), None)]
                if callees::ends_in(&call.func, |name| name == "drop" || name == "forget") =>
            {
                Expr::Verbatim(quote!(match { #mark } { () => #call }))
            }
            _ => Expr::Verbatim(block.into_token_stream()),
        };
    }

    fn repeat(&mut self, label: Option<&Label>, body: &mut Block, has_head: bool) {
        let is_tight = !Survey::of(body).is_eventful;
        let head = has_head.then(|| self.current.clone());
        let head = head.map(|mark| if is_tight { tighten(mark) } else { mark });
        self.loops.push(Loop { label: label.map(|label| label.name.clone()), head, is_tight });
        self.block(body, Use::Other);
        if let Some(head) = self.loops.pop().and_then(|finished| finished.head) {
            // The `if` keeps the mark reachable after a body that always breaks.
            *body = within_braces(body, quote!(if true #body #head));
        }
    }

    /// Turns a `return` into a `break` out of the body.
    fn leave(&self, expression: &mut Expr) {
        if let (Expr::Return(exit), Some(_)) = (&mut *expression, &self.shape.returns) {
            // rustc warns of `break 'label {…}`, which looks like a labelled block.
            let value = exit.expr.take().map(|value| match *value {
                Expr::Block(_) | Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => {
                    Box::new(Expr::Verbatim(quote!((#value))))
                }
                _ => value,
            });
            *expression = Expr::Break(ExprBreak {
                attrs: mem::take(&mut exit.attrs),
                break_token: Token![break](exit.return_token.span),
                label: Some(self.shape.label.clone()),
                expr: value,
            });
        }
    }

    fn question_mark(&mut self, expression: &mut Expr) {
        let Expr::Try(attempt) = expression else { return };
        let (first, question) = (position::ends(&attempt.expr).0, attempt.question_token.span);
        let range = self.extent.between(first, question);
        let callee = self.callee(&attempt.expr, range);
        // In `(f(a)?, f(b).ok())`, only a mark tells which call failed.
        let is_rival = |call: &&Callee| self.discarded.contains(call.name.as_str());
        let rival = callee.as_ref().filter(is_rival).cloned();
        let own = rival.map(|callee| self.mark(first, range, Some(callee)));
        let outer = own.clone().map(|own| mem::replace(&mut self.current, own));
        self.visit_expr_mut(&mut attempt.expr);
        outer.iter().for_each(|outer| self.current = outer.clone());
        if self.shape.returns.is_none() {
            return;
        }
        let [cursor, value] = ["cursor", "value"].map(local);
        let mark = self
            .shape
            .may_fail
            .then(|| self.point(range, callee, false))
            .map(|index| quote!(#cursor.leaving(#index);));
        // A `#[track_caller]` conversion sees the place of these tokens.
        let convert = quote_spanned!(first=> .convert());
        let (private, label, operand, attributes) =
            (self.private, &self.shape.label, &attempt.expr, &attempt.attrs);
        let span = Span::mixed_site().located_at(question);
        let branch = quote_spanned!(span=> #private::branch);
        let (branch, onward) = match own {
            Some(own) => (quote_spanned!(span=> ({ #own #branch })), quote!({ #outer #value })),
            None => (branch, quote!(#value)),
        };
        *expression = Expr::Verbatim(quote_spanned! {span=>
            #(#attributes)*
            (match #branch(#operand) {
                #private::Flow::Continue(#value) => #onward,
                #private::Flow::Break(#value) => { #mark break #label #value #convert }
            })
        });
    }
}

impl VisitMut for Marker<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        crate::guard::lend_frame(call);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if callees::is_report(expression) {
            let [cursor, reporter] = ["cursor", "reporter"].map(local);
            *expression =
                Expr::Verbatim(quote!(({ let #reporter = #cursor.reporter(); #expression })));
            return;
        }
        match expression {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) | Expr::TryBlock(_) => {}
            Expr::Try(_) => self.question_mark(expression),
            Expr::Return(exit) if self.shape.may_fail && exit.attrs.is_empty() => {
                // In the user's edition, so that the value's temporaries drop no earlier.
                let mut block: Block = parse_quote_spanned!(exit.return_token.span=> {});
                block.stmts.push(Stmt::Expr(mem::replace(expression, Expr::PLACEHOLDER), None));
                self.block(&mut block, Use::Other);
                *expression = Expr::Verbatim(quote!((#block)));
            }
            Expr::Return(_) => {
                visit_mut::visit_expr_mut(self, expression);
                self.leave(expression);
            }
            Expr::Await(wait)
                if self.shape.frame == FrameKind::Async && !self.shape.is_enclosed =>
            {
                self.visit_expr_mut(&mut wait.base);
                let (start, operand) = (position::ends(&wait.base).0, &wait.base);
                let cursor = local_at("cursor", start);
                let span = Span::mixed_site().located_at(start);
                *wait.base = Expr::Verbatim(quote_spanned!(span=> #cursor.wait(#operand)));
            }
            Expr::Continue(jump) => {
                let is_target = |each: &&Loop| jump.label.is_none() || each.label == jump.label;
                let head =
                    self.loops.iter().rfind(is_target).and_then(|target| target.head.as_ref());
                if let Some(head) = head.filter(|_| jump.attrs.is_empty()) {
                    *expression = Expr::Verbatim(quote!(({ #head #jump })));
                }
            }
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => {
                let label = label.as_ref().map(|label| label.name.clone());
                self.loops.push(Loop { label, head: None, is_tight: true });
                visit_mut::visit_expr_mut(self, expression);
                self.loops.pop();
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}

/// The same mark, kept out of memory.
fn tighten(mark: TokenStream) -> TokenStream {
    let rename = |token| match token {
        proc_macro2::TokenTree::Ident(name) if name == "at" => {
            Ident::new("in_loop", name.span()).into()
        }
        other => other,
    };
    mark.into_iter().map(rename).collect()
}

fn has_attributes(statement: &Stmt) -> bool {
    match statement {
        Stmt::Local(local) => !local.attrs.is_empty(),
        Stmt::Macro(call) => !call.attrs.is_empty(),
        Stmt::Item(_) => false,
        Stmt::Expr(value, _) => position::starts_with_attribute(value),
    }
}
