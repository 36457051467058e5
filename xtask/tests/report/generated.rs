//! Generated code in a real project: the example's own build script, with other rules.

use std::fs;
use std::path::Path;

use crate::sandbox::{Ran, Sandbox, run, tool};

const EXAMPLE: &str = "../examples/generated";

fn project() -> Sandbox {
    let (sandbox, runtime) = (Sandbox::new(), Path::new("../runtime").canonicalize().unwrap());
    sandbox.write("Cargo.toml", "[workspace]\nmembers = [\"a b, é\"]\nresolver = \"3\"\n");
    sandbox.write("Cargo.lock", fs::read("../Cargo.lock").unwrap());
    let dependency = format!("diagnose = {{ path = {runtime:?} }}");
    sandbox.write(
        "a b, é/Cargo.toml",
        format!(
            "[package]\nname = \"parcels\"\nedition = \"2024\"\n\
             [dependencies]\n{dependency}\n[build-dependencies]\n{dependency}\n"
        ),
    );
    for (from, to) in
        [("build.rs", "build.rs"), ("main.rs", "src/main.rs"), ("shipping.rules", "shipping.rules")]
    {
        sandbox.write(&format!("a b, é/{to}"), fs::read(Path::new(EXAMPLE).join(from)).unwrap());
    }
    sandbox
}

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    let (mut command, sarif) = (tool(&sandbox.path("")), sandbox.path("report.sarif"));
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    run(
        command.args(["report", "--sarif", "report.sarif"]).args(arguments).args(["--", "run"]),
        &sarif,
    )
}

fn edit(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let (file, text) = (format!("a b, é/{file}"), sandbox.read(&format!("a b, é/{file}")));
    assert!(text.contains(from), "{from}");
    sandbox.write(&file, text.replace(from, to));
}

#[test]
fn failures_and_compiler_errors_point_at_the_rule() {
    let sandbox = project();
    for arguments in [&[][..], &["--all"]] {
        let ran = report(&sandbox, arguments);
        ran.said(0, "--> a b, é/shipping.rules:5:11")
            .said(0, "5 | heavy:    (grams / boxes)")
            .said(0, "in heavy(grams: 800, boxes: 0)")
            .said(0, "quote(order: \"A-18\"");
        let related = ran.each("/relatedLocations/0/physicalLocation/artifactLocation/uri");
        assert!(related[0].as_str().unwrap().ends_with("out/shipping.rs"));
    }

    // Without the attribute, and behind characters whose width is not one column.
    edit(&sandbox, "build.rs", "#[diagnose::diagnose]", "");
    edit(&sandbox, "build.rs", "out.write(\"    \")", "out.write(\"\\t/* 漢字 */ \")");
    report(&sandbox, &[]).said(0, "--> a b, é/shipping.rules:5:11");

    // The compiler's line may reach the tool in pieces.
    let main = sandbox.read("a b, é/src/main.rs");
    sandbox.write(
        "a b, é/src/main.rs",
        r#"fn main() {
        for piece in [" ", "--> ", env!("OUT_DIR"), "/shipping.rs:9:17\n"] {
            eprint!("{piece}");
            std::thread::sleep(std::time::Duration::from_millis(30));
        }
    }"#,
    );
    report(&sandbox, &[]).said(0, " --> a b, é/shipping.rules:4:17\n");
    sandbox.write("a b, é/src/main.rs", main);

    edit(&sandbox, "shipping.rules", "490 + grams", "490 + gram");
    report(&sandbox, &[])
        .said(101, "`gram` in this scope\n --> a b, é/shipping.rules:4:17\n")
        .said(101, "4 | postage:  490 + gram / 10\n  |                 ^\n");
}
