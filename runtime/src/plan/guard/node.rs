//! Expressions without their types.

use std::fmt;
use std::sync::Arc;

use crate::location::Location;
use crate::plan::callable::Failure;
use crate::plan::key::Token;
use crate::plan::machine::{Operation, Shared, Type};

/// The text of a deep expression is cut, so that it cannot grow with each level.
const MAX_TEXT: usize = 400;

pub struct Node {
    pub source: Source,
    pub operands: Vec<Arc<Node>>,
    /// The text before, between and after the operands.
    pieces: Vec<String>,
    pub text: String,
    /// What it needs in order not to fail, if it can.
    pub expected: Option<String>,
    pub origin: Location,
}

pub enum Source {
    Input(usize, &'static Type),
    Captured(Shared, &'static Type),
    /// Nodes with equal tokens and operands have the same value.
    Step(Arc<Operation>, Token),
}

impl Node {
    #[track_caller]
    #[inline]
    pub fn new(source: Source, operands: Vec<Arc<Node>>, pieces: Vec<String>) -> Self {
        let origin = crate::origin::follow(std::panic::Location::caller().into());
        let mut node =
            Self { source, operands, pieces, text: String::new(), expected: None, origin };
        let mut text = node.text_with(node.operands.iter().map(|operand| &operand.text));
        if text.len() > MAX_TEXT {
            text.replace_range(..text.ceil_char_boundary(text.len() - MAX_TEXT), "…");
        }
        node.text = text;
        node
    }

    #[track_caller]
    #[inline]
    pub fn step(operation: Operation, operands: Vec<Arc<Node>>, pieces: Vec<String>) -> Self {
        let operation = Arc::new(operation);
        Self::new(Source::Step(operation.clone(), Token::operation(&operation)), operands, pieces)
    }

    /// Its text, with other names for its operands.
    pub fn text_with(&self, operands: impl Iterator<Item = impl AsRef<str>>) -> String {
        let mut text = self.pieces[0].clone();
        for (operand, piece) in operands.zip(&self.pieces[1..]) {
            text.extend([operand.as_ref(), piece]);
        }
        text
    }
}

/// The pieces of `name(a, b)`.
pub fn call_pieces(name: &str, operands: usize) -> Vec<String> {
    let mut pieces = vec![", ".to_owned(); operands + 1];
    pieces[0] = format!("{name}(");
    pieces[operands] = ")".into();
    pieces
}

/// Takes a long chain apart without recursion.
impl Drop for Node {
    #[inline]
    fn drop(&mut self) {
        while let Some(operand) = self.operands.pop() {
            if let Some(mut last_owner) = Arc::into_inner(operand) {
                self.operands.append(&mut last_owner.operands);
            }
        }
    }
}

/// Stops a check. It has no size, so failing allocates nothing.
#[derive(Debug)]
struct Unmet;

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a guard is false")
    }
}

impl std::error::Error for Unmet {}

#[inline(always)]
pub fn unmet() -> Failure {
    Box::new(Unmet)
}
