//! Chooses how a function is instrumented.

use syn::{Attribute, Lifetime, Signature, Type};

use crate::analyse::accessor::is_accessor;
use crate::analyse::parameters::{expects_unused, holds};
use crate::analyse::survey::Survey;
use crate::analyse::types;
use crate::analyse::wrappers::OwnBody;
use crate::attribute::Options;

/// An `#[inline]` function of more lines than this takes a slot like any other.
const SMALL_LINES: usize = 60;

pub struct Shape {
    pub frame: FrameKind,
    /// The return type, if the body's value passes through our code. Otherwise only the frame's
    /// destructor sees the call end.
    pub returns: Option<Type>,
    pub may_fail: bool,
    /// The body moves into a closure or an async block, since a macro could return or await.
    pub is_enclosed: bool,
    /// Where the body's exits break to.
    pub label: Lifetime,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameKind {
    Slotted,
    /// Small and `#[inline]`, or an accessor: a slot would keep its callers' loops from being
    /// vectorised.
    Inline,
    /// It makes no call, so nobody could see its slot.
    Leaf,
    Async,
}

impl Shape {
    pub fn of(
        attributes: &[Attribute],
        signature: &Signature,
        own: &OwnBody,
        survey: &Survey,
        options: &Options,
    ) -> Self {
        let has = |word: &str| attributes.iter().any(|each| holds(each, |found| found == word));
        let braces = own.block.brace_token.span.join();
        let is_small = braces.end().line.saturating_sub(braces.start().line) < SMALL_LINES;
        let returns = types::nameable(&own.returns);
        let frame = if own.is_async {
            FrameKind::Async
        } else if options.report || survey.has_notes || survey.reports || signature.ident == "main"
        {
            FrameKind::Slotted
        } else if !survey.calls && returns.is_some() {
            FrameKind::Leaf
        } else if is_small && (has("inline") || is_accessor(signature, &own.block)) && !has("never")
        {
            FrameKind::Inline
        } else {
            FrameKind::Slotted
        };
        let is_enclosed = if own.is_async {
            survey.may_hide_await || (survey.may_hide_exit && returns.is_some())
        } else {
            let mut all = signature.inputs.iter().map(|input| match input {
                syn::FnArg::Receiver(receiver) => &receiver.attrs[..],
                syn::FnArg::Typed(typed) => &typed.attrs[..],
            });
            survey.may_hide_exit
                && returns.as_ref().is_some_and(|ty| {
                    types::is_named_result(ty) || (survey.makes_result && types::may_be_result(ty))
                })
                && !has("track_caller")
                && !expects_unused(attributes)
                && !all.any(expects_unused)
                && signature.variadic.is_none()
        };
        Self {
            frame,
            may_fail: returns.as_ref().is_some_and(types::may_be_result),
            returns,
            is_enclosed,
            label: Lifetime::new("'__diagnose_body", braces),
        }
    }
}
