use std::sync::{Arc, Mutex};
use std::{panic, thread};

use diagnose::ir::{Kind, SymbolId, Unit};
use diagnose::plan::{Builder, ErrorKind, Fallible, Input, Plan, Sym};

use crate::{add, compile, sum};

fn names<'a>(unit: &'a Unit, symbols: &[SymbolId]) -> Vec<&'a str> {
    symbols.iter().map(|id| unit.symbols()[*id].name.as_str()).collect()
}

/// Each statement is its output and its inputs, as letters.
fn inputs_of(statements: &[(char, &str)], returned: &str) -> String {
    let builder = Builder::new("unit");
    let symbols: Vec<Sym<f64>> = ('a'..='z').map(|name| builder.symbol(name)).collect();
    let all = |names: &str| Vec::from_iter(names.bytes().map(|it| symbols[usize::from(it - b'a')]));
    for (output, inputs) in statements {
        let value = builder.api("f", (all(inputs),), |_: &Vec<f64>| 0.0);
        builder.assign(all(&output.to_string())[0], value);
    }
    let program = builder.finalize(all(returned)).unwrap();
    names(program.unit(), program.unit().inputs()).concat()
}

#[test]
fn inputs_are_the_symbols_read_before_they_are_written() {
    assert_eq!(inputs_of(&[('c', "ba"), ('d', "ca")], "d"), "ab");
    assert_eq!(inputs_of(&[('x', "x")], "x"), "x");
    assert_eq!(inputs_of(&[('y', "t"), ('t', "y")], ""), "t");
    assert_eq!(inputs_of(&[('t', ""), ('y', "t")], "y"), "");
    assert_eq!(inputs_of(&[('c', "b")], "cr"), "br");
}

#[test]
fn each_kind_prints_and_runs() {
    let builder = Builder::new("main");
    builder.begin("twice");
    let n = builder.input("n");
    builder.finalize((sum(&builder, n, n), n)).unwrap();

    builder.bind("scale", Arc::new(10.0));
    let (text, scale) = (builder.input::<String>("text"), builder.param::<f64>("scale"));
    let line = line!() + 1;
    let length = builder.method("len", text, String::len);
    let length = builder.name(builder.ast("cast", length, |n: usize| n as f64), "length");
    let (double, _): (Sym<f64>, Sym<f64>) = builder.call("twice", length);
    let mut total = 0.0;
    let running = builder.layer("running", double, move |x: f64| {
        total += x;
        total
    });
    let result =
        builder.api("dot", (vec![running, scale], 0.5), |xs: &Vec<f64>, k: &f64| xs[0] * xs[1] * k);
    let program = builder.finalize(result).unwrap();

    let unit = program.unit();
    let kinds: Vec<_> = unit.statements().iter().map(|it| it.kind).collect();
    assert_eq!(kinds, [Kind::Method, Kind::Ast, Kind::Call, Kind::Layer, Kind::Api]);
    assert_eq!(
        (names(unit, unit.inputs()), names(unit, unit.params())),
        (vec!["text"], vec!["scale"])
    );
    assert_eq!(
        (&*unit.statements()[0].origin.file, unit.statements()[0].origin.line),
        (file!(), line)
    );
    let text = unit.to_string();
    assert!(text.contains("  %4, %5 = call twice(length) "), "{text}");
    assert!(text.contains("  %7 = api dot([%6, scale], 0.5) "), "{text}");

    let plan = program.compile().unwrap();
    assert_eq!(plan.graph_size(), 5);
    assert_eq!(plan.run::<f64>((&"abc".to_owned(),)).unwrap(), 30.0);
    assert_eq!(plan.run::<f64>(&[Input::erased(&"a".to_owned())][..]).unwrap(), 40.0);
}

#[test]
fn outputs_can_be_inputs_constants_and_repeats() {
    let builder = Builder::new("unit");
    let x = builder.input::<String>("x");
    let upper = builder.method("upper", x, |x: &String| x.to_uppercase());
    let plan = compile(&builder, (upper, x, builder.constant(vec![1u8]), upper)).unwrap();
    let outputs: (String, String, Vec<u8>, String) = plan.run_many((&"a".to_owned(),)).unwrap();
    assert_eq!(outputs, ("A".into(), "a".into(), vec![1], "A".into()));
}

