//! The finding that the outputs are timed with.

use diagnose::{Argument, Diagnostic, Frame, Location, Rule, Snippet, Value};

/// An error that passed through five calls with three arguments each.
pub fn finding(site: u32) -> Diagnostic {
    let place = |depth: u32| {
        let (file, line) = (format!("src/stage_{}.rs", (site + depth) % 40), site + depth + 1);
        Location::new(file, line).at_column(15).until(line, 43)
    };
    let frame = |depth| {
        let mut frame = Frame::default();
        frame.function = format!("stage_{depth}::step_{site}");
        frame.path = format!("orders::{}", frame.function);
        frame.location = place(depth);
        let values = [
            ("line", format!("\"A-{site},1O,3.50\"")),
            ("number", (site * 7).to_string()),
            ("order", format!("Order {{ id: {site}, sku: \"A-17\", qty: 3 }}")),
        ];
        let argument =
            |(name, text): (&str, _)| Argument { name: name.into(), value: Value::Shown(text) };
        frame.arguments = values.map(argument).into();
        frame
    };
    let mut finding =
        Diagnostic::new(Rule::ERROR_RETURNED, "invalid digit found in string", place(0));
    let text = "    let qty = field.trim().parse::<u32>()?;".into();
    finding.location.snippet = Some(Snippet { line: site + 1, text });
    finding.anchor = format!("orders::step_{site}");
    finding.depends_on = vec!["line".into()];
    finding.stack.frames = (0..5).map(frame).collect();
    finding
}
