//! The types of the format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{FORMAT, VERSION};
use crate::ir::{
    Constant, Context, ContextKind, Kind, Operand, Slice, Source, Statement, Symbol, Unit,
};
use crate::location::{Location, Seal};

#[derive(Serialize, Deserialize)]
pub struct StoredUnit<'a> {
    pub format: Cow<'a, str>,
    pub version: u32,
    name: Cow<'a, str>,
    origin: Place<'a>,
    symbols: Vec<StoredSymbol<'a>>,
    inputs: Vec<usize>,
    params: Vec<usize>,
    outputs: Vec<usize>,
    contexts: Vec<StoredContext<'a>>,
    statements: Vec<StoredStatement<'a>>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    slice: Option<StoredSlice<'a>>,
}

impl<'a> StoredUnit<'a> {
    #[inline]
    pub fn store(unit: &'a Unit, slice: Option<&'a Slice>) -> Self {
        let file = &*unit.origin.file;
        Self {
            format: FORMAT.into(),
            version: VERSION,
            name: (&unit.name).into(),
            origin: Place::store(&unit.origin, ""),
            symbols: unit.symbols.iter().map(StoredSymbol::store).collect(),
            inputs: unit.inputs.clone(),
            params: unit.params.clone(),
            outputs: unit.outputs.clone(),
            contexts: unit.contexts.iter().map(|it| StoredContext::store(it, file)).collect(),
            statements: unit.statements.iter().map(|it| StoredStatement::store(it, file)).collect(),
            slice: slice.map(StoredSlice::store),
        }
    }

