//! Who wrote a record file.

use std::path::PathBuf;
use std::{env, fs, io, process};

use serde::{Deserialize, Serialize};

use super::stored::is_default;

const DOC_TEST_MARKER: &str = "diagnose: doc test in process ";

/// What lets the tool match a process with a test runner's output. It holds no arguments and no
/// folders, which could be secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Process {
    /// Its process id.
    pub id: u32,
    /// The file name of its executable.
    pub program: String,
    /// The file name of its parent's executable, where the system tells.
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<String>,
    /// The package for which cargo ran it.
    #[serde(skip_serializing_if = "is_default")]
    pub package: Option<String>,
    /// The binary id and the name of the test for which nextest ran it.
    #[serde(skip_serializing_if = "is_default")]
    pub nextest: Option<(String, String)>,
}

impl Process {
    /// The calling process.
    pub fn current() -> Self {
        let variable = |name| env::var(name).ok();
        Self {
            id: process::id(),
            program: file_name(env::current_exe()).unwrap_or_default(),
            parent: parent_id().and_then(|id| file_name(fs::read_link(format!("/proc/{id}/exe")))),
            package: variable("CARGO_PKG_NAME"),
            nextest: variable("NEXTEST_BINARY_ID").zip(variable("NEXTEST_TEST_NAME")),
        }
    }

    /// Whether rustdoc built it from an example in a doc comment.
    pub fn is_doc_test(&self) -> bool {
        self.program.strip_suffix(".exe").unwrap_or(&self.program) == "rust_out"
    }

    /// The line that a doc test prints in a build of the tool. Rustdoc shows it with the test's
    /// name if the test fails, and nothing else relates that name to a process.
    pub fn doc_test_marker(&self) -> String {
        format!("{DOC_TEST_MARKER}{}", self.id)
    }

    /// The process id in a [`doc_test_marker`](Self::doc_test_marker).
    pub fn id_in_doc_test_marker(line: &str) -> Option<u32> {
        line.strip_prefix(DOC_TEST_MARKER)?.parse().ok()
    }
}

fn file_name(path: io::Result<PathBuf>) -> Option<String> {
    Some(path.ok()?.file_name()?.to_string_lossy().into_owned())
}

fn parent_id() -> Option<u32> {
    cfg_select! {
        target_os = "linux" => Some(std::os::unix::process::parent_id()),
        _ => None,
    }
}
