//! Reads the start of a function's table in place, for code that must not allocate: a signal
//! handler, or the first recorded call of an allocator. It follows the fields of `Table`.

use super::Function;
use super::names::Naming;
use crate::location::Seal;
use crate::table::{Point, Range, Treatment, Wire};

/// Names and types that come later in a table than so many others read as `_`.
const MAX_STRINGS: usize = 96;

pub(crate) struct Outline<'a> {
    pub naming: Naming<'a>,
    pub file: &'a str,
    pub seal: Option<Seal>,
    line: u32,
    function: &'a Function,
    strings: Strings<'a>,
    parameters: &'a [u8],
    captures: &'a [u8],
    points: &'a [u8],
}

/// An argument as reports list it.
pub(crate) struct Listed<'a> {
    pub name: &'a str,
    pub type_name: &'a str,
    /// Whether calls hold it, so that it has a position in their glance.
    pub is_held: bool,
}

/// The line and column of a start, and those of an end.
pub(crate) type Span = [u32; 4];

impl<'a> Outline<'a> {
    pub(super) fn new(
        function: &'a Function,
        table: &'a [u8],
        module: &'a str,
        inner: &'a str,
    ) -> Self {
        let (mut input, mut strings) = (Input(table), Strings { known: ["_"; _], count: 0 });
        let [own, file] = [(); 2].map(|()| strings.learn(input.text()));
        let (line, braces) = (input.number(), input.range());
        let hash = input.flag().then(|| input.number()).filter(|_| braces.is_known());
        let seal = hash.map(|hash| {
            let [first, column, last, end_column] = span(line, braces);
            Seal { start: (first, column), end: (last, end_column), hash }
        });
        let [_is_async, _has_receiver] = [input.flag(), input.flag()];
        let parameters = input.0;
        // Each parameter's name and type, and the return type.
        for _ in 0..2 * input.number() + 1 {
            strings.learn(input.text());
        }
        let captures = input.0;
        for _ in 0..input.number() {
            strings.learn(input.capture().1);
        }
        let (naming, points) = (Naming { module, inner, own }, input.0);
        Self { naming, file, seal, line, function, strings, parameters, captures, points }
    }

    pub fn arguments(&self) -> impl Iterator<Item = Listed<'a>> {
        let captures = Input(self.captures).list(Input::capture);
        captures.filter(|capture| self.function.has_parameter(capture.0)).filter_map(|capture| {
            let (parameter, binding, treatment) = capture;
            let mut parameters = Input(self.parameters).list(|input| [input.text(), input.text()]);
            let whole = parameters.nth(parameter as usize)?.map(|text| self.strings.get(text));
            let [name, type_name] = match self.strings.get(binding) {
                "" => whole,
                part => [part, "_"],
            };
            Some(Listed { name, type_name, is_held: treatment == Treatment::Probed as u32 })
        })
    }

    /// The place of each point. Those written elsewhere get that of the function's name.
    pub fn points(&self) -> impl Iterator<Item = Span> {
        let mut name = None;
        Input(self.points).list(Input::point).map(move |range| {
            let own = range.is_known().then(|| span(self.line, range));
            let name = *name.get_or_insert(own.unwrap_or([self.line.max(1), 0, 0, 0]));
            own.unwrap_or(name)
        })
    }
}

fn span(line: u32, range: Range) -> Span {
    [line + range.line - 1, range.column, line + range.end().0 - 1, range.end_column]
}

struct Strings<'a> {
    known: [&'a str; MAX_STRINGS],
    count: usize,
}

#[derive(Clone, Copy)]
enum Text<'a> {
    New(&'a str),
    Earlier(usize),
}

impl<'a> Strings<'a> {
    fn learn(&mut self, text: Text<'a>) -> &'a str {
        if let (Text::New(new), Some(place)) = (text, self.known.get_mut(self.count)) {
            *place = new;
            self.count += 1;
        }
        self.get(text)
    }

    fn get(&self, text: Text<'a>) -> &'a str {
        match text {
            Text::New(new) => new,
            Text::Earlier(number) => self.known.get(number).unwrap_or(&"_"),
        }
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn number(&mut self) -> u32 {
        crate::table::take_number(&mut self.0) as u32
    }

    fn flag(&mut self) -> bool {
        self.number() != 0
    }

    fn text(&mut self) -> Text<'a> {
        let head = self.number() as usize;
        if head & 1 == 1 {
            return Text::Earlier(head >> 1);
        }
        Text::New(str::from_utf8(self.0.split_off(..head >> 1).unwrap_or_default()).unwrap_or("_"))
    }

    fn range(&mut self) -> Range {
        let [line, column, lines, end_column] = [(); 4].map(|()| self.number());
        Range { line, column, lines, end_column }
    }

    fn capture(&mut self) -> (u32, Text<'a>, u32) {
        (self.number(), self.text(), self.number())
    }

    fn point(&mut self) -> Range {
        let range = Self(self.0).range();
        Point::skip(&mut self.0);
        range
    }

    fn list<T>(mut self, read: impl Fn(&mut Self) -> T) -> impl Iterator<Item = T> {
        (0..self.number()).map(move |_| read(&mut self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Callee, Capture, Parameter, Table, encode};

    /// Fails when `Table` gains a field before its points.
    #[test]
    fn it_agrees_with_the_decoded_table() {
        let range = |line| Range { line, column: 5, lines: 1, end_column: 300 };
        let parameter = |name: &str| Parameter { name: name.into(), type_name: "u8".into() };
        let capture = |parameter, binding: &str, treatment| Capture {
            parameter,
            binding: binding.into(),
            treatment,
        };
        let callee = Callee { name: "other".into(), range: range(7), ..Callee::default() };
        let table = Table {
            name: "run".into(),
            file: "src/a.rs".into(),
            line: 1_000,
            braces: range(1),
            hash: Some(u32::MAX),
            is_async: true,
            parameters: vec![parameter("(a, _)"), parameter("run")],
            captures: vec![capture(0, "a", Treatment::Skipped), capture(1, "", Treatment::Probed)],
            points: vec![
                Point { range: range(1), ..Point::default() },
                Point { range: range(3), callee: Some(callee), ..Point::default() },
                Point { range: range(9), ..Point::default() },
            ],
            ..Table::default()
        };
        let function = Function::new(encode(&table).leak(), "app", || "app::run::Here");
        let outline = function.outline();
        assert_eq!(outline.file, "src/a.rs");
        assert_eq!(outline.seal, function.location().seal);
        let arguments = outline.arguments().map(|it| (it.name, it.type_name, it.is_held));
        assert_eq!(Vec::from_iter(arguments), [("a", "_", false), ("run", "u8", true)]);
        let lines = [1_000, 1_002, 1_008].map(|line| [line, 5, line + 1, 300]);
        assert_eq!(Vec::from_iter(outline.points()), lines);
    }
}
