//! Builds the `mcpguard` binary.

use std::path::PathBuf;
use std::process::Command;

use crate::python::{Outcome, workspace};

/// Builds the debug binary, and returns its path.
pub(crate) fn build() -> Outcome<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    // `cargo run` sets these for xtask. Some build scripts watch them, and would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    let status = cargo.arg("build").current_dir(workspace()).status()?;
    if !status.success() {
        return Err(format!("`cargo build` failed ({status})").into());
    }
    Ok(std::env::current_exe()?.with_file_name("mcpguard"))
}
