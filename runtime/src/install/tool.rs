//! In builds made by the tool, opts in before `main`, or gives the inventory instead of running it.

use std::io::{self, Write};
use std::{env, fs, process};

use crate::record::{Inventory, Listed, Process};
use crate::site::Function;

// SAFETY: these sections hold pointers to C functions that the loader calls before `main`. Some
// loaders pass arguments, which the C convention lets a function ignore.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCV"))]
#[cfg_attr(not(any(windows, target_vendor = "apple")), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = before_main;

/// Without link-time optimization, this runs after the constructors that register rules, since
/// their crates depend on this one.
extern "C" fn before_main() {
    let process = Process::current();
    if is_part_of_a_build(&process.program) {
        return;
    }
    if let Some(file) = env::var_os(Inventory::VARIABLE) {
        let written = inventory().encode().and_then(|bytes| fs::write(file, bytes));
        let written = written.inspect_err(|error| _ = writeln!(io::stderr(), "{error}"));
        process::exit(written.is_err().into());
    }
    if process.is_doc_test() {
        let _ = io::stderr().write_all((process.doc_test_marker() + "\n").as_bytes());
    }
    super::install();
    // The process may never reach its exit. Constructors may not have listed every guard yet.
    if !cfg!(feature = "inventory-backend") {
        super::outputs::cover_guards();
    }
}

/// Whether this is a build script, or a compiler that has loaded a proc macro.
fn is_part_of_a_build(program: &str) -> bool {
    let program = program.strip_suffix(".exe").unwrap_or(program);
    ["rustc", "rustdoc", "clippy-driver"].contains(&program)
        || program.replace('-', "_").starts_with("build_script_")
}

fn inventory() -> Inventory {
    let (rules, wanted) = (crate::rules(), std::env::var(Inventory::UNIT_VARIABLE).ok());
    Inventory {
        functions: crate::functions().map(|it| listed(it, wanted.as_deref())).collect(),
        guards: crate::guards().map(Into::into).collect(),
        faults: rules.as_ref().err().map(ToString::to_string).into_iter().collect(),
        rules: rules.unwrap_or_default().iter().map(|rule| (*rule).clone()).collect(),
    }
}

fn listed(function: &Function, wanted: Option<&str>) -> Listed {
    Listed {
        name: function.name().into(),
        path: function.path().into(),
        location: function.location(),
        signature: function.signature(),
        unit: wanted.filter(|name| function.is_named(name)).map(|_| function.unit().to_json()),
    }
}
