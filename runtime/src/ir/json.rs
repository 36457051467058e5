//! Units as JSON. `docs/ir.md` describes the format.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Constant, Context, ContextKind, Kind, Operand, Slice, Source, Statement, Symbol, Unit,
    printable,
};
use crate::location::{Location, Seal};

const FORMAT: &str = "diagnose-ir";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 256 << 20;

/// Why a text is not a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JsonError {
    /// It is over 256 MiB.
    TooLarge,
    /// A later release wrote it, in this version of the format.
    Version(u32),
    /// It is not UTF-8 or not JSON, nests too deep, or lacks a field.
    Malformed(String),
    /// It refers to something that it does not hold. The text names the statement or context.
    Invalid(String),
}

impl Unit {
    /// The unit in the latest version of its format. Snippets are left out.
    pub fn to_json(&self) -> String {
        self.json_with(None)
    }

    /// The whole unit, with `slice` in a field that [`from_json`](Self::from_json) ignores.
    pub fn slice_to_json(&self, slice: &Slice) -> String {
        self.json_with(Some(slice))
    }

    fn json_with(&self, slice: Option<&Slice>) -> String {
        let file = &*self.origin.file;
        let stored = StoredUnit {
            format: FORMAT.into(),
            version: VERSION,
            name: (&self.name).into(),
            origin: Place::store(&self.origin, ""),
            symbols: self.symbols.iter().map(StoredSymbol::store).collect(),
            inputs: self.inputs.clone(),
            params: self.params.clone(),
            outputs: self.outputs.clone(),
            contexts: self.contexts.iter().map(|it| StoredContext::store(it, file)).collect(),
            statements: self.statements.iter().map(|it| StoredStatement::store(it, file)).collect(),
            slice: slice.map(StoredSlice::store),
        };
        serde_json_wasm::to_string(&stored).expect("it has no map, and nothing that can fail")
    }

    /// Reads what any release's [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, JsonError> {
        read(json.as_ref())
    }
}

fn read(json: &[u8]) -> Result<Unit, JsonError> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u32,
    }

    if json.len() > MAX_BYTES {
        return Err(JsonError::TooLarge);
    }
    let malformed = |error: serde_json_wasm::de::Error| JsonError::Malformed(error.to_string());
    let json = str::from_utf8(json)
        .map_err(|error| JsonError::Malformed(format!("it is not UTF-8 text: {error}")))?
        .trim_start_matches('\u{feff}');
    match serde_json_wasm::from_str(json).map_err(malformed)? {
        Header { format, .. } if format != FORMAT => {
            return Err(JsonError::Malformed(format!("its `format` is not `{FORMAT}`")));
        }
        Header { version: VERSION, .. } => {}
        Header { version, .. } => return Err(JsonError::Version(version)),
    }
    let stored: StoredUnit<'_> = serde_json_wasm::from_str(json).map_err(malformed)?;
    let origin = stored.origin.load("");
    // Each origin gets a copy of it.
    if origin.file.len() > 4096 {
        return Err(JsonError::Invalid("the unit's file has a path of over 4096 bytes".into()));
    }
    let unit = Unit {
        name: stored.name.into_owned(),
        symbols: stored.symbols.into_iter().map(StoredSymbol::load).collect(),
        inputs: stored.inputs,
        params: stored.params,
        outputs: stored.outputs,
        contexts: stored.contexts.into_iter().map(|it| it.load(&origin.file)).collect(),
        statements: stored.statements.into_iter().map(|it| it.load(&origin.file)).collect(),
        origin,
    };
    unit.validate().map_err(JsonError::Invalid)?;
    Ok(unit)
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot read the IR: ")?;
        match self {
            Self::TooLarge => write!(f, "it is over {} MiB", MAX_BYTES >> 20),
            Self::Version(found) => {
                write!(
                    f,
                    "it is version {found}, and this release reads {VERSION}; update diagnose"
                )
            }
            Self::Malformed(reason) | Self::Invalid(reason) => printable(reason).fmt(f),
        }
    }
}

impl std::error::Error for JsonError {}

#[derive(Serialize, Deserialize)]
struct StoredUnit<'a> {
    format: Cow<'a, str>,
    version: u32,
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
