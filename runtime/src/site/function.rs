//! The descriptor of an annotated function.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use super::Outline;
use super::listing::{Describe, Description};
use super::names::{Names, names};
use crate::location::{Location, Seal, Snippet, Sources};
use crate::table::{self, Callee, Point, Range, Style, Table};

/// A function that has the attribute.
pub struct Function {
    describe: Describe,
    pub(crate) role: Role,
    pub(crate) is_inlined: bool,
    /// What the flight recorder has learned of it, or 0.
    pub(crate) mark: AtomicU32,
    /// Decoded on first use, so that start-up costs nothing.
    details: OnceLock<Box<Details>>,
}

/// Whether an `Err` that leaves a function is a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    Reporting,
    /// If it is the program's own `main`.
    Main,
    /// If the thread has its name.
    MaybeTest,
}

struct Details {
    table: Table,
    names: Names,
}

/// A parameter of a [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Its name or pattern.
    pub name: &'a str,
    /// Its type, as written.
    pub type_name: &'a str,
}

impl Function {
    /// `Type::method`, or the function's path without the crate.
    pub fn name(&self) -> &str {
        &self.details().names.short
    }

    /// The crate and the modules, followed by `Type::method` or the function's own name.
    pub fn path(&self) -> &str {
        &self.details().names.path
    }

    /// The file as the compiler saw it: relative to the workspace root for its members.
    pub fn file(&self) -> &str {
        &self.table().file
    }

    /// The line of its name.
    pub fn line(&self) -> u32 {
        self.location().line
    }

    /// The column of its name, in code points from 1.
    pub fn column(&self) -> u32 {
        self.table().points[0].range.column.max(1)
    }

    /// Where its name stands.
    pub fn location(&self) -> Location {
        self.locate(Range::default())
    }

    /// Its first line from the checkout, or its signature if that is missing or has changed.
    pub fn first_line(&self) -> String {
        let snippet = Sources::nearby().snippet(&self.location());
        snippet.map_or_else(|| self.signature(), |snippet| snippet.text.trim().to_owned())
    }

    /// Such as `fn price(order: &Order) -> i64`.
    pub fn signature(&self) -> String {
        let Table { name, returns, is_async, .. } = self.table();
        let parameters: Vec<_> = (self.parameters())
            .map(|Parameter { name, type_name }| match (name, type_name.strip_suffix("Self")) {
                ("self", Some(borrow)) => format!("{borrow}self"),
                _ => format!("{name}: {type_name}"),
            })
            .collect();
        let keyword = if *is_async { "async fn" } else { "fn" };
        let arrow = if returns.is_empty() { "" } else { " -> " };
        format!("{keyword} {name}({}){arrow}{returns}", parameters.join(", "))
    }

