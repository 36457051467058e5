//! Reads the start of a function's table in place, for code that must not allocate: a signal
//! handler, or the first recorded call of an allocator. It follows the fields of `Table`.

use super::Function;
use super::listing::Description;
use super::names::Naming;
use crate::location::Seal;
use crate::table::{Flat, Input, Point, Range, Text, Treatment, Wire};

/// Names and types that come later in a table than so many others read as `_`.
const MAX_STRINGS: usize = 96;

pub(crate) struct Outline<'a> {
    pub naming: Naming<'a>,
    pub file: &'a str,
    pub seal: Option<Seal>,
    line: u32,
    function: &'a Function,
    strings: Strings<'a>,
    parameters: Input<'a>,
    captures: Input<'a>,
    points: Input<'a>,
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
    pub(super) fn new(function: &'a Function, description: &Description) -> Self {
        let &Description { table, module, inner, .. } = description;
        let (mut input, mut strings) = (Input::new(table), Strings { known: ["_"; _], count: 0 });
        let [own, file] = [(); 2].map(|()| strings.learn(input.text()));
        let (line, braces) = (u32::take(&mut input), Range::take(&mut input));
        let hash =
            bool::take(&mut input).then(|| u32::take(&mut input)).filter(|_| braces.is_known());
        let seal = hash.map(|hash| {
            let [first, column, last, end_column] = span(line, braces);
            Seal { start: (first, column), end: (last, end_column), hash }
        });
        let [_is_async, _has_receiver] = [(); 2].map(|()| bool::take(&mut input));
        let parameters = input;
        // Each parameter's name and type, and the return type.
        for _ in 0..2 * input.count() + 1 {
            strings.learn(input.text());
        }
        let captures = input;
        for _ in 0..input.count() {
            strings.learn(capture(&mut input).1);
        }
        let (naming, points) = (Naming { module, inner, own }, input);
        Self { naming, file, seal, line, function, strings, parameters, captures, points }
    }

    pub fn arguments(&self) -> impl Iterator<Item = Listed<'a>> {
        let captures = list(self.captures, capture);
        captures.filter(|capture| self.function.has_parameter(capture.0)).filter_map(|capture| {
            let (parameter, binding, treatment) = capture;
            let mut parameters = list(self.parameters, |input| [input.text(), input.text()]);
            let whole = parameters.nth(parameter as usize)?.map(|text| self.strings.get(text));
            let [name, type_name] = match self.strings.get(binding) {
                "" => whole,
                part => [part, "_"],
            };
            Some(Listed { name, type_name, is_held: treatment == Treatment::Probed })
        })
    }

    /// The place of each point. Those written elsewhere get that of the function's name.
    pub fn points(&self) -> impl Iterator<Item = Span> {
        let mut name = None;
        list(self.points, point).map(move |range| {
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
            Text::Common(text) | Text::New(text) => text,
            Text::Earlier(number) => self.known.get(number).unwrap_or(&"_"),
        }
    }
}

fn capture<'a>(input: &mut Input<'a>) -> (u32, Text<'a>, Treatment) {
    (u32::take(input), input.text(), Treatment::take(input))
}

fn point(input: &mut Input<'_>) -> Range {
    let range = Range::take(&mut input.clone());
    Point::skip(input);
    range
}

fn list<'a, T>(
    mut input: Input<'a>,
    read: impl Fn(&mut Input<'a>) -> T,
) -> impl Iterator<Item = T> {
    (0..input.count()).map(move |_| read(&mut input))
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
        static BYTES: std::sync::OnceLock<Vec<u8>> = std::sync::OnceLock::new();
        BYTES.set(encode(&table)).unwrap();
        let function = Function::new(|it| it.set(BYTES.wait(), "app", "app::run::here"));
        let outline = function.outline();
        assert_eq!(outline.file, "src/a.rs");
        assert_eq!(outline.seal, function.location().seal);
        let arguments = outline.arguments().map(|it| (it.name, it.type_name, it.is_held));
        assert_eq!(Vec::from_iter(arguments), [("a", "_", false), ("run", "u8", true)]);
        let lines = [1_000, 1_002, 1_008].map(|line| [line, 5, line + 1, 300]);
        assert_eq!(Vec::from_iter(outline.points()), lines);
    }
}
