use std::sync::Mutex;

use diagnose::{Diagnostic, Link, Sink};

struct Kept(Mutex<Vec<Diagnostic>>);

static KEPT: Kept = Kept(Mutex::new(Vec::new()));

impl Sink for &'static Kept {
    fn receive(&self, finding: &Diagnostic) {
        self.0.lock().unwrap().push(finding.clone());
    }

    fn repeated(&self, repeats: &Diagnostic) {
        self.receive(repeats);
    }
}

fn take() -> Vec<Diagnostic> {
    diagnose::flush();
    std::mem::take(&mut KEPT.0.lock().unwrap())
}

#[test]
fn every_failure_is_reported_or_counted() {
    diagnose::add_sink(&KEPT);
    super::tour().unwrap();
    let [typo, robot] = &take()[..] else { panic!("expected two findings") };
    let calls: Vec<_> = typo.path().map(ToString::to_string).collect();
    assert_eq!(calls, [r#"shop::quantity(field: "1O")"#, r#"shop::quote(sku: "A-17", qty: "1O")"#]);
    let spawner = &robot.stack.frames[1];
    assert_eq!(spawner.link, Link::Spawner);
    assert_eq!(spawner.to_string(), "shop::dispatch(shelf: 310)");

    let (_runtime, address) = super::open(super::ANY_PORT).unwrap();
    assert_eq!(super::client::load(&[address], 10_000).unwrap()[0].failed, 100);
    let findings = take();
    assert_eq!(findings.iter().map(|finding| finding.count).sum::<u64>(), 100);
    assert!(findings.len() < 70);
}
