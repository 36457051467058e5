//! Finds the name under which the user's crate knows the runtime.

use std::env;
use std::path::Path;
use std::sync::LazyLock;

/// Cargo passes each dependency as `--extern NAME=…/libPACKAGE-HASH.rlib`, renamed or not.
pub static NAME: LazyLock<String> = LazyLock::new(|| {
    let arguments = env::args_os().filter_map(|argument| argument.into_string().ok());
    let names: Vec<String> = arguments
        .filter_map(|argument| {
            let (name, file) = argument.split_once('=')?;
            let is_runtime = Path::new(file).file_name()?.to_str()?.starts_with("libdiagnose-");
            is_runtime.then(|| name.to_owned())
        })
        .collect();
    match names.as_slice() {
        [renamed] => renamed.clone(),
        _ => "diagnose".to_owned(),
    }
});
