//! One connection to one server, in whichever protocol era it speaks.

mod answers;
mod calls;
mod child;
mod http;
mod lines;
mod subscriptions;
mod tap;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use rmcp::model::{ClientRequest, ErrorCode, ProtocolVersion, ServerCapabilities, ServerResult};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, PeerRequestOptions,
    RunningService,
};
use rmcp::transport::Transport;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub(crate) use self::calls::{Event, Question, Running, can_answer};
pub(crate) use self::child::Command;
pub use self::http::http_client;
pub(crate) use self::lines::MALFORMED;
pub(crate) use self::tap::Hooks;
use self::tap::{Listener, Tap};
use crate::server::Source;
use crate::{Limits, Server};

/// Long enough for a package manager to download the server.
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(120);
/// How long rmcp waits for an answer to `server/discover` before it tries the older handshake.
const PROBE_LIMIT: Duration = Duration::from_secs(10);
/// For each request that reads definitions.
const LISTING_LIMIT: Duration = Duration::from_secs(30);
const MAX_PAGES: usize = 1000;
const MAX_ENTRIES: usize = 50_000;

/// Opens a connection over a transport of the host's own.
pub(crate) type Connector = Arc<dyn Fn(Handshake) -> Connecting + Send + Sync>;
type Connecting = BoxFuture<'static, Result<Service, Box<ClientInitializeError>>>;
type Service = RunningService<RoleClient, Listener>;

/// Why a server cannot be used. The text may quote the server, so print it with [`Server::printable`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum UpstreamError {
    #[error("cannot start {program:?}: {source}; check the command, and PATH")]
    Start {
        program: String,
        source: std::io::Error,
    },
    #[error("cannot make an HTTP client: {0}")]
    Http(#[from] reqwest::Error),
    #[error("the handshake failed: {0}")]
    Handshake(#[from] Box<ClientInitializeError>),
    #[error("there was no handshake in {HANDSHAKE_LIMIT:?}")]
    Silent,
    #[error("a request failed: {0}")]
    Request(#[from] Box<ServiceError>),
    #[error(
        "its `{0}` is malformed, or has more than {MAX_ENTRIES} entries, {MAX_PAGES} pages or `limits.result_bytes`"
    )]
    Listing(&'static str),
}

impl UpstreamError {
    pub(crate) fn is_timeout(&self) -> bool {
        matches!(self, Self::Request(error) if matches!(**error, ServiceError::Timeout { .. }))
    }

    /// Whether only a new connection can help.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Self::Request(error) if matches!(**error, ServiceError::TransportClosed | ServiceError::TransportSend(_)))
    }
}

/// A connection. Dropping it closes the transport, and ends the server's processes.
pub(crate) struct Connection {
    service: Service,
    calls: Arc<calls::Calls>,
    hooks: Arc<Hooks>,
    subscriptions: tokio::sync::Mutex<subscriptions::Current>,
    max_bytes: usize,
    /// Cancelled when the server's side has closed.
    pub(crate) closed: CancellationToken,
    _processes: Option<child::Group>,
}

/// Our side of a connection that has no transport yet.
pub(crate) struct Handshake {
    listener: Listener,
    hooks: Arc<Hooks>,
    closed: CancellationToken,
    lifecycle: ClientLifecycleMode,
}

impl Handshake {
    pub(crate) fn over(self, transport: impl Transport<RoleClient> + 'static) -> Connecting {
        let calls = Arc::clone(&self.listener.calls);
        let transport = Tap {
            transport,
            calls,
            hooks: self.hooks,
            _closed: self.closed.drop_guard(),
        };
        Box::pin(async {
            self.listener
                .serve_with_lifecycle(transport, self.lifecycle)
                .await
                .map_err(Box::new)
        })
    }
}

impl Connection {
    /// Connects, and learns the server's era from its answer to `server/discover`.
    pub(crate) async fn open(
        server: &Server,
        limits: &Limits,
        hooks: &Arc<Hooks>,
    ) -> Result<Self, UpstreamError> {
        let attempt = |lifecycle| Self::attempt(server, limits, hooks, lifecycle);
        let opening = async {
            let (started, modern) = (Instant::now(), || vec![ProtocolVersion::V_2026_07_28]);
            let mut opened = attempt(ClientLifecycleMode::Auto {
                preferred_versions: modern(),
                legacy_version: None,
            })
            .await;
            // rmcp has taken a server that starts slowly for an older one.
            if matches!(opened, Err(UpstreamError::Handshake(_)))
                && started.elapsed() >= PROBE_LIMIT
            {
                let preferred_versions = modern();
                opened = attempt(ClientLifecycleMode::Discover { preferred_versions }).await;
            }
            // Some older servers die of a request that they do not know.
            if matches!(opened, Err(UpstreamError::Handshake(_))) {
                opened = attempt(ClientLifecycleMode::Initialize).await;
            }
            opened
        };
        tokio::time::timeout(HANDSHAKE_LIMIT, opening)
            .await
            .unwrap_or(Err(UpstreamError::Silent))
    }

