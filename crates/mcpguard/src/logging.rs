//! Logs, which go to standard error since standard output may carry MCP.

use std::io::IsTerminal;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Libraries that log whole messages, arguments and results included.
const SILENCED: [&str; 2] = ["rmcp", "russh"];

/// Logs at the level in `MCPGUARD_LOG`, or else at `default`.
pub(crate) fn start(default: LevelFilter) {
    let level = std::env::var("MCPGUARD_LOG")
        .ok()
        .and_then(|level| level.parse().ok());
    let filter = Targets::new()
        .with_default(level.unwrap_or(default))
        .with_targets(SILENCED.map(|library| (library, LevelFilter::OFF)));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
}
