//! Units as Graphviz graphs.

use std::fmt::{self, Display};

use super::{Dependency, Kind, Slice, Source, Unit, printable};
use crate::on_demand::on_demand;

impl Unit {
    /// Draws the statements, with a box for each context. Dashed edges are control.
    #[inline]
    pub fn to_dot(&self) -> String {
        self.slice_to_dot(&self.slice(0..self.statements.len()))
    }

    /// Draws only what is in `slice`.
    #[inline]
    pub fn slice_to_dot(&self, slice: &Slice) -> String {
        on_demand(|| fmt::from_fn(|f| self.draw(f, slice)).to_string())
    }

    #[inline]
    fn draw(&self, f: &mut fmt::Formatter<'_>, slice: &Slice) -> fmt::Result {
        writeln!(f, "digraph {} {{", quoted(&self.name))?;
        writeln!(f, "  node [shape=box, fontname=monospace];")?;
        let is_whole = slice.targets.len() == self.statements.len();
        let (inputs, params) = match is_whole {
            true => (&self.inputs, &self.params),
            false => (&slice.inputs, &slice.params),
        };
        for (symbols, shape) in [(inputs, "ellipse"), (params, "hexagon")] {
            for &symbol in symbols {
                let label = quoted(self.display_symbol(symbol));
                writeln!(f, "  v{symbol} [shape={shape}, label={label}];")?;
            }
        }
        let mut open = vec![0];
        for &index in &slice.statements {
            let statement = &self.statements[index];
            let outward = self.outward(statement.context);
            let new: Vec<_> = outward.take_while(|id| open.binary_search(id).is_err()).collect();
            let common = new.last().map_or(statement.context, |id| self.contexts[*id].parent);
            while open.pop_if(|id| *id != common).is_some() {
                writeln!(f, "  }}")?;
            }
            for id in new.into_iter().rev() {
                let label = quoted(self.display_context(&self.contexts[id]));
                writeln!(f, "  subgraph cluster_{id} {{ label={label};")?;
                open.push(id);
            }
            let label = quoted(self.display_statement(statement));
            let is_target = !is_whole && slice.targets.binary_search(&index).is_ok();
            let width = if is_target { ", penwidth=3" } else { "" };
            let style = if statement.kind == Kind::Call { ", peripheries=2" } else { "" };
            writeln!(
                f,
                "  s{index} [label={label}, tooltip={}{width}{style}];",
                quoted(&statement.origin)
            )?;
        }
        open[1..].iter().try_for_each(|_| writeln!(f, "  }}"))?;
        for Dependency { to, from, through } in &slice.dependencies {
            match from {
                Source::Symbol(symbol) => write!(f, "  v{symbol} -> s{to}")?,
                Source::Statement(index) => write!(f, "  s{index} -> s{to}")?,
            }
            match through {
                Some(symbol) => writeln!(f, " [label={}];", quoted(self.display_symbol(*symbol)))?,
                None => writeln!(f, " [style=dashed];")?,
            }
        }
        writeln!(f, "}}")
    }
}

fn quoted(text: impl Display) -> String {
    let text = printable(&text.to_string()).to_string();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
