use std::num::ParseIntError;
use std::panic::{AssertUnwindSafe, catch_unwind};

use diagnose::ir::{ContextKind, Kind, Unit};
use diagnose::plan::{Builder, ErrorKind, Plan, Program};
use diagnose::{collect, diagnose};

fn unit(name: &str) -> Unit {
    Unit::of_function(&format!("lowering::{name}")).unwrap()
}

fn calls(unit: &Unit) -> Vec<String> {
    let calls = unit.statements().iter().filter(|statement| statement.kind != Kind::Ast);
    calls.map(|statement| format!("{} {}", statement.kind, statement.callee)).collect()
}

#[diagnose]
fn quantity(field: &str, scale: u32, label: &str) -> Result<u32, ParseIntError> {
    let _title = label.to_uppercase();
    let text = field.trim();
    let qty = text.parse::<u32>()?;
    Ok(qty * scale)
}

#[test]
fn a_function_prints_and_round_trips() {
    let unit = unit("quantity");
    let text = unit.to_string();
    let lines = Vec::from_iter(text.lines().map(|line| line.split(" //").next().unwrap().trim()));
    let expected = [
        "unit plans::lowering::quantity",
        "inputs: field: &str, scale: u32, label: &str",
        "outputs: return",
        "_title = method to_uppercase(label)",
        "text = method trim(field)",
        "%7 = method parse(text)",
        "qty = ast ?(%7)",
        "return = api Ok([qty, scale])",
    ];
    assert_eq!(lines, expected);
    for function in diagnose::functions() {
        assert_eq!(Unit::from_json(function.unit().to_json()).unwrap(), function.unit());
    }
    assert!(unit.to_dot().contains("s1 -> s2 [label=\"text\"];"));
}

#[test]
fn an_unknown_or_ambiguous_name_gets_candidates() {
    let unknown = Unit::of_function("quantty").unwrap_err().to_string();
    assert!(unknown.contains("called `quantty`; try plans::lowering::quantity at "), "{unknown}");
    let ambiguous = Unit::of_function("divide").unwrap_err();
    assert_eq!((ambiguous.is_ambiguous, ambiguous.candidates.len()), (true, 2));
}

#[test]
fn a_finding_carries_its_slice() {
    let findings =
        collect(|| quantity("1O", 2, "apples").map_err(|error| diagnose::report(&error)));
    let [finding] = &Vec::from_iter(findings)[..] else { panic!() };
    assert_eq!(finding.depends_on, ["field"]);
    let graph = finding.graph.as_ref().unwrap();
    let labels = Vec::from_iter(graph.nodes.iter().map(|node| node.label.as_str()));
    assert_eq!(labels, ["argument field", "text = trim(field)", "%7 = parse(text)", "qty = ?(%7)"]);
    assert_eq!(
        Vec::from_iter(graph.edges.iter().map(|it| (it.from, it.to))),
        [(0, 1), (1, 2), (2, 3)]
    );
}

struct Order;

#[diagnose]
#[expect(dead_code)]
impl Order {
    fn new() -> Self {
        Self
    }

    fn total(&self) {}

    fn caller(&self, other: &Self, hook: fn()) {
        self.total();
        other.total();
        Self::new();
        Order::new();
        let _ = String::new();
        let _ = quantity("", 0, "");
        let _ = crate::lowering::quantity("", 0, "");
        elsewhere::read("");
        let _ = std::fs::read("");
        hook();
    }
}

mod elsewhere {
    #[diagnose::diagnose]
    pub fn read(_: &str) {}
}

#[diagnose]
#[expect(dead_code)]
fn hides_a_name() {
    fn quantity(_: &str, _: u32, _: &str) {}
    use std::fs::read;
    quantity("", 0, "");
    let _ = read("");
}

#[test]
fn a_call_is_resolved_only_without_doubt() {
    let expected = [
        "call plans::lowering::Order::total",
        "method total",
        "call plans::lowering::Order::new",
        "call plans::lowering::Order::new",
        "api String::new",
        "call plans::lowering::quantity",
        "call plans::lowering::quantity",
        "call plans::lowering::elsewhere::read",
        "api std::fs::read",
        "layer hook",
    ];
    assert_eq!(calls(&unit("Order::caller")), expected);
    assert_eq!(calls(&unit("hides_a_name")), ["api quantity", "api read"]);
}

