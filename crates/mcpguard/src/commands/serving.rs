//! Running a gate: the runtime, the address, and when to stop.

use std::sync::Arc;

use gate_store::Tokens;
use mcp_gate::{Backend, Gate, HttpServer, HttpSettings};
use tokio::runtime::Builder;

use crate::failure::Failure;

/// `HOST:PORT`, or a port alone on loopback.
#[derive(Clone)]
pub(super) struct Listen {
    host: String,
    port: u16,
}

impl Listen {
    pub(super) fn apply(self, http: &mut HttpSettings) {
        (http.host, http.port) = (self.host, self.port);
    }
}

impl std::str::FromStr for Listen {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let port = port
            .parse()
            .map_err(|_| "expected HOST:PORT, such as 127.0.0.1:8001")?;
        Ok(Self {
            host: if host.is_empty() {
                HttpSettings::default().host
            } else {
                host.to_owned()
            },
            port,
        })
    }
}

pub(crate) enum Threads {
    /// For light work, where each further thread costs memory and hand-overs, and gains nothing.
    One,
    Many,
}

/// Runs a command that needs the async runtime.
pub(crate) fn block_on<T>(
    threads: Threads,
    command: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    #[cfg(unix)]
    allow_more_open_files();
    let mut builder = match threads {
        Threads::One => Builder::new_current_thread(),
        Threads::Many => Builder::new_multi_thread(),
    };
    let runtime = builder.enable_all().build()?;
    runtime.spawn(give_memory_back());
    let outcome = runtime.block_on(command);
    // A blocked read of standard input would otherwise keep the process alive.
    runtime.shutdown_background();
    outcome
}

/// Once `ready`, serves over HTTP, or on stdio if there is no server, until told to stop.
pub(super) async fn serve<B: Backend>(
    gate: Arc<Gate<B>>,
    server: Option<HttpServer>,
    tokens: Tokens,
    ready: impl Future<Output = ()>,
) -> Result<(), Failure> {
    let serving = async {
        without_leftovers(ready).await;
        let Some(server) = server else {
            return mcp_gate::serve_stdio(gate).await;
        };
        tracing::info!("serving MCP at {}", server.url());
        match server.serve(gate, tokens).await {}
    };
    tokio::select! {
        served = serving => Ok(served?),
        signalled = stop_signal() => Ok(signalled?),
    }
}

/// Discovery parses and drops megabytes. Were that memory reused before it is returned, what stays
/// would be spread thinly over it, and keep it all resident.
async fn without_leftovers(start: impl Future<Output = ()>) {
    use mimalloc::sys::mi_option_purge_delay as PURGE_DELAY;
    let usual = mimalloc::option_get(PURGE_DELAY);
    mimalloc::option_set(PURGE_DELAY, 0);
    start.await;
    mimalloc::option_set(PURGE_DELAY, usual);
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
