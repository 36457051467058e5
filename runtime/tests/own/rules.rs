//! Declaring rules, and emitting their findings.

use diagnose::{Edge, Graph, Level, Location, Node, Rule, Stack, collect, diagnose};

diagnose::rule! {
    /// An order asks for
    /// a negative quantity.
    ///
    /// Returns belong in a credit note.
    pub NEGATIVE_QUANTITY(order: &str, quantity: i64) {
        level: warning,
        help_url: "https://example.com/rules#negative",
        tags: ["data", "orders"],
        message: "order {order:?} asks for {quantity:+} {{items}}",
    }

    /// The file has no rows.
    pub EMPTY_FILE { id: "IMP/002", name: "NoRows", level: none }

    #[cfg(any())]
    EMPTY_FILE { id: "IMP/002" }
}

#[test]
fn a_declaration_fills_in_the_rule() {
    let rule: &Rule = &NEGATIVE_QUANTITY;
    assert_eq!((&*rule.id, &*rule.name), ("negative-quantity", "NegativeQuantity"));
    assert_eq!(rule.summary, "An order asks for a negative quantity.");
    assert_eq!(rule.description, "Returns belong in a credit note.");
    assert_eq!(rule.help_url.as_deref(), Some("https://example.com/rules#negative"));
    assert_eq!(*rule.tags, ["data", "orders"]);
    assert_eq!((&*EMPTY_FILE.name, EMPTY_FILE.level), ("NoRows", Level::None));
}

#[test]
fn rules_are_listed_whether_or_not_they_fire() {
    diagnose::rule!(NEVER_USED {});
    let ids: Vec<_> = diagnose::rules().unwrap().iter().map(|rule| &*rule.id).collect();
    assert!(ids.is_sorted());
    assert!(["IMP/002", "never-used", "panic"].iter().all(|id| ids.contains(id)), "{ids:?}");
}

#[test]
fn a_finding_is_located_at_its_caller_and_has_its_rules_level() {
    let (findings, line) = (collect(|| NEGATIVE_QUANTITY.finding("A-17", -3).emit()), line!());
    let finding = findings.assert_fired(NEGATIVE_QUANTITY);
    assert_eq!(finding.message, r#"order "A-17" asks for -3 {items}"#);
    assert_eq!((&*finding.location.file, finding.location.line), (file!(), line));
    assert_eq!(finding.level, Level::Warning);
}

#[test]
fn a_finding_carries_places_steps_and_a_graph() {
    let row = |line| Location::new("orders.csv", line);
    let node = |label: &str| Node { label: label.into(), location: None };
    let edge = |to| Edge { from: 0, to, label: String::new() };
    let graph = Graph {
        description: "columns".into(),
        nodes: vec![node("price"), node("token=abc123")],
        edges: vec![edge(1), edge(2)],
    };
    let findings = collect(|| {
        let draft = EMPTY_FILE.finding().at(row(7).at_column(3)).level(Level::Error);
        draft.step(row(1), "opened").related(row(2), "header").note("hint").graph(graph).emit();
    });
    let finding = findings.assert_fired("IMP/002");
    assert_eq!(finding.message, "The file has no rows.");
    assert_eq!(finding.location.to_string(), "orders.csv:7:3");
    assert_eq!((&finding.steps[0].location, &*finding.related[0].message), (&row(1), "header"));
    assert_eq!(finding.notes[0].text, "hint");
    let graph = finding.graph.as_ref().unwrap();
    assert_eq!((&*graph.nodes[1].label, &*graph.edges), ("token=[redacted]", &[edge(1)][..]));
    assert!(findings.has_errors());
}

#[test]
fn places_tell_findings_apart_unless_a_key_does() {
    let rule = Rule::new("from-config", Level::Note, "A rule that was read from a file.");
    let at = |line| rule.finding("bad").at(Location::new("a.csv", line));
    let findings = collect(|| [at(1), at(2), at(3).key("A"), at(4).key("A")].map(|it| it.emit()));
    let prints: Vec<_> = findings.iter().map(|finding| finding.fingerprint()).collect();
    assert_ne!(prints[0], prints[1]);
    assert_eq!(prints[2], prints[3]);
}

#[test]
fn a_suppressed_finding_is_kept_and_fails_nothing() {
    let findings = collect(|| EMPTY_FILE.finding().level(Level::Error).suppress("holiday").emit());
    assert_eq!(findings[0].suppression.as_deref(), Some("holiday"));
    findings.assert_not_fired(EMPTY_FILE);
    assert!(!findings.has_errors());
}

#[test]
#[should_panic(expected = "rule `panic` did not fire; findings: 1\n  none[IMP/002] at ")]
fn a_failed_assertion_lists_what_did_fire() {
    collect(|| EMPTY_FILE.finding().emit()).assert_fired(Rule::PANIC);
}

#[test]
#[should_panic(expected = "rule `IMP/002` fired at ")]
fn an_unwanted_finding_is_named() {
    collect(|| EMPTY_FILE.finding().emit()).assert_not_fired(EMPTY_FILE);
}

#[diagnose(report, rule = NEGATIVE_QUANTITY)]
fn filed() -> Result<(), &'static str> {
    Err("refused")
}

#[diagnose(report, rule = NEGATIVE_QUANTITY, level = note)]
fn filed_lower() -> Result<(), &'static str> {
    Err("refused")
}

#[test]
fn a_function_files_its_failures_under_a_rule() {
    let findings = collect(|| (filed(), filed_lower()));
    let filed: Vec<_> = findings.iter().map(|finding| (&finding.rule, finding.level)).collect();
    assert_eq!(filed, [(&*NEGATIVE_QUANTITY, Level::Warning), (&*NEGATIVE_QUANTITY, Level::Note)]);
}

#[diagnose(suppress = "known")]
fn excused(_row: u32) {
    EMPTY_FILE.finding().stack(Stack::capture(0, None)).emit();
}

#[test]
fn a_finding_in_an_annotated_function_has_its_snippet_and_suppression() {
    let finding = &collect(|| excused(7))[0];
    assert_eq!(finding.suppression.as_deref(), Some("known"));
    assert!(finding.location.snippet.as_ref().unwrap().text.contains("EMPTY_FILE.finding()"));
    assert_eq!(finding.stack.frames[0].to_string(), "rules::excused(_row: 7)");
    assert!(finding.anchor.contains("excused"), "{}", finding.anchor);
}