#[test]
fn values_need_neither_debug_nor_clone_nor_send() {
    #[repr(align(256))]
    struct Handle(std::rc::Rc<u32>);

    let builder = Builder::new("unit");
    let handle = builder.api("open", (7u32,), |n: u32| Handle(n.into()));
    let next = builder.api("next", handle.hidden(), |it: &Handle| {
        assert!(std::ptr::from_ref(it).is_aligned());
        Handle((*it.0 + 1).into())
    });
    let plan = compile(&builder, next).unwrap();
    let run = || *plan.run_moving::<Handle>(()).unwrap().0;
    assert_eq!(thread::scope(|scope| scope.spawn(run).join().unwrap()), 8);
}

#[test]
fn the_plan_that_does_nothing() {
    assert_eq!(Plan::nothing().graph_size(), 0);
    Plan::nothing().run::<()>((&1, &2)).unwrap();
    let error = Plan::nothing().run::<f64>(()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::OutputCount { expected: 0, found: 1 }));
}

#[test]
fn scopes_are_replayed_and_left_on_failure_and_panic() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let say = |word: &'static str| {
        let log = log.clone();
        move || log.lock().unwrap().push(word)
    };
    let builder = Builder::new("unit");
    let n = builder.input::<i32>("n");
    builder.scope("outer", say("("), say(")"), || {
        builder.api("a", (), say("a"));
        builder.scope("inner", say("["), say("]"), || {
            builder.api("check", n, Fallible(|n: i32| u32::try_from(10 / n)));
        });
        builder.scope("inner", say("<"), say(">"), || builder.api("b", (), say("b")));
    });
    builder.api("c", (), say("c"));
    let program = builder.finalize(()).unwrap();
    let unit = program.unit();
    let around = unit.contexts_of(&unit.statements()[1]).map(|it| it.kind.to_string());
    assert_eq!(Vec::from_iter(around), ["scope inner", "scope outer"]);
    let plan = program.compile().unwrap();
    assert!(log.lock().unwrap().is_empty());
    for (n, expected) in [(1, "(a[]<b>)c"), (-1, "(a[])"), (0, "(a[])")] {
        let outcome =
            panic::catch_unwind(panic::AssertUnwindSafe(|| plan.run::<()>((&n,)).is_ok()));
        assert_eq!(outcome.ok(), (n != 0).then_some(n > 0));
        assert_eq!(std::mem::take(&mut *log.lock().unwrap()).concat(), expected);
    }
}

#[test]
fn rollback_forgets_statements_symbols_and_mistakes() {
    let builder = Builder::new("unit");
    let x = builder.input("x");
    let checkpoint = builder.checkpoint();
    let gone = sum(&builder, x, x);
    let later = builder.checkpoint();
    sum(&builder, x, Builder::new("other").input("y"));
    builder.rollback(&checkpoint).unwrap();
    assert!(matches!(builder.rollback(&later).unwrap_err().kind(), ErrorKind::StaleCheckpoint));
    let kept = builder.api("add", (x, 1.0), add);
    let program = builder.finalize(kept).unwrap();
    assert_eq!(program.compile().unwrap().run::<f64>((&2.0,)).unwrap(), 3.0);

    // `kept` has the index that `gone` had.
    builder.replace(&program);
    let error = builder.finalize(sum(&builder, gone, x)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::UndefinedSymbol { .. }), "{error}");
    assert_eq!(error.statement().unwrap().index, 1);
}

#[test]
fn units_are_looked_up_extended_and_reset() {
    let builder = Builder::new("unit");
    let x = builder.input("x");
    let doubled = sum(&builder, x, x);
    let first = builder.finalize(doubled).unwrap();
    builder.replace(&builder.unit("unit").unwrap());
    assert!(builder.find::<u8>("x").is_none());
    let tripled = compile(&builder, sum(&builder, doubled, builder.find("x").unwrap())).unwrap();
    assert_eq!(tripled.run::<f64>((&1.0,)).unwrap(), 3.0);
    builder.reset();
    assert!(builder.unit("unit").is_none());
    assert_eq!(first.compile().unwrap().run::<f64>((&1.0,)).unwrap(), 2.0);
}