    async fn attempt(
        server: &Server,
        limits: &Limits,
        hooks: &Arc<Hooks>,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Self, UpstreamError> {
        let (calls, closed) = (Arc::<calls::Calls>::default(), CancellationToken::new());
        let listener = Listener {
            may_ask: server.may_ask.clone(),
            calls: Arc::clone(&calls),
        };
        let handshake = Handshake {
            listener,
            hooks: Arc::clone(hooks),
            closed: closed.clone(),
            lifecycle,
        };
        let (connecting, processes) = match &server.source {
            Source::Command(command) => {
                let (transport, group) =
                    command.start(server, limits.result_bytes, closed.clone())?;
                (handshake.over(transport), Some(group))
            }
            Source::Url { url, headers } => (
                handshake.over(http::transport(url, headers, limits.result_bytes)?),
                None,
            ),
            Source::Custom(connect) => (connect(handshake), None),
        };
        Ok(Self {
            service: connecting.await?,
            calls,
            hooks: Arc::clone(hooks),
            subscriptions: Default::default(),
            max_bytes: limits.result_bytes,
            closed,
            _processes: processes,
        })
    }

    /// Whether the server speaks 2026-07-28 or later.
    pub(crate) fn is_modern(&self) -> bool {
        self.service
            .peer_info()
            .is_some_and(|info| !info.protocol_version.has_initialize())
    }

    pub(crate) fn capabilities(&self) -> ServerCapabilities {
        self.service
            .peer_info()
            .map(|info| info.capabilities.clone())
            .unwrap_or_default()
    }

    /// The instructions from the handshake, which are the only ones ever served.
    pub(crate) fn instructions(&self) -> Option<String> {
        self.service
            .peer_info()
            .and_then(|info| info.instructions.clone())
    }

    /// All pages of a list. It goes past rmcp's cache, which would serve stale entries.
    pub(crate) async fn list(
        &self,
        method: &'static str,
        key: &str,
    ) -> Result<Vec<Value>, UpstreamError> {
        let (mut entries, mut page, mut bytes) = (Vec::new(), json!({}), 0);
        for _ in 0..MAX_PAGES {
            let request = serde_json::from_value(json!({"method": method, "params": page}));
            let mut result = match self
                .request(request.map_err(|_| UpstreamError::Listing(method))?)
                .await
            {
                // Many servers declare resources, and have no templates to list.
                Err(error) if is_unknown_method(&error) => return Ok(entries),
                result => result?,
            };
            let Some(Value::Array(more)) = result.get_mut(key).map(Value::take) else {
                break;
            };
            bytes += more.iter().map(guardrail_core::json_size).sum::<u64>();
            entries.extend(more);
            match &result["nextCursor"] {
                _ if entries.len() > MAX_ENTRIES || bytes > self.max_bytes as u64 => break,
                Value::String(cursor) if !cursor.is_empty() => page = json!({"cursor": cursor}),
                _ => return Ok(entries),
            }
        }
        Err(UpstreamError::Listing(method))
    }

    async fn request(&self, request: ClientRequest) -> Result<Value, Box<ServiceError>> {
        let options = PeerRequestOptions::with_timeout(LISTING_LIMIT);
        let handle = self
            .service
            .send_request_with_option(request, options)
            .await?;
        Ok(into_value(handle.await_response().await?))
    }
}

fn is_unknown_method(error: &ServiceError) -> bool {
    matches!(error, ServiceError::McpError(error) if error.code == ErrorCode::METHOD_NOT_FOUND)
}

fn into_value(result: ServerResult) -> Value {
    match result {
        ServerResult::CustomResult(raw) => raw.0,
        typed => json!(typed),
    }
}

/// Whether an answer was cut off for its size, on any transport.
pub(crate) fn is_too_large(error: &ServiceError) -> bool {
    match error {
        ServiceError::McpError(error) => error.code == lines::TOO_LARGE,
        other => matches!(other, ServiceError::ResponseTooLarge { .. }),
    }
}

/// Why a request certainly did not reach the server's tools, if that is so.
pub(crate) fn turned_away(error: &ServiceError) -> Option<&'static str> {
    match error {
        ServiceError::TransportSend(error) => http::turned_away(error),
        _ => None,
    }
}