    /// Its parameters, with the receiver.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        let all = self.table().parameters.iter().zip(0..);
        all.filter(|(_, index)| self.has_parameter(*index))
            .map(|(each, _)| Parameter { name: &each.name, type_name: &each.type_name })
    }

    /// Whether `name` is its path or an end of it, such as `Type::method` or `method`.
    pub fn is_named(&self, name: &str) -> bool {
        self.path().strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    }

    /// The name after `fn`, which is read without decoding the rest of the table.
    pub(crate) fn own_name(&self) -> String {
        table::decode(self.description().table)
    }

    pub(crate) fn table(&self) -> &Table {
        &self.details().table
    }

    pub(crate) fn outline(&self) -> Outline<'_> {
        Outline::new(self, &self.description())
    }

    pub(crate) fn has_parameter(&self, index: u32) -> bool {
        self.description().present.is_none_or(|present| present.contains(&(index as u16)))
    }

    pub(crate) fn module(&self) -> &str {
        self.description().module
    }

    /// For an associated function, the trait that it implements, or `""`.
    pub(super) fn implements(&self) -> Option<&str> {
        let names = &self.details().names;
        names.is_associated.then_some(&names.implements)
    }

    pub(crate) fn is_at_crate_root(&self) -> bool {
        !self.module().contains("::")
    }

    pub(crate) fn rule(&self) -> Option<&'static dyn Any> {
        self.description().rule.map(|rule| rule())
    }

    /// Tells it from every other function, and holds no position.
    pub(crate) fn identity(&self) -> String {
        self.details().names.identity()
    }

    /// Slots are plain memory, so an index that is out of range gives the function itself.
    pub(crate) fn point(&self, at: u16) -> &Point {
        let points = &self.table().points;
        points.get(usize::from(at)).unwrap_or(&points[0])
    }

    /// Whether the code at `range` can run while the call is marked as being `at` a point.
    pub(crate) fn point_holds(&self, at: u16, range: Range) -> bool {
        let point = self.point(at).range;
        at == 0 || !point.is_known() || point.contains(range)
    }

    /// The calls in the statement `at` that could be calls of `callee`.
    pub(crate) fn calls_at<'a>(
        &'a self,
        at: u16,
        callee: &'a Self,
    ) -> impl Iterator<Item = &'a Callee> {
        let written = self.table().callees.iter();
        written.filter(move |call| callee.answers_to(call) && self.point_holds(at, call.range))
    }

    /// Whether a call that is written so could be a call of this function.
    pub(crate) fn answers_to(&self, call: &Callee) -> bool {
        let Details { table, names } = self.details();
        let takes_as_many = || self.parameters().count() == call.arguments as usize;
        // std's methods that only call a function of the user's.
        if let ("parse", "from_str") | ("try_into", "try_from") = (&*call.name, &*table.name) {
            return call.style == Style::Method && names.is_associated && takes_as_many();
        }
        call.name == table.name
            && match call.style {
                Style::Free => !names.is_associated && takes_as_many(),
                Style::Associated => names.is_associated && takes_as_many(),
                Style::Method => table.has_receiver && takes_as_many(),
                Style::Mentioned => true,
            }
    }

    /// The smallest point that holds a line of a file, if the line is in this function.
    pub(crate) fn point_on_line(&self, file: &str, line: u32) -> Option<u16> {
        let table = self.table();
        let line = (line + 1).checked_sub(table.line).filter(|_| file == table.file)?;
        let holds = |range: Range| range.is_known() && (range.line..=range.end().0).contains(&line);
        let points = table.points.iter().zip(0..).skip(1).filter(|(point, _)| holds(point.range));
        let smallest = points.min_by_key(|(point, _)| point.range.lines);
        smallest.map(|(_, at)| at).or(holds(table.braces).then_some(0))
    }

    /// The place of `range`, or of the function's name if that was written somewhere else.
    pub(crate) fn locate(&self, range: Range) -> Location {
        let location = self.place(range);
        let source = self.table().source.as_deref().zip(location.seal);
        let lines = |(body, seal)| embedded(body, seal, location.line, location.last_line());
        Location { snippet: source.and_then(lines), ..location }
    }

    /// The same without an embedded snippet, which takes time to find.
    pub(crate) fn place(&self, range: Range) -> Location {
        let table = self.table();
        let known =
            [range, table.points[0].range, table.braces].into_iter().find(|range| range.is_known());
        let Some(range) = known else { return Location::new(&table.file, table.line.max(1)) };
        let absolute = |(line, column): (u32, u32)| (table.line + line - 1, column);
        let (start, end) = (absolute(range.start()), absolute(range.end()));
        let seal = table.hash.filter(|_| table.braces.is_known()).map(|hash| Seal {
            start: absolute(table.braces.start()),
            end: absolute(table.braces.end()),
            hash,
        });

        let location = Location::new(&table.file, start.0).at_column(start.1).until(end.0, end.1);
        Location { seal, ..location }
    }

    /// From its first line to its closing brace.
    pub(crate) fn extent(&self) -> Location {
        let braces = self.table().braces;
        self.locate(Range { line: 1, column: 1, lines: braces.end().0.saturating_sub(1), ..braces })
    }

    fn description(&self) -> Description {
        Description::from(self.describe)
    }

    fn details(&self) -> &Details {
        self.details.get_or_init(|| {
            let Description { table, module, inner, .. } = self.description();
            let table: Table = table::decode(table);
            let names = names(module, inner, &table.name);
            Box::new(Details { table, names })
        })
    }
}

/// Lines of an embedded body. Blanks stand for what comes before its opening brace.
fn embedded(body: &str, seal: Seal, first: u32, last: u32) -> Option<Snippet> {
    let line = first.max(seal.start.0);
    let padded = format!("{}{body}", " ".repeat(seal.start.1 as usize - 1));
    let lines = padded.lines().zip(seal.start.0..=last).skip((line - seal.start.0) as usize);
    let lines: Vec<_> = lines.map(|(text, _)| text).collect();
    (!lines.is_empty()).then(|| Snippet { line, text: lines.join("\n") })
}

#[doc(hidden)]
impl Function {
    pub const fn new(describe: Describe) -> Self {
        Self {
            describe,
            role: Role::Ordinary,
            is_inlined: false,
            mark: AtomicU32::new(0),
            details: OnceLock::new(),
        }
    }

    pub const fn reporting(mut self) -> Self {
        self.role = Role::Reporting;
        self
    }

    pub const fn entry_point(mut self, is_main: bool, in_test_build: bool) -> Self {
        self.role = match (is_main, in_test_build) {
            (true, _) => Role::Main,
            (_, true) => Role::MaybeTest,
            _ => Role::Ordinary,
        };
        self
    }

    pub const fn inlined(mut self) -> Self {
        self.is_inlined = true;
        self
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.path(), self.location())
    }
}
