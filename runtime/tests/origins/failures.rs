//! Real failures, in code that a map at run time declares to be generated.

use std::hint::black_box;
use std::panic::catch_unwind;
use std::sync::Once;

use diagnose::origin::{self, Origin, Writer};
use diagnose::{Diagnostic, Stack, diagnose};

include!("fixtures/woven.rs");
include!("fixtures/foreign.rs");
diagnose::origin_map!("fixtures/foreign.rs");

/// Each `/*NAME*/` in the file starts a piece from the next line of `woven.rules`.
fn register() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let (mut out, mut pieces) = (Writer::new(), include_str!("fixtures/woven.rs").split("/*"));
        out.write(pieces.next().unwrap());
        for (piece, line) in pieces.zip(1..) {
            let name = piece.split_once("*/").unwrap().0;
            let origin = Origin::new("woven.rules", line).in_function(name).with_source_line(name);
            out.write_from(origin, &format!("/*{piece}"));
        }
        origin::register(FILE, out.finish().map);
    });
}

fn panics(calls: &[fn() -> u32]) -> Vec<Diagnostic> {
    register();
    let findings = diagnose::collect(|| calls.iter().for_each(|call| drop(catch_unwind(*call))));
    findings.iter().cloned().collect()
}

fn source_lines(findings: &[Diagnostic]) -> Vec<&str> {
    findings.iter().map(|it| it.location.snippet.as_ref().unwrap().text.as_str()).collect()
}

#[test]
fn panics_on_one_line_are_told_apart_without_the_attribute() {
    let findings = panics(&[|| plain(black_box(0), 1), || plain(1, black_box(0))]);
    assert_eq!(source_lines(&findings), ["left", "right"]);
    assert_ne!(findings[0].fingerprint(), findings[1].fingerprint());
}

#[test]
fn another_tools_map_is_right_behind_tabs_and_wide_characters() {
    let findings = panics(&[|| foreign(black_box(0), 1), || foreign(1, black_box(0))]);
    assert_eq!(source_lines(&findings), ["left", "right"]);
}

#[test]
fn panics_in_one_statement_are_told_apart() {
    let findings = panics(&[|| annotated(black_box(0), 1), || annotated(1, black_box(0))]);
    assert_eq!(source_lines(&findings), ["first", "second"]);
    assert_eq!(findings[1].stack.frames[0].to_string(), "second(a: 1, b: 0)");
    assert_ne!(findings[0].fingerprint(), findings[1].fingerprint());
}

#[test]
#[diagnose]
fn a_captured_stack_keeps_its_unmapped_frames() {
    register();
    let frames = captures().frames;
    assert_eq!((&*frames[0].function, &*frames[0].location.file), ("capture", "woven.rules"));
    assert_eq!((&*frames[1].location.file, &frames[1].location.generated), (file!(), &None));
}

#[test]
fn guards_lead_to_the_origin_of_each_clause() {
    let findings = panics(&[|| calls_guarded(0), || calls_guarded(10)]);
    assert_eq!(source_lines(&findings), ["positive", "limit"]);
    let inner = findings[1].explanation.as_ref().unwrap().inner.as_ref().unwrap();
    assert_eq!(inner.location.as_ref().unwrap().snippet.as_ref().unwrap().text, "small");
    for finding in &findings {
        assert_eq!(finding.stack.frames[0].location.file, "woven.rules");
        assert!(finding.related.iter().all(|step| step.location.file == "woven.rules"));
    }
    let listed = diagnose::guards().find(|guard| guard.text().starts_with("n > 0")).unwrap();
    assert_eq!(listed.location().snippet.unwrap().text, "positive");
}
