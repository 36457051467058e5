//! Units as text.

use std::fmt::{self, Display, Write};

use super::{Constant, Context, ContextKind, Kind, Operand, Slice, Statement, SymbolId, Unit};

/// Comments start in this column.
const COMMENT_COLUMN: usize = 60;
/// Deeper contexts are indented no further.
const MAX_INDENT: usize = 32;

/// One statement a line, under its contexts, with its origin.
impl Display for Unit {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &self.inputs, &self.params, 0..self.statements.len())
    }
}

impl Unit {
    /// Prints like the unit, with only what is in `slice`.
    pub fn display_slice(&self, slice: &Slice) -> impl Display {
        fmt::from_fn(|f| {
            self.write(f, &slice.inputs, &slice.params, slice.statements.iter().copied())
        })
    }

    /// Prints one of the unit's statements: `c = api f(b, a)`.
    pub fn display_statement(&self, statement: &Statement) -> impl Display {
        self.display_with(Some(statement.kind), statement)
    }

    /// Prints a statement without its kind: `c = f(b, a)`.
    pub(crate) fn display_plainly(&self, statement: &Statement) -> impl Display {
        self.display_with(None, statement)
    }

    fn display_with(&self, kind: Option<Kind>, statement: &Statement) -> impl Display {
        fmt::from_fn(move |f| {
            if !statement.outputs.is_empty() {
                write!(f, "{} = ", self.names(&statement.outputs))?;
            }
            let inputs = self.operands(&statement.inputs);
            match (kind, &*statement.callee) {
                (None, "=") => f.write_str(&inputs),
                (None, callee) => write!(f, "{}({inputs})", printable(callee)),
                (Some(kind), callee) => write!(f, "{kind} {}({inputs})", printable(callee)),
            }
        })
    }

    /// Prints a symbol's name, or `%` and its number.
    pub fn display_symbol(&self, symbol: SymbolId) -> impl Display {
        fmt::from_fn(move |f| match self.symbols[symbol].name.as_str() {
            "" => write!(f, "%{symbol}"),
            name => printable(name).fmt(f),
        })
    }

    pub(crate) fn display_operand(&self, operand: &Operand) -> impl Display {
        fmt::from_fn(move |f| match operand {
            Operand::Symbol(symbol) => self.display_symbol(*symbol).fmt(f),
            Operand::Constant(constant) => constant.fmt(f),
            Operand::List(items) if items.is_empty() => f.write_str("_"),
            Operand::List(items) => write!(f, "[{}]", self.operands(items)),
        })
    }

    pub(super) fn display_context(&self, context: &Context) -> impl Display {
        fmt::from_fn(move |f| {
            context.kind.fmt(f)?;
            context.condition.map_or(Ok(()), |symbol| write!(f, " {}", self.display_symbol(symbol)))
        })
    }

    fn operands(&self, operands: &[Operand]) -> String {
        commas(operands.iter().map(|operand| self.display_operand(operand)))
    }

    fn names(&self, symbols: &[SymbolId]) -> String {
        commas(symbols.iter().map(|symbol| self.display_symbol(*symbol)))
    }

    fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        inputs: &[SymbolId],
        params: &[SymbolId],
        statements: impl Iterator<Item = usize>,
    ) -> fmt::Result {
        let head = format!("unit {}", printable(&self.name));
        writeln!(f, "{head:COMMENT_COLUMN$} // {}", printable(&self.origin.to_string()))?;
        for (title, symbols) in [("inputs", inputs), ("params", params), ("outputs", &self.outputs)]
        {
            let typed = symbols.iter().map(|&symbol| match &self.symbols[symbol].type_name {
                Some(name) => format!("{}: {}", self.display_symbol(symbol), printable(name)),
                None => self.display_symbol(symbol).to_string(),
            });
            if !symbols.is_empty() {
                writeln!(f, "  {title}: {}", commas(typed))?;
            }
        }
        let mut depths = vec![1];
        self.contexts[1..].iter().for_each(|context| depths.push(depths[context.parent] + 1));
        let indent = |context: usize| "  ".repeat(MAX_INDENT.min(depths[context]));
        let mut is_shown = vec![false; self.contexts.len()];
        is_shown[0] = true;
        for statement in statements.map(|index| &self.statements[index]) {
            let new: Vec<_> =
                self.outward(statement.context).take_while(|id| !is_shown[*id]).collect();
            for id in new.into_iter().rev() {
                is_shown[id] = true;
                let context = &self.contexts[id];
                writeln!(f, "{}{}:", indent(context.parent), self.display_context(context))?;
            }
            let line =
                format!("{}{}", indent(statement.context), self.display_statement(statement));
            write!(f, "{line:COMMENT_COLUMN$} // ")?;
            match &statement.origin {
                origin if origin.file == self.origin.file => write!(f, "line {}", origin.line)?,
                origin => write!(f, "{}:{}", printable(&origin.file), origin.line)?,
            }
            if !statement.changes.is_empty() {
                write!(f, ", may change {}", self.names(&statement.changes))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn commas(items: impl Iterator<Item = impl Display>) -> String {
    let mut text = String::new();
    for item in items {
        _ = write!(text, "{item}, ");
    }
    text.truncate(text.len().saturating_sub(2));
    text
}

/// Names can come from a file, and must not drive the terminal.
pub(crate) fn printable(text: &str) -> impl Display {
    fmt::from_fn(|f| {
        text.chars().try_for_each(|c| match c.is_control() {
            true => c.escape_default().fmt(f),
            false => f.write_char(c),
        })
    })
}

impl Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.text, &*self.type_name) {
            (Some(text), "alloc::string::String" | "&str" | "char") => write!(f, "{text:?}"),
            (Some(text), _) => printable(text).fmt(f),
            (None, name) => write!(f, "<{}>", printable(name)),
        }
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Call => "call",
            Self::Api => "api",
            Self::Method => "method",
            Self::Layer => "layer",
            Self::Ast => "ast",
        })
    }
}

impl Display for ContextKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Body => "body",
            Self::Block => "block",
            Self::If => "if",
            Self::Else => "else",
            Self::Arm => "arm",
            Self::Loop => "loop",
            Self::Closure => "closure",
            Self::Unsafe => "unsafe",
            Self::Async => "async",
            Self::Scope(name) => return write!(f, "scope {}", printable(name)),
        })
    }
}
