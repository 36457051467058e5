use std::path::Path;

use diagnose::origin::{self, Error, Origin, Writer};
use diagnose::{Diagnostic, Location, Rule, Sources, Step};

use crate::RULES_PATH;

diagnose::origin_map!("fixtures/v1.rs");
diagnose::origin_map!(concat!("../origins/fixtures/", "stale.rs"));
diagnose::origin_map!("fixtures/corrupt.rs");

fn fixture(name: &str, line: u32) -> Location {
    Location::new(file!().replace("registration.rs", &format!("fixtures/{name}")), line)
}

#[test]
fn a_linked_map_leads_into_the_package() {
    let origin = origin::resolve(&fixture("v1.rs", 3).at_column(39)).unwrap().unwrap();
    let package = Path::new(file!()).ancestors().nth(3).unwrap();
    assert_eq!(Path::new(&origin.file), package.join(RULES_PATH));
    assert_eq!(Sources::nearby().snippet(&origin).unwrap().text, "fee 🚚: 900 / weight");
    assert_eq!(origin::resolve(&fixture("v1.rs", 2)), Ok(None));
}

#[test]
fn stale_and_corrupt_linked_maps_are_refused() {
    assert_eq!(origin::resolve(&fixture("stale.rs", 3)), Err(Error::Stale));
    assert!(matches!(origin::resolve(&fixture("corrupt.rs", 1)), Err(Error::Corrupt(_))));
}

fn register_copy(generated: &str, source: &str) {
    let mut out = Writer::new();
    out.write("  ");
    out.copy_from(Origin::new(source, 1), "some text");
    origin::register(generated, out.finish().map);
}

#[test]
fn registered_maps_are_followed_to_the_first_source() {
    register_copy("/home/me/target/debug/build/app-0123456789abcdef/out/last.rs", "middle.rs");
    register_copy("./middle.rs", "first.txt");
    let compiled = Location::new("/remapped/app-0123456789abcdef/out/last.rs", 1).at_column(8);
    let origin = origin::resolve(&compiled).unwrap().unwrap();
    assert_eq!(origin.to_string(), "first.txt:1:4");
    assert_eq!(origin.generated.as_deref(), Some(&compiled));

    let other = Location::new("/remapped/lib-fedcba9876543210/out/last.rs", 1);
    assert_eq!(origin::resolve(&other), Ok(None));
}

#[test]
fn a_map_that_leads_to_itself_ends() {
    register_copy("circle.rs", "circle.rs");
    assert_eq!(origin::resolve(&Location::new("circle.rs", 1)).unwrap().unwrap().line, 1);
}

#[test]
fn findings_are_rewritten_and_say_why_a_map_is_refused() {
    let mut finding = Diagnostic::new(Rule::PANIC, "", fixture("v1.rs", 3));
    for location in [fixture("v1.rs", 3), fixture("stale.rs", 3), fixture("stale.rs", 4)] {
        finding.steps.push(Step { message: String::new(), location });
    }
    let findings = diagnose::collect(|| finding.emit());
    let finding = findings.iter().next().unwrap();
    for location in [&finding.location, &finding.steps[0].location] {
        assert_eq!(location.snippet.as_ref().unwrap().text, "at most 50");
    }
    assert_eq!(finding.steps[1].location, fixture("stale.rs", 3));
    let [note] = &finding.notes[..] else { panic!("{:?}", finding.notes) };
    assert!(note.text.contains("stale.rs` is shown as it was generated: the origin map is older"));
}
