//! Findings for the tests of every output.

use std::time::Duration;

use diagnose::{
    AlsoFailed, Argument, Diagnostic, Edge, Explanation, Frame, Graph, Link, Location, Missing,
    Node, Note, RecentCall, Rule, Seal, Snippet, Step, Value,
};

/// Text that means something to a terminal, to Markdown, to SARIF or to JSON.
pub const HOSTILE: &str =
    "\u{1b}[2J\u{9b}\u{7}\u{202e}\r\n<img src=x>{0} [a](command:b) [c](1) ``` \\ \" é😀";

pub fn shown(name: &str, text: &str) -> Argument {
    Argument { name: name.into(), value: Value::Shown(text.into()) }
}

pub fn frame(function: &str, file: &str, line: u32, arguments: Vec<Argument>) -> Frame {
    let mut frame = Frame::default();
    (frame.function, frame.path) = (function.into(), format!("shop::{function}"));
    (frame.location, frame.arguments) = (Location::new(file, line), arguments);
    frame
}

/// An error that passed through three calls.
pub fn bad_quantity() -> Diagnostic {
    let mut location = Location::new("src/parse.rs", 31).at_column(15).until(31, 43);
    let text = "    let qty = field.trim().parse::<u32>()?;".into();
    location.snippet = Some(Snippet { line: 31, text });
    let mut finding =
        Diagnostic::new(Rule::ERROR_RETURNED, "invalid digit found in string", location);
    finding.anchor = "shop::parse::quantity let qty".into();
    finding.depends_on = vec!["field".into()];
    let row = vec![shown("line", "\"A-17,1O,3.50\""), shown("number", "4012")];
    let password = Argument { name: "password".into(), value: Value::Redacted };
    finding.stack.frames = vec![
        frame("parse::quantity", "src/parse.rs", 31, vec![shown("field", "\"1O\"")]),
        frame("parse::order", "src/parse.rs", 18, row),
        frame("import", "src/main.rs", 40, vec![shown("path", "\"orders.csv\""), password]),
    ];
    finding
}

/// A finding with every field set. Each piece of text is `text` of the field's name.
pub fn everything(text: impl Fn(&str) -> String) -> Diagnostic {
    let place = |line| Location::new(text("src/lib.rs"), line);
    let call = |name: &str, line| {
        let arguments = vec![shown(&text("argument"), &text(&format!("{name}-value")))];
        frame(&text(name), &text("src/lib.rs"), line, arguments)
    };
    let mut location = place(3).at_column(1).until(3, 4);
    location.snippet = Some(Snippet { line: 3, text: text("snippet") });
    location.seal = Some(Seal { start: (2, 8), end: (4, 2), hash: 7 });
    location.generated = Some(Box::new(Location::new(text("out/generated.rs"), 90)));

    let mut finding = Diagnostic::new(Rule::GUARD_VIOLATED, text("message"), location);
    finding.rule.help_url = Some("https://example.com/help".into());
    finding.rule.tags = vec!["stock".into()].into();
    finding.causes = vec![text("cause")];
    finding.anchor = text("anchor");
    finding.depends_on = vec![text("input")];
    finding.source = Some(Snippet { line: 2, text: format!("fn f() {{\n{}\n}}", text("snippet")) });
    finding.stack.frames = ["inner", "outer", "caller", "lower", "spawner"]
        .into_iter()
        .zip([Link::Failed, Link::Failed, Link::Caller, Link::OnStack, Link::Spawner])
        .zip(10..)
        .map(|((name, link), line)| {
            let mut frame = call(name, line);
            frame.link = link;
            let value = Value::Missing { type_name: text("Cart"), why: Missing::NeedsShow };
            frame.arguments.push(Argument { name: "cart".into(), value });
            frame
        })
        .collect();
    finding.stack.frames[1].error = Some(text("wrapped"));
    finding.stack.frames[1].folded = 77;
    finding.steps = vec![Step { message: text("first-step"), location: place(20) }];
    finding.related = vec![Step { message: text("related"), location: place(21) }];
    let (during, frames) = (Some(text("during")), vec![call("sibling", 22)]);
    finding.also_failed = vec![AlsoFailed { during, message: text("other-error"), frames }];
    let explanation = |name: &str, inner| Explanation {
        clause: text(&format!("{name}-clause")),
        operands: vec![shown(&text("operand"), &text(&format!("{name}-operand")))],
        help: Some(text(&format!("{name}-help"))),
        location: Some(place(23)),
        inner,
    };
    finding.explanation = Some(explanation("guard", Some(Box::new(explanation("named", None)))));
    finding.graph = Some(Graph {
        description: text("graph"),
        nodes: vec![
            Node { label: text("source-node"), location: Some(place(2)) },
            Node { label: text("sink-node"), location: Some(place(3)) },
        ],
        edges: vec![Edge { from: 0, to: 1, label: text("edge") }],
    });
    let children = vec![Note { text: text("remark"), children: Vec::new() }];
    finding.notes = vec![Note { text: text("section"), children }];
    let (before, duration) = (Duration::from_micros(1_500), Duration::from_nanos(250));
    finding.recent =
        vec![RecentCall { frame: call("earlier", 24), before, duration, failed: true }];
    finding.thread = Some(text("worker"));
    finding.tests = vec![text("checkout-test")];
    finding.count = 41;
    finding.suppression = Some(text("excuse"));
    finding
}

/// What every output must show of `everything(str::to_owned)`.
pub const EVERY_TEXT: &str = "message cause input snippet out/generated.rs inner-value outer-value \
    caller-value lower-value spawner-value wrapped 77 <Cart> show(cart) first-step related during \
    other-error sibling-value guard-clause guard-operand guard-help named-clause named-operand \
    named-help graph source-node sink-node edge section remark earlier-value 1.5ms 250.0ns worker \
    checkout-test 41 excuse example.com/help";
