#[test]
fn the_source_looks_unchanged() {
    assert_eq!((file!(), line!(), column!()), ("shop/tests/orders.rs", 3, 35));
    assert!(include_str!("orders.rs").starts_with("#[test]\nfn the_source"));
    assert_eq!((include_str!("../../../outside/rate.txt"), env!("RATE")), ("19\n", "19"));
    assert_eq!((shop::limit(), shop::awkward(), old::double(2)), (7, 1, 4));
    std::fs::write("Cargo.toml.note", "tests write into the copy").unwrap();
}

#[test]
fn takes_from_the_cart() {
    shop::cart::Cart { items: vec![4, 5] }.take(2);
}

#[test]
fn parses() -> Result<(), std::num::ParseIntError> {
    shop::nested::parse::quantity("1O")?;
    Ok(())
}

#[test]
#[cfg(feature = "bulk")]
fn packs() {
    shop::per_box(12, 0);
}

#[test]
fn fails_only_at_first() {
    let is_rerun = std::env::var("DIAGNOSE_CAPTURE").is_ok();
    assert!(is_rerun, "flaky");
}