    pub fn file(&self) -> &str {
        self.origin.file.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn load(self) -> Unit {
        let origin = self.origin.load("");
        Unit {
            name: self.name.into_owned(),
            symbols: self.symbols.into_iter().map(StoredSymbol::load).collect(),
            inputs: self.inputs,
            params: self.params,
            outputs: self.outputs,
            contexts: self.contexts.into_iter().map(|it| it.load(&origin.file)).collect(),
            statements: self.statements.into_iter().map(|it| it.load(&origin.file)).collect(),
            origin,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSymbol<'a> {
    #[serde(default, skip_serializing_if = "str::is_empty")]
    name: Cow<'a, str>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    type_name: Option<Cow<'a, str>>,
}

impl<'a> StoredSymbol<'a> {
    fn store(symbol: &'a Symbol) -> Self {
        Self { name: (&symbol.name).into(), type_name: symbol.type_name.as_deref().map(Cow::from) }
    }

    fn load(self) -> Symbol {
        Symbol { name: self.name.into_owned(), type_name: self.type_name.map(owned) }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredStatement<'a> {
    #[serde(with = "StoredKind")]
    kind: Kind,
    callee: Cow<'a, str>,
    inputs: Vec<StoredOperand<'a>>,
    outputs: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shares: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaves: Option<usize>,
    context: usize,
    origin: Place<'a>,
}

impl<'a> StoredStatement<'a> {
    #[inline]
    fn store(statement: &'a Statement, file: &str) -> Self {
        Self {
            kind: statement.kind,
            callee: Cow::Borrowed(&statement.callee),
            inputs: statement.inputs.iter().map(StoredOperand::store).collect(),
            outputs: statement.outputs.clone(),
            changes: statement.changes.clone(),
            shares: statement.shares.clone(),
            leaves: statement.leaves,
            context: statement.context,
            origin: Place::store(&statement.origin, file),
        }
    }

    #[inline]
    fn load(self, file: &str) -> Statement {
        let Self { kind, callee, inputs, outputs, changes, shares, leaves, context, origin } = self;
        let inputs = inputs.into_iter().map(StoredOperand::load).collect();
        let (callee, origin) = (owned(callee), origin.load(file));
        Statement { kind, callee, inputs, outputs, changes, shares, leaves, context, origin }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Kind", rename_all = "lowercase")]
enum StoredKind {
    Call,
    Api,
    Method,
    Layer,
    Ast,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredOperand<'a> {
    Symbol(usize),
    Constant {
        #[serde(rename = "type")]
        type_name: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<Cow<'a, str>>,
    },
    List(Vec<StoredOperand<'a>>),
}

impl<'a> StoredOperand<'a> {
    #[inline]
    fn store(operand: &'a Operand) -> Self {
        match operand {
            Operand::Symbol(symbol) => Self::Symbol(*symbol),
            Operand::Constant(constant) => Self::Constant {
                type_name: Cow::Borrowed(&constant.type_name),
                text: constant.text.as_ref().map(Cow::from),
            },
            Operand::List(items) => Self::List(items.iter().map(Self::store).collect()),
        }
    }

    #[inline]
    fn load(self) -> Operand {
        match self {
            Self::Symbol(symbol) => Operand::Symbol(symbol),
            Self::Constant { type_name, text } => Operand::Constant(Box::new(Constant {
                type_name: owned(type_name),
                text: text.map(Cow::into_owned),
            })),
            Self::List(items) => Operand::List(items.into_iter().map(Self::load).collect()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredContext<'a> {
    #[serde(with = "StoredContextKind")]
    kind: ContextKind,
    parent: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    choice: Option<usize>,
    #[serde(rename = "lastRun", skip_serializing_if = "Option::is_none")]
    last_run: Option<usize>,
    origin: Place<'a>,
}

impl<'a> StoredContext<'a> {
    fn store(context: &'a Context, file: &str) -> Self {
        let Context { ref kind, parent, condition, choice, last_run, ref origin } = *context;
        let (kind, origin) = (kind.clone(), Place::store(origin, file));
        Self { kind, parent, condition, choice, last_run, origin }
    }

    fn load(self, file: &str) -> Context {
        let Self { kind, parent, condition, choice, last_run, origin } = self;
        Context { kind, parent, condition, choice, last_run, origin: origin.load(file) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ContextKind", rename_all = "lowercase")]
enum StoredContextKind {
    Body,
    Block,
    If,
    Else,
    Arm,
    Loop,
    Closure,
    Unsafe,
    Async,
    Scope(Cow<'static, str>),
}

#[derive(Serialize, Deserialize)]
struct Place<'a> {
    /// Absent if it is the unit's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seal: Option<[u32; 5]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<Box<Place<'a>>>,
}

impl<'a> Place<'a> {
    fn store(location: &'a Location, usual_file: &str) -> Self {
        Self {
            file: (location.file != usual_file).then(|| (&location.file).into()),
            line: location.line,
            column: location.column,
            end: location.end,
            seal: location.seal.map(|it| [it.start.0, it.start.1, it.end.0, it.end.1, it.hash]),
            generated: location.generated.as_ref().map(|it| Box::new(Self::store(it, usual_file))),
        }
    }

    fn load(self, usual_file: &str) -> Location {
        Location {
            file: self.file.map_or_else(|| usual_file.to_owned(), Cow::into_owned),
            line: self.line,
            column: self.column,
            end: self.end,
            snippet: None,
            seal: self.seal.map(|it| Seal {
                start: (it[0], it[1]),
                end: (it[2], it[3]),
                hash: it[4],
            }),
            generated: self.generated.map(|it| Box::new(it.load(usual_file))),
        }
    }
}

#[derive(Serialize)]
struct StoredSlice<'a> {
    targets: &'a [usize],
    statements: &'a [usize],
    inputs: &'a [usize],
    params: &'a [usize],
    dependencies: Vec<StoredDependency>,
}

#[derive(Serialize)]
struct StoredDependency {
    #[serde(with = "StoredSource")]
    from: Source,
    to: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<usize>,
}

#[derive(Serialize)]
#[serde(remote = "Source", rename_all = "lowercase")]
enum StoredSource {
    Symbol(usize),
    Statement(usize),
}

impl<'a> StoredSlice<'a> {
    #[inline]
    fn store(Slice { targets, statements, inputs, params, dependencies }: &'a Slice) -> Self {
        let dependencies = dependencies.iter();
        let dependencies = dependencies.map(|it| StoredDependency {
            from: it.from,
            to: it.to,
            through: it.through,
        });
        Self { targets, statements, inputs, params, dependencies: dependencies.collect() }
    }
}

fn owned(text: Cow<'_, str>) -> Cow<'static, str> {
    text.into_owned().into()
}
