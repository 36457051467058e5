use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use diagnose::plan::{Check, ErrorKind, Expr, Guard, Inputs};

struct Tensor {
    shape: Vec<usize>,
}

fn shape() -> Expr<Vec<usize>> {
    Expr::<Tensor>::input(0, "x").field("shape", |x| &x.shape)
}

fn why(check: &Check, inputs: impl Inputs) -> String {
    assert!(!check.passes(inputs));
    check.explain(inputs).unwrap_err().to_string()
}

#[test]
fn an_empty_list_is_true() {
    let check = Check::new([]).unwrap();
    assert!(check.passes(()) && check.passes((&1,)));
    assert_eq!(
        (check.to_string(), check.with_temporaries().to_string()),
        ("true".into(), "true".into())
    );
}

#[test]
fn shapes_have_wildcards_and_a_rank() {
    let check = Check::new([shape().matches_shape([None, Some(3)])]).unwrap();
    let tensor = |shape: &[usize]| Tensor { shape: shape.to_vec() };
    assert!(check.passes((&tensor(&[9, 3]),)));
    assert!(!check.passes((&tensor(&[9]),)) && !check.passes((&tensor(&[9, 3, 1]),)));
    let expected = "`x.shape matches [_, 3]` is false: expected [_, 3], found [9, 4]";
    assert_eq!(why(&check, (&tensor(&[9, 4]),)), expected);
    assert!(why(&check, (&1u8,)).ends_with("Tensor, found u8"));
    assert!(why(&check, ()).ends_with("found 0 inputs"));
}

#[test]
fn equal_expressions_are_evaluated_once_and_only_when_needed() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let size = || {
        shape().map("size", |shape| {
            CALLS.fetch_add(1, Ordering::Relaxed);
            shape.iter().product::<usize>()
        })
    };
    let limit = Expr::captured("limit", 10);
    let check = Check::new([
        shape().at(0).equals(2),
        size().satisfies("even", |n: usize| n.is_multiple_of(2)),
        Guard::test("below", (&size(), &limit), |n: usize, limit: usize| n < limit),
    ])
    .unwrap();
    assert_eq!(
        check.to_string(),
        "x.shape[0] == 2 && even(x.shape.size()) && below(x.shape.size(), limit)"
    );
    assert_eq!(
        check.with_temporaries().to_string(),
        "let t0 = x.shape; let t1 = t0[0]; require t1 == 2; let t2 = t0.size(); require even(t2); \
         require below(t2, limit)"
    );
    assert!(!check.passes((&Tensor { shape: vec![1, 4] },)));
    assert_eq!(CALLS.load(Ordering::Relaxed), 0);
    assert!(check.passes((&Tensor { shape: vec![2, 4] },)));
    assert_eq!(CALLS.load(Ordering::Relaxed), 1);

    let mismatch = check.explain((&Tensor { shape: vec![2, 6] },)).unwrap_err();
    assert_eq!(CALLS.load(Ordering::Relaxed), 2);
    let parts = Vec::from_iter(mismatch.explanation.operands.iter().map(ToString::to_string));
    assert_eq!(parts, ["x.shape.size(): 12", "limit: 10", "x.shape: [2, 6]"]);
    let absent = why(&check, (&Tensor { shape: Vec::new() },));
    assert_eq!(
        absent,
        "`x.shape[0] == 2` is false: expected `x.shape[0]` to exist, found nothing there"
    );
}

#[test]
fn closures_that_only_share_a_name_are_kept_apart() {
    let n = Expr::<u32>::input(0, "n");
    let rest = |divisor: u32| n.map("rest", move |n| n % divisor).equals(0);
    let check = Check::new([rest(2), rest(3)]).unwrap();
    assert!(check.passes((&6u32,)) && !check.passes((&4u32,)));
}

#[test]
fn two_inputs_can_be_compared_but_one_has_one_type() {
    let (a, b) = (Expr::<u8>::input(0, "a"), Expr::<u8>::input(2, "b"));
    let check = Check::new([a.equals_expr(&b)]).unwrap();
    assert!(check.passes((&1u8, &"unread", &1u8)));
    assert_eq!(why(&check, (&1u8, &(), &2u8)), "`a == b` is false: expected 2, found 1");
    let error = Check::new([a.equals(1), Expr::<u16>::input(0, "a").equals(1)]).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Type { .. }));
}

#[test]
fn an_identity_is_weak_and_never_matches_a_reused_address() {
    struct Model(#[expect(dead_code)] u64);

    let model = Arc::new(Model(1));
    let check = Check::new([Expr::<Arc<Model>>::input(0, "model").is(&model)]).unwrap();
    assert!(check.passes((&model.clone(),)));
    assert_eq!(Arc::strong_count(&model), 1);
    drop(model);
    assert!((0..100).all(|_| !check.passes((&Arc::new(Model(1)),))));
    assert!(why(&check, (&Arc::new(Model(1)),)).ends_with("which was dropped, found another Arc"));
}

#[test]
fn secrets_stay_out_of_texts_and_explanations() {
    let settings = Expr::<HashMap<&str, String>>::input(0, "settings");
    let check = Check::new([settings.key("api_key").equals("first-secret")]).unwrap();
    assert!(check.passes((&HashMap::from([("api_key", "first-secret".to_owned())]),)));
    let mismatch = check.explain((&HashMap::from([("api_key", "other-secret".to_owned())]),));
    let text = format!("{check} {} {:?}", check.with_temporaries(), mismatch.unwrap_err());
    assert!(text.contains("api_key") && !text.contains("-secret"), "{text}");
}

#[test]
fn deep_expressions_need_no_stack() {
    let work = || {
        let deep = (0..10_000).fold(Expr::<u32>::input(0, "n"), |n, _| n.map("next", |n| n + 1));
        let check = Check::new([deep.equals(10_001)]).unwrap();
        assert!(check.passes((&1u32,)));
        assert!(why(&check, (&2u32,)).ends_with("expected 10001, found 10002"));
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_check_ignores_other_inputs_and_needs_its_own() {
    use diagnose::plan::Input;

    let size = Expr::<[usize; 2]>::input(1, "shape").at(1);
    let limit = Expr::captured("limit", 3usize);
    for guard in
        [size.equals(3), size.equals_expr(&limit), size.map("text", usize::to_string).equals("3")]
    {
        let check = Check::new([guard]).unwrap();
        for count in 0..12 {
            let passes = |shape: Input<'_>| {
                let inputs =
                    (0..count).map(|at| if at == 1 { shape } else { Input::new(&"other") });
                check.passes(&Vec::from_iter(inputs))
            };
            assert_eq!(passes(Input::new(&[9usize, 3])), count > 1, "{check} with {count}");
            assert!(!passes(Input::new(&[9usize, 4])) && !passes(Input::new(&[9u8, 3])));
        }
    }
}
