//! The HTML page, in a real browser.

use std::fs;
use std::path::Path;

use diagnose::record::Coverage;
use diagnose::{Diagnostic, Edge, Graph, Level, Location, Node};
use fastrand::Rng;
use serde_json::json;

use crate::browser::Browser;
use crate::samples::{EVERY_TEXT, HOSTILE, everything};
use crate::sandbox::{self, Sandbox, finding};

const PAGE: &str = "target/diagnose/report.html";
const SELECTED: &str = "#detail h2";

fn page_of(findings: &[Diagnostic]) -> (Sandbox, Browser) {
    let sandbox = Sandbox::new();
    sandbox.record("in", findings);
    sandbox.run("report --from in").said(0, "report.html");
    let browser = Browser::open(&sandbox.path(PAGE));
    (sandbox, browser)
}

/// Keeps a picture in the target folder's `tmp`, for people to look at.
fn photograph(page: &mut Browser, name: &str) {
    fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), page.picture()).unwrap();
}

#[test]
fn the_same_records_give_the_same_page_without_this_machines_paths() {
    let [first, second] = [(); 2].map(|()| {
        let sandbox = Sandbox::new();
        sandbox.record("in", &[everything(str::to_owned), finding("a", 1, Level::Note)]);
        sandbox.run("report --from in --html out/page.html").said(0, "out/page.html");
        sandbox.read("out/page.html")
    });
    assert_eq!(first, second);
    assert!(first.contains("inner-value") && first.contains("1 note; 1 suppressed"));
}

#[test]
#[ignore = "needs Chromium"]
fn every_part_of_a_finding_is_shown() {
    let (_sandbox, mut page) = page_of(&[everything(str::to_owned)]);
    let shown = page.texts("#detail").concat();
    EVERY_TEXT.split(' ').for_each(|text| assert!(shown.contains(text), "{text}"));
    assert!(shown.contains("spawned from spawner") && shown.contains("called by caller"));
    page.resize(1280, 1500);
    photograph(&mut page, "page-everything.png");
    page.assert_calm();
}

#[test]
#[ignore = "needs Chromium"]
fn a_real_failure_is_marked_and_its_slice_shaded_in_light_and_dark() {
    let sandbox = Sandbox::new();
    let file = sandbox.path("report.html");
    crate::own::report(&format!("--html {} -- run --bin sliced", file.display()));

    let mut page = Browser::open(&file);
    let lines = |page: &mut Browser, selector| {
        Vec::from_iter(page.texts(selector).iter().map(|line| line.trim().to_owned()))
    };
    assert_eq!(lines(&mut page, ".lines .failing"), ["let percent = DISCOUNTS[column];"]);
    let slice = ["fn price(cents: i64, tier: usize) -> i64 {", "let column = tier + 1;"];
    assert_eq!(lines(&mut page, ".lines .slice"), slice);
    let nodes = [
        "argument tier",
        "global DISCOUNTS",
        "let column = tier + 1;",
        "let percent = DISCOUNTS[column];",
    ];
    assert_eq!(page.texts(".picture rect + text"), nodes);
    assert_eq!(page.texts(".hop .values dd")[..2], ["350", "2"]);

    let paper = "getComputedStyle(document.body).backgroundColor";
    let [light, dark] = ["light", "dark"].map(|scheme| {
        page.prefer(scheme);
        photograph(&mut page, &format!("page-{scheme}.png"));
        page.eval(paper)
    });
    assert!(light == "rgb(255, 255, 255)" && dark != light);
    page.eval("document.getElementById('theme').click()");
    assert_eq!(page.eval(paper), light);

    page.resize(380, 800);
    photograph(&mut page, "page-narrow.png");
    assert_eq!(page.eval("document.documentElement.scrollWidth"), 380);
    page.assert_calm();
}

