use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use diagnose::plan::{Builder, Error, ErrorKind, Fallible, Sym};
use diagnose::{Location, collect};

use crate::{compile, sum};

#[track_caller]
fn assert_names(error: &Error, index: usize, callee: &str, message: &str) {
    let statement = error.statement().unwrap();
    assert_eq!((statement.index, &*statement.callee), (index, callee), "{error}");
    assert!(error.to_string().ends_with(message), "{error}");
}

#[test]
fn a_failing_step_is_reported_at_the_line_that_built_it() {
    let builder = Builder::new("import");
    builder.begin("quantity");
    let field = builder.input::<String>("field");
    let trimmed = builder.method("trim", field, |it: &String| it.trim().to_owned());
    let built = line!() + 1;
    let parsed = builder.method("parse", trimmed, Fallible(|it: &String| it.parse::<u32>()));
    builder.finalize(parsed).unwrap();
    let called = line!() + 1;
    let quantity: Sym<u32> = builder.call("quantity", builder.input::<String>("row"));
    let plan = compile(&builder, quantity).unwrap();

    let mut error = None;
    let findings = collect(|| error = plan.run::<u32>((&" 1O".to_owned(),)).err());
    let error = error.unwrap();
    assert_names(&error, 1, "parse", r#"invalid digit found in string (trim(field): "1O")"#);
    assert_eq!((error.unit(), error.location().line), ("quantity", built));
    let ErrorKind::StepFailed { error, .. } = error.into_kind() else { panic!() };
    assert!(error.is::<std::num::ParseIntError>());

    let [finding] = &Vec::from_iter(findings)[..] else { panic!() };
    assert_eq!((&*finding.rule.id, finding.location.line), ("error-returned", built));
    let frames = finding.stack.frames.iter().map(|frame| (frame.to_string(), frame.location.line));
    let expected =
        [(r#"quantity::parse(trim(field): "1O")"#, built), ("import::quantity()", called)];
    assert_eq!(Vec::from_iter(frames), expected.map(|(text, line)| (text.to_owned(), line)));
}

#[test]
fn a_panicking_step_is_reported_once_and_the_panic_goes_on() {
    let builder = Builder::new("rules");
    let (a, b) = (builder.input::<i32>("a"), builder.input::<i32>("b"));
    let ratio = builder
        .at(Location::new("rules.txt", 7), || builder.api("div", (a, b), |a: i32, b: i32| a / b));
    let plan = compile(&builder, ratio).unwrap();
    let findings = collect(|| {
        let payload =
            panic::catch_unwind(AssertUnwindSafe(|| plan.run::<i32>((&6, &0)))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"attempt to divide by zero"));
    });
    let [finding] = &Vec::from_iter(findings)[..] else { panic!() };
    assert_eq!((&*finding.rule.id, finding.location.to_string()), ("panic", "rules.txt:7".into()));
    assert_eq!(finding.stack.frames[0].to_string(), "rules::div(a: 6, b: 0)");
    assert_eq!(plan.run::<i32>((&6, &2)).unwrap(), 3);
}

#[test]
fn secret_inputs_are_hidden_in_errors_and_findings() {
    let builder = Builder::new("login");
    let password = builder.input::<String>("password");
    let trimmed = builder.method("trim", password, |it: &String| it.trim().to_owned());
    builder.api("connect", trimmed, Fallible(|it: &String| Err::<(), _>(format!("{it} is wrong"))));
    let plan = compile(&builder, ()).unwrap();
    let mut text = String::new();
    let findings =
        collect(|| text = format!("{:?}", plan.run::<()>((&"correct-horse-battery".to_owned(),))));
    assert!(text.contains("[redacted] is wrong (trim(password): [redacted])"), "{text}");
    let findings = format!("{findings:?}");
    assert!(findings.contains("is wrong") && !findings.contains("horse"), "{findings}");
}

#[test]
fn symbols_of_other_builders_and_units_are_refused() {
    let builder = Builder::new("unit");
    let x = builder.input("x");
    let total = sum(&builder, sum(&builder, x, x), Builder::new("other").input("x"));
    assert_names(&builder.finalize(total).unwrap_err(), 1, "add", "belongs to another builder");
    assert_names(
        &builder.finalize(sum(&builder, x, x)).unwrap_err(),
        0,
        "add",
        "is not defined here",
    );
    assert!(matches!(builder.finalize(x).unwrap_err().kind(), ErrorKind::UndefinedSymbol { .. }));
}

#[test]
fn calls_are_checked_when_they_are_compiled() {
    let builder = Builder::new("callee");
    builder.finalize(builder.input::<f64>("x")).unwrap();
    let fault = |build: &dyn Fn()| {
        builder.begin("caller");
        build();
        compile(&builder, ()).unwrap_err()
    };
    assert_names(&fault(&|| builder.call("nobody", ())), 0, "nobody", "no unit is called `nobody`");
    assert_names(
        &fault(&|| builder.call("callee", ())),
        0,
        "callee",
        "inputs: expected 1, found 0",
    );
    assert_names(
        &fault(&|| builder.call("callee", (1u8,))),
        0,
        "callee",
        "expected `f64`, found `u8`",
    );
    let error = fault(&|| _ = builder.call::<Sym<u8>>("callee", (1.0,)));
    assert_names(&error, 0, "callee", "expected `u8`, found `f64`");
    let error = fault(&|| _ = builder.call::<(Sym<f64>, Sym<f64>)>("callee", (1.0,)));
    assert_names(&error, 0, "callee", "outputs: expected 1, found 2");

    builder.begin("other");
    builder.call::<()>("caller", ());
    builder.finalize(()).unwrap();
    assert_names(&fault(&|| builder.call("other", ())), 0, "caller", "caller → other → caller");
}

#[test]
fn inputs_and_outputs_are_checked_before_a_run() {
    let builder = Builder::new("unit");
    let (a, b) = (builder.input("a"), builder.input("b"));
    let plan = compile(&builder, sum(&builder, sum(&builder, a, a), b)).unwrap();
    let error = plan.run::<f64>((&1.0,)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::InputCount { expected: 2, found: 1 }));
    let error = plan.run::<f64>((&1.0, &2u8)).unwrap_err();
    assert_names(&error, 1, "add", "wrong type for `b`: expected `f64`, found `u8`");
    assert_names(
        &plan.run::<u8>((&1.0, &2.0)).unwrap_err(),
        1,
        "add",
        "expected `f64`, found `u8`",
    );
}

#[test]
fn parameters_are_bound_by_name_and_may_die() {
    let builder = Builder::new("unit");
    let x = builder.input("x");
    let program =
        builder.finalize(sum(&builder, sum(&builder, x, x), builder.param("bias"))).unwrap();
    assert_names(&program.compile().unwrap_err(), 1, "add", "parameter `bias` is not bound");
    builder.bind("bias", Arc::new(1u8));
    assert_names(&program.compile().unwrap_err(), 1, "add", "expected `f64`, found `u8`");
    let bias = Arc::new(0.5);
    builder.bind_weak("bias", &bias);
    let plan = program.compile().unwrap();
    assert_eq!((plan.run::<f64>((&1.0,)).unwrap(), Arc::strong_count(&bias)), (2.5, 1));
    drop(bias);
    assert!(plan.is_dead());
    assert_names(&plan.run::<f64>((&1.0,)).unwrap_err(), 1, "add", "parameter `bias` was dropped");
}
