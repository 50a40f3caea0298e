//! Builds the `mcpguard` binary.

use std::path::PathBuf;
use std::process::Command;

use crate::python::{Outcome, workspace};

/// Builds the debug binary, and returns its path.
pub(crate) fn build() -> Outcome<PathBuf> {
    Ok(build_with(&[])?.join("debug/mcpguard"))
}

/// Runs `cargo build` with these options, and returns the target folder.
pub(crate) fn build_with(options: &[&str]) -> Outcome<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    // `cargo run` sets these for xtask. Some build scripts watch them, and would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo.arg("build").args(options).current_dir(workspace());
    let status = cargo.status()?;
    if !status.success() {
        return Err(format!("`cargo build` failed ({status})").into());
    }
    // This program is TARGET/debug/xtask.
    let xtask = std::env::current_exe()?;
    Ok(xtask.ancestors().nth(2).ok_or("no target folder")?.into())
}