#[test]
#[ignore = "needs Chromium"]
fn a_real_crash_shows_its_stack_and_the_calls_just_before() {
    let sandbox = Sandbox::new();
    for (command, recording, headline, function) in [
        ("test --bin flight", "memory", "stack overflow", "descend"),
        ("run --bin flight kill", "file", "the process was killed", "give_up"),
    ] {
        let file = sandbox.path(&format!("{recording}.html"));
        let arguments = format!("report --html {} -- {command}", file.display());
        sandbox::run_on(&crate::own::PROJECT, &arguments, &[("DIAGNOSE_RECORD", recording)]);
        let mut page = Browser::open(&file);
        page.resize(1280, 1300);
        photograph(&mut page, &format!("page-crash-{recording}.png"));
        assert!(page.texts(SELECTED)[0].starts_with(headline));
        let calls = page.texts(".hop b");
        assert_eq!(calls[0], function);
        // The deepest level tells how many calls there are, of which twelve are in sight.
        if let [summary] = &page.texts(".hops summary")[..] {
            let deepest: usize = page.texts(".hop dd")[0].parse().unwrap();
            assert_eq!(*summary, format!("{} more calls", deepest + 1 - calls.len()));
        }
        assert!(page.texts(".recent code")[0].starts_with("weigh(parcel: 1, label: "));
        page.assert_calm();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn values_stay_text() {
    let markup = "</noscript></title></script><script>document.title=1</script><!--\"'&amp;";
    let mut hostile = everything(|name| format!("{name}{markup}{HOSTILE}"));
    hostile.rule.help_url = Some("javascript:document.title=1".into());
    (hostile.rule.id, hostile.rule.summary) = (markup.into(), markup.into());
    let (sandbox, mut page) = page_of(&[hostile]);

    assert!(page.texts(SELECTED)[0].starts_with(&format!("message{markup}\\u{{1b}}[2J")));
    let added = "document.querySelectorAll('img, script:not([type]), #detail a').length";
    assert_eq!(page.eval(added), 0);
    assert!(!sandbox.read(PAGE).contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']));
    page.press("/ < i m g");
    assert_eq!(page.texts("#shown"), ["1 of 1"]);
    page.assert_calm();

    // Without scripts, all findings stand one below the other.
    page.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    page.visit(&sandbox.path(PAGE));
    let root = page.call("DOM.getDocument", json!({}))["root"]["nodeId"].take();
    for (selector, count) in [("article", 1), ("img", 0), ("script", 1)] {
        let found =
            page.call("DOM.querySelectorAll", json!({"nodeId": root, "selector": selector}));
        assert_eq!(found["nodeIds"].as_array().unwrap().len(), count, "{selector}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_reaches_findings_filters_and_guards() {
    let sandbox = Sandbox::new();
    let guard = |line: u32, evaluated, failed| Coverage {
        id: line.into(),
        text: format!("n > {line}"),
        kind: "requires".into(),
        function: "price".into(),
        location: Location::new("src/lib.rs", line),
        evaluated,
        failed,
    };
    let mut violated = finding("pear", 2, Level::Error);
    violated.explanation = Some(Default::default());
    let findings = [finding("apple", 1, Level::Error), violated, finding("plum", 3, Level::Note)];
    let guards = [guard(1, true, false), guard(2, true, true), guard(3, false, false)];
    sandbox.record("in", &findings).guards(guards).unwrap();
    sandbox.run("report --from in");

    let mut page = Browser::open(&sandbox.path(PAGE));
    for (keys, selected, shown) in [
        ("j", "pear", 3),
        ("End", "plum", 3),
        ("ArrowUp k", "apple", 3),
        ("/ P l u", "plum", 1),
        ("Escape Home", "apple", 3),
        // From the search, past the theme and `error`, to `note`.
        ("/ Tab Tab Tab Enter", "plum", 1),
        ("Enter / - p l Enter", "pear", 1),
    ] {
        page.press(keys);
        assert_eq!(page.texts(SELECTED), [selected], "{keys}");
        assert_eq!(page.texts("[role=option]").len(), shown, "{keys}");
    }
    page.press("/ Escape k Enter");
    assert_eq!(page.eval("document.activeElement.id"), "detail");

    page.press("g");
    assert_eq!(page.texts("#guards h2"), ["2 of 3 guards ran"]);
    assert_eq!(page.texts("#guards td .level"), ["failed", "never ran", "held"]);
    photograph(&mut page, "page-guards.png");
    page.press("Tab Tab Enter");
    assert_eq!(page.texts("#guards td .level"), ["never ran"]);
    page.press("Enter Tab Tab Enter");
    assert_eq!(page.texts(SELECTED), ["pear"]);
    page.assert_calm();
}

#[test]
#[ignore = "needs Chromium"]
fn five_thousand_findings_are_searched_while_few_are_elements() {
    let findings = Vec::from_iter((1..=5_000).map(|n| {
        let mut finding = everything(|name| format!("{name}-{n}."));
        (finding.suppression, finding.location.file) = (None, format!("src/{n:04}.rs"));
        finding
    }));
    let (_sandbox, mut page) = page_of(&findings);
    page.press("End");
    assert_eq!(page.texts(SELECTED), ["message-5000."]);
    assert_eq!(page.texts("#shown"), ["5000 of 5000"]);
    assert!(page.eval("document.querySelectorAll(':not(noscript)').length").as_u64() < Some(1_000));
    page.press("/ u e - 4 7 1 1 .");
    assert_eq!(page.texts(SELECTED), ["message-4711."]);
    page.assert_calm();
}

#[test]
#[ignore = "needs Chromium"]
fn no_nodes_overlap_or_leave_the_picture_in_any_graph() {
    let mut random = Rng::with_seed(7);
    let findings = Vec::from_iter((0..20).map(|line| {
        let count = 2 + random.usize(..30);
        let node = |_| Node { label: "wide 語 ".repeat(random.usize(..12)), location: None };
        let nodes = (0..count).map(node).collect();
        let edge = |_| Edge {
            from: random.usize(..count),
            to: random.usize(..count),
            label: "x".repeat(random.usize(..9)),
        };
        let edges = (0..count * 3 / 2).map(edge).collect();
        let mut finding = finding(&line.to_string(), line, Level::Error);
        finding.graph = Some(Graph { description: "Any".into(), nodes, edges });
        finding
    }));
    let (_sandbox, mut page) = page_of(&findings);
    let is_tidy = "{
        const [all, ...nodes] = [...document.querySelectorAll('.picture svg, .picture rect')]
            .map(it => it.getBoundingClientRect());
        const apart = (a, b) => a === b || a.top != b.top || a.right < b.left || b.right < a.left;
        return nodes.length > 1 && nodes.every(a => nodes.every(b => apart(a, b))
            && all.left <= a.left && a.right <= all.right && a.bottom <= all.bottom);
    }";
    for finding in &findings {
        assert_eq!(page.eval(is_tidy), true, "{:?}", finding.graph);
        page.press("j");
    }
}
