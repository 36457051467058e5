//! Tells builds made by the tool from all others.

fn main() {
    println!("cargo::rerun-if-env-changed=DIAGNOSE_TOOL_BUILD");
    if std::env::var_os("DIAGNOSE_TOOL_BUILD").is_some() {
        println!("cargo::rustc-cfg=diagnose_tool");
    }
}
