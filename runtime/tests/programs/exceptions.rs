//! Pins each exception that the manual lists, and its way out.

use crate::project::{Project, Ran};

fn run(name: &str, text: &str) -> Ran {
    let project = Project::new("exceptions", "2024", "");
    let text = format!("#![allow(unused)]\nuse diagnose::diagnose;\n{text}");
    project.write(&format!("src/bin/{name}.rs"), &text).cargo(&format!("run --bin {name}"))
}

/// Runs `text` as it is, and with the way out in the place of `/*OUT*/`.
fn before_and_after(name: &str, text: &str, way_out: &str) -> Ran {
    run(&format!("{name}_out"), &text.replace("/*OUT*/", way_out)).ended(0);
    run(name, text)
}

#[test]
fn debug_only_for_static_in_a_type_with_type_arguments() {
    let text = "struct View<'a, T>(&'a T);
        impl<T> std::fmt::Debug for View<'static, T> {
            fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { Ok(()) }
        }
        #[diagnose(/*OUT*/)] fn read(view: &View<'_, u8>) {}
        fn main() {}";
    before_and_after("static_debug", text, "skip(view)").ended(101).said("'static");
}

#[test]
fn track_caller_inherited_from_a_trait_with_an_exit_in_a_macro() {
    let text = "macro_rules! bail { ($line:expr) => { return Err($line) } }
        trait Check { #[track_caller] fn check(&self) -> Result<(), u32>; }
        impl Check for () {
            #[diagnose] /*OUT*/
            fn check(&self) -> Result<(), u32> { bail!(std::panic::Location::caller().line()) }
        }
        fn main() { assert_eq!(().check(), Err(line!())); }";
    before_and_after("inherited_caller", text, "#[track_caller]").ended(101).said("assertion");
}

#[test]
fn a_const_fn_is_listed_and_has_no_frame() {
    let text = r#"#[diagnose] const fn share(people: u32) -> u32 { 9 / people }
        #[diagnose] fn main() { assert!(diagnose::function("share").is_some()); share(0); }"#;
    run("const_fn", text).said("divide by zero").said("in main()").never_said("in share(");
}

#[test]
fn a_module_in_a_file_inside_an_annotated_module() {
    let text =
        r#"#[diagnose] mod outer { #[path = "../../../Cargo.toml"] mod inner; } fn main() {}"#;
    run("file_module", text).ended(101).said("E0658");
}

#[test]
fn async_functions_nest_less_deeply() {
    let chain = |depth: usize| {
        let calls =
            (0..depth).map(|n| format!("#[diagnose] async fn f{n}() {{ f{}().await }}\n", n + 1));
        format!(
            "{} async fn f{depth}() {{}} fn main() {{ let _ = Box::pin(f0()); }}",
            calls.collect::<String>()
        )
    };
    run("nested_25", &chain(25)).ended(0);
    run("nested_40", &chain(40)).ended(101).said("recursion_limit");
}

#[test]
fn debug_that_takes_a_lock_which_a_caller_holds() {
    let text = r#"static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
        struct Locking;
        impl std::fmt::Debug for Locking {
            fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                LOCK.try_lock().map(drop).map_err(|_| std::process::exit(3))
            }
        }
        #[diagnose(/*OUT*/)] fn fail(value: &Locking) -> Result<(), u8> { Err(1) }
        #[diagnose] fn main() { let _held = LOCK.lock(); let _ = fail(&Locking); }"#;
    before_and_after("locking_debug", text, "skip(value)").ended(3);
}

#[test]
fn an_error_impl_only_for_static_behind_an_alias() {
    let text = r#"#[derive(Debug)] struct Full<T>(T);
        impl<T> std::fmt::Display for Full<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { f.write_str("full") }
        }
        impl<T: std::fmt::Debug + 'static> std::error::Error for Full<T> {}
        type Stored<T> = Result<(), Full<T>>;
        #[diagnose(/*OUT*/)] fn store(text: &str) -> Stored<&str> { Err(Full(text)) }
        fn main() {}"#;
    before_and_after("static_error", text, "ignore").ended(101).said("'static");
}

#[test]
fn a_macro_that_names_its_function_sees_a_closure() {
    let text = r#"macro_rules! here { () => {{ fn f() {} std::any::type_name_of_val(&f) }} }
        #[diagnose(/*OUT*/)] fn name() -> Result<&'static str, ()> { Ok(here!()) }
        fn main() { assert!(name().unwrap().ends_with("name::f")); }"#;
    before_and_after("function_name", text, "ignore").ended(101).said("assertion");
}

#[test]
fn an_async_function_that_returns_a_closure_and_has_a_macro_has_no_frame() {
    let text = r#"macro_rules! give_up { () => { panic!("no handler") } }
        #[diagnose] async fn handler() -> impl Fn(u8) { if true { give_up!() } |_| {} }
        #[diagnose] fn main() {
            assert!(diagnose::function("handler").is_some());
            std::pin::pin!(handler()).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        }"#;
    run("async_closure", text).said("no handler").said("in main()").never_said("in handler(");
}