#[diagnose]
#[expect(dead_code)]
fn nested(items: &[*const u8], unused: u8) -> impl Sized {
    let _ = (unused, "literal-in-a-body");
    for item in items {
        if !item.is_null() {
            match items.len() {
                // SAFETY: it never runs.
                1 => _ = || async { unsafe { item.read() } },
                _ => {}
            }
        }
    }
}

#[test]
fn statements_know_their_contexts_and_hold_no_literals() {
    use ContextKind::*;
    let unit = unit("nested");
    let read = unit.statements().iter().find(|statement| statement.callee == "read").unwrap();
    let kinds = Vec::from_iter(unit.contexts_of(read).map(|context| context.kind.clone()));
    assert_eq!(kinds, [Unsafe, Async, Closure, Arm, If, Loop]);
    assert!(!format!("{unit:?}").contains("literal-in"));
}

struct NoDebug(f64);

#[diagnose(op)]
fn scale(values: &[f64], scale: f64) -> NoDebug {
    NoDebug(values.iter().sum::<f64>() * scale)
}

#[diagnose(op)]
fn divide(amount: &NoDebug, parts: &str) -> Result<f64, ParseIntError> {
    Ok(amount.0 / f64::from(parts.parse::<u8>()?))
}

mod twin {
    #[diagnose::diagnose(op)]
    fn divide() {}
}

#[diagnose(op)]
fn pick(items: &[f64], index: usize) -> f64 {
    items[index]
}

#[diagnose]
fn assemble(index: usize) -> Program {
    let builder = Builder::new("picker");
    let picked = builder.op::<f64>("pick", (vec![1.0], index));
    builder.finalize(picked).unwrap()
}

#[diagnose]
fn serve(plan: &Plan, request: &str) -> f64 {
    plan.run(()).unwrap_or(request.len() as f64)
}

#[test]
fn a_panic_in_an_op_is_one_finding_with_every_frame_and_the_line_that_built_it() {
    let program = assemble(3);
    assert_eq!(program.stack(0).frames[0].function, "lowering::assemble");
    let plan = program.compile().unwrap();
    let findings = collect(|| catch_unwind(AssertUnwindSafe(|| serve(&plan, "GET /"))));
    let [finding] = &Vec::from_iter(findings)[..] else { panic!() };
    assert!(finding.location.snippet.as_ref().unwrap().text.contains("builder.op::<f64>(\"pick\""));
    let frames = Vec::from_iter(finding.stack.frames.iter().map(ToString::to_string));
    assert_eq!(
        frames[..2],
        ["lowering::pick(items: [1.0], index: 3)", "picker::pick([_]: [1.0], argument 2: 3)"]
    );
    assert!(
        frames[2].starts_with("lowering::serve(") && frames[2].ends_with("request: \"GET /\")")
    );
    assert_eq!(finding.related[0].message, "it panicked here");
}

#[test]
fn a_loaded_unit_calls_ops_by_name() {
    let stored = |name: &'static str| {
        let builder = Builder::new("shares");
        let total = builder.op::<NoDebug>("scale", (vec![1.0, 2.0], builder.input::<f64>("k")));
        let share = builder.op::<f64>(name, (total.hidden(), builder.input::<String>("parts")));
        builder.finalize(share).unwrap().unit().to_json()
    };
    let load = |json| Builder::new("host").load(Unit::from_json(json).unwrap()).compile();
    let plan = load(stored("lowering::divide")).unwrap();
    assert_eq!(plan.run::<f64>((&4.0, &"3".to_owned())).unwrap(), 4.0);
    let error = plan.run::<f64>((&4.0, &"x".to_owned())).unwrap_err().to_string();
    assert!(error.ends_with(r#"<plans::lowering::NoDebug>, parts: "x")"#), "{error}");

    let ErrorKind::UnknownOperation { candidates, .. } =
        load(stored("divide")).unwrap_err().into_kind()
    else {
        panic!()
    };
    assert_eq!(candidates, ["plans::lowering::divide", "plans::lowering::twin::divide"]);
}
