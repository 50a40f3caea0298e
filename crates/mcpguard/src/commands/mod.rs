//! One module for each subcommand, and what they share.

pub(crate) mod check;
pub(crate) mod demo;
pub(crate) mod redact;
pub(crate) mod token;
pub(crate) mod worker;

use std::path::Path;

use fastmcp_worker::Settings;
use serde_json::Value;

use crate::failure::{Failure, Outcome};

/// Runs a command that needs the async runtime.
pub(crate) fn serve(command: impl Future<Output = Outcome>) -> Outcome {
    #[cfg(unix)]
    allow_more_open_files();
    let runtime = tokio::runtime::Runtime::new()?;
    runtime.spawn(give_memory_back());
    let outcome = runtime.block_on(command);
    // A blocked read of standard input would otherwise keep the process alive.
    runtime.shutdown_background();
    outcome
}

/// mimalloc returns freed memory only while it is busy, so an idle server would stay at its peak.
async fn give_memory_back() {
    loop {
        tokio::time::sleep(std::time::Duration::from_secs(4)).await;
        mimalloc::collect(true);
    }
}

/// Each device and each client takes a descriptor, and the usual soft limit is 256 or 1,024.
#[cfg(unix)]
fn allow_more_open_files() {
    use rustix::process::{Resource, getrlimit, setrlimit};
    /// The most that macOS grants.
    const WANTED: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit
        .current
        .map(|soft| soft.max(WANTED.min(limit.maximum.unwrap_or(WANTED))));
    // If this fails, the SSH pool stays smaller.
    _ = setrlimit(Resource::Nofile, limit);
}

/// Resolves on Ctrl-C or SIGTERM.
async fn stop_signal() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            interrupted = tokio::signal::ctrl_c() => interrupted,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}

/// The worker settings in a `--config` file, or the defaults.
fn worker_settings(config: Option<&Path>) -> Result<Settings, Failure> {
    let source = config
        .map(norfab_inventory::read_file)
        .transpose()?
        .unwrap_or(Value::Null);
    let origin = config
        .map(|path| path.display().to_string())
        .unwrap_or_default();
    Settings::parse(source).map_err(|source| Failure::Settings { origin, source })
}
