//! How the tool writes files and speaks to its user.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path};

use anyhow::{Context, Result};

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
pub fn replace<T>(path: &Path, write: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
    let attempt = || {
        // A rename would replace a device or a pipe instead of writing to it.
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return write(&mut File::create(path)?);
        }
        let path = path.canonicalize().or_else(|_| path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        let written = write(file.as_file_mut())?;
        file.persist(&path)?;
        Ok(written)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Prints `label: text` to standard error. The text may come from anywhere.
pub fn say(label: &str, text: impl Display) {
    let text = text.to_string();
    let lines: Vec<_> = text.trim_end().lines().map(diagnose::terminal::escape).collect();
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n  "));
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