#[test]
fn depth_needs_no_stack() {
    let work = || {
        let builder = Builder::new("chain");
        let x = builder.input("x");
        let last = (0..30_000).fold(x, |total, _| sum(&builder, total, x));
        let program = builder.finalize(last).unwrap();
        assert_eq!(program.unit().slice([29_999]).statements.len(), 30_000);
        assert_eq!(program.key().unwrap(), program.key().unwrap());
        let mut plan = program.compile().unwrap();
        for level in 0..3_000 {
            builder.begin(format!("level {level}"));
            let callee = if level == 0 { "chain".into() } else { format!("level {}", level - 1) };
            let result: Sym<f64> = builder.call(callee, builder.input::<f64>("x"));
            let program = builder.finalize(result).unwrap();
            if level == 2_999 {
                plan = program.compile().unwrap();
            }
        }
        assert_eq!((plan.graph_size(), plan.run::<f64>((&1.0,)).unwrap()), (30_000, 30_001.0));
    };
    thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn calls_that_multiply_are_refused_quickly() {
    let builder = Builder::new("0");
    let mut program = builder.finalize(()).unwrap();
    for level in 1..100 {
        builder.begin(level.to_string());
        (0..2).for_each(|_| builder.call::<()>((level - 1).to_string(), ()));
        program = builder.finalize(()).unwrap();
    }
    assert!(matches!(program.compile().unwrap_err().kind(), ErrorKind::Unsupported { .. }));
}

#[test]
fn one_input_needs_no_tuple_and_many_need_no_slice() {
    use diagnose::plan::Input;

    let builder = Builder::new("total");
    let terms = Vec::from_iter((0..20).map(|at| builder.input::<f64>(format!("x{at}"))));
    let total = builder.api("sum", terms, |terms: &Vec<f64>| terms.iter().sum::<f64>());
    let length = builder.api("length", "four", |text: &String| text.len() as f64);
    let plan = compile(&builder, sum(&builder, total, length)).unwrap();
    let array = [Input::new(&0.5); 20];
    assert_eq!(plan.run::<f64>(&array).unwrap(), 14.0);
    assert_eq!(plan.run::<f64>(&array.to_vec()).unwrap(), 14.0);
    assert_eq!(Plan::nothing().run::<f64>(()).unwrap_err().location().line, line!());
}

#[test]
fn a_name_finds_the_symbol_that_has_it_now() {
    let builder = Builder::new("names");
    let found = |name| builder.find::<f64>(name).map(|symbol| symbol.id());
    let first = builder.input::<f64>("x");
    let checkpoint = builder.checkpoint();
    let second = builder.name(sum(&builder, first, first), "x");
    builder.symbol::<u8>("x");
    assert_eq!(found("x"), Some(second.id()));
    builder.rollback(&checkpoint).unwrap();
    builder.symbol::<f64>("y");
    assert_eq!(found("x"), Some(first.id()));
    builder.name(first, "z");
    builder.replace(&builder.finalize(first).unwrap());
    assert_eq!((found("x"), found("z")), (None, Some(first.id())));
}

#[test]
fn a_step_gets_its_operands_in_order_however_many() {
    let builder = Builder::new("digits");
    let eight =
        |a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8| vec![a, b, c, d, e, f, g, h];
    let mut outputs = vec![builder.api("eight", (0u8, 1u8, 2u8, 3u8, 4u8, 5u8, 6u8, 7u8), eight)];
    outputs.extend((0..7u8).map(|n| builder.api("list", Vec::from_iter(0..n), |all: Vec<u8>| all)));
    let found = compile(&builder, outputs).unwrap().run_many::<Vec<Vec<u8>>>(()).unwrap();
    assert_eq!(found, [8, 0, 1, 2, 3, 4, 5, 6].map(|n| Vec::from_iter(0..n)));
}
