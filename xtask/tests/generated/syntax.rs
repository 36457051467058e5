use std::fs;
use std::path::Path;

use diagnose::Location;
use diagnose::origin::{Generated, Origin, Tracker};
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, parse_quote};

const MODEL: &str = "\
impl Cart { fn total(&self) -> u32 {
  fn share(n: u32) -> u32 { (100 + 1) / n }
  match self.0 { 0 => { share(1) }, _ => () }; share(2) } }";

/// Turns `a / b` into `checked(a, b)`.
struct CheckDivisions;

impl VisitMut for CheckDivisions {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::Div(_), right, .. }) = expr {
            *expr = parse_quote!(checked(#left, #right));
        }
    }
}

fn location(generated: &Generated, text: &str) -> Location {
    let (line, number) = generated.text.lines().zip(1..).find(|it| it.0.contains(text)).unwrap();
    let column = line.find(text).unwrap() as u32 + 1;
    Location::new("out.rs", number).at_column(column).until(number, column + text.len() as u32)
}

fn origin<'a>(generated: &'a Generated, text: &str) -> Option<(u32, u32, Option<&'a str>)> {
    let at = location(generated, text);
    generated.map.lookup(at.line, at.column?).map(|it| (it.line, it.column, it.function))
}

#[test]
fn origins_survive_a_transformation() {
    let mut tracker = Tracker::new();
    let mut tree = tracker.parse("model.rs", MODEL).unwrap();
    CheckDivisions.visit_file_mut(&mut tree);
    let span = tracker.span(Origin::new("extra.rules", 9).in_function("extra"));
    tree.items.insert(0, syn::Item::Verbatim(quote_spanned!(span=> fn added() {})));
    let generated = tracker.print(&tree).unwrap();

    assert_eq!(origin(&generated, "added"), Some((9, 1, Some("extra"))));
    assert_eq!(origin(&generated, "impl"), Some((1, 1, None)));
    assert_eq!(origin(&generated, "checked"), None);
    assert_eq!(origin(&generated, "100"), Some((2, 30, Some("share"))));
    assert_eq!(origin(&generated, "share(2)"), Some((3, 48, Some("Cart::total"))));
    let call = generated.map.locate(&location(&generated, "share(1)")).unwrap();
    assert_eq!((call.to_string().as_str(), call.end), ("model.rs:3:25", Some((3, 33))));
}

#[test]
fn a_string_over_several_lines_keeps_each_of_them() {
    let mut tracker = Tracker::new();
    let tree = tracker.parse("a.rs", "\n\n\nfn f() { g(\"one\n  two\", last) }").unwrap();
    let generated = tracker.print(&tree).unwrap();
    assert_eq!(origin(&generated, "one"), Some((4, 13, Some("f"))));
    assert_eq!(origin(&generated, "two"), Some((5, 3, Some("f"))));
    assert_eq!(origin(&generated, "last"), Some((5, 9, Some("f"))));
}

#[test]
fn trees_of_another_shape_are_refused_by_node() {
    let mut tracker = Tracker::new();
    let tree = tracker.parse("a.rs", "fn f() { g(); (a + b) * c }").unwrap();
    for (text, expected) in [
        (
            "fn f() { g(); a + b * c }",
            "in `f`: expected Expr::Binary `(a + b) * c`, found Expr::Binary `a + b * c`",
        ),
        ("fn f() { g(); }", "expected Expr::Binary `(a + b) * c`, found nothing"),
        ("fn f() { g(1); (a + b) * c }", "expected nothing, found Expr::Lit `1`"),
        ("fn f() { h(); (a + b) * c }", "in line 1: expected `g`, found `h`"),
        ("fn f() { g(; }", "the printed code:1:"),
    ] {
        let message = tracker.printed_as(&tree, text.to_owned()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// Printers add and drop much punctuation, so this runs over a body of real code.
#[test]
fn every_name_in_our_own_source_leads_to_itself() {
    let mut checked = 0;
    for folder in ["src/all", "../runtime/src/origin", "../runtime/src/origin/syntax"] {
        for entry in fs::read_dir(folder).into_iter().flatten() {
            let path = entry.unwrap().path();
            if path.is_file() {
                checked += check_names(&path);
            }
        }
    }
    assert!(checked > 1_000, "{checked}");
}

fn check_names(path: &Path) -> usize {
    let (mut tracker, source) = (Tracker::new(), fs::read_to_string(path).unwrap());
    let tree = tracker.parse("source.rs", &source).unwrap();
    let generated = tracker.print(&tree).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let mut checked = 0;
    let is_documentation = |text: &str| text.contains("//") || text.contains("#[doc");
    for (text, line) in generated.text.lines().zip(1..).filter(|it| !is_documentation(it.0)) {
        for (letter, column) in text.chars().zip(1..).filter(|it| it.0.is_alphabetic()) {
            let origin =
                generated.map.lookup(line, column).unwrap_or_else(|| panic!("{path:?}: {text}"));
            let original = origin.source_line.unwrap().chars().nth(origin.column as usize - 1);
            assert_eq!(original, Some(letter), "{path:?}: {text}");
            checked += 1;
        }
    }
    checked
}
