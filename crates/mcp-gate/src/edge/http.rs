//! The Streamable HTTP server.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use gate_store::Tokens;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::access::{Access, Denied, METADATA_PATH};
use super::handler::Handler;
use super::{EdgeError, HttpSettings, MAX_REQUEST_BYTES};
use crate::{Backend, Caller, Gate};

const SESSION_ID: &str = "mcp-session-id";
const MAX_SESSIONS: usize = 10_000;
const SESSION_IDLE_LIMIT: Duration = Duration::from_secs(3600);
const HEADER_READ_LIMIT: Duration = Duration::from_secs(120);
const DRAIN_LIMIT: Duration = Duration::from_secs(10);
const LOOPBACK_ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// A bound port that will serve MCP at `/mcp` and `/mcp/`.
#[derive(Debug)]
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    settings: HttpSettings,
}

impl HttpServer {
    /// Binds the port, unless that would expose the tools without authentication.
    pub async fn bind(settings: HttpSettings) -> Result<Self, EdgeError> {
        let (host, port) = (settings.host.trim_matches(['[', ']']), settings.port);
        let failed = |source| EdgeError::Listen {
            address: format!("{}:{port}", host.escape_debug()),
            source,
        };
        let addresses: Vec<_> = tokio::net::lookup_host((host, port))
            .await
            .map_err(failed)?
            .collect();
        if let Some(exposed) = addresses.iter().find(|address| !address.ip().is_loopback())
            && !settings.authentication_enabled
            && !settings.danger_allow_unauthenticated
        {
            return Err(EdgeError::Exposed(*exposed));
        }
        let listener = TcpListener::bind(&*addresses).await.map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener,
            settings,
        })
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL that clients connect to.
    pub fn url(&self) -> String {
        format!("http://{}/mcp/", self.address)
    }

    /// Serves until dropped. `tokens` are consulted only if authentication is enabled.
    pub async fn serve<B: Backend>(self, gate: Arc<Gate<B>>, tokens: Tokens) -> Infallible {
        let router = Arc::new(Router {
            mcp: mcp_service(gate, &self.settings),
            access: Access::new(self.settings, self.address, tokens),
        });
        loop {
            let stream = match self.listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) => {
                    // Usually the limit on open files, which passes as connections close.
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            // With Nagle's algorithm, a streamed reply waits 40 ms for an acknowledgement.
            _ = stream.set_nodelay(true);
            let router = Arc::clone(&router);
            tokio::spawn(async move {
                let service = service_fn(|request| async {
                    Ok::<_, Infallible>(router.answer(request).await)
                });
                let mut http = http1::Builder::new();
                http.timer(TokioTimer::new())
                    .header_read_timeout(HEADER_READ_LIMIT);
                if let Err(error) = http.serve_connection(TokioIo::new(stream), service).await {
                    tracing::debug!("a connection ended: {error}");
                }
            });
        }
    }
}

fn mcp_service<B: Backend>(
    gate: Arc<Gate<B>>,
    settings: &HttpSettings,
) -> StreamableHttpService<Handler<B>, LocalSessionManager> {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLE_LIMIT);
    // Finished replies are not kept for replay: they would pile up in memory, and rmcp walks
    // all of them at each message. Without replay, the empty priming events have no use.
    sessions.session_config.completed_cache_ttl = Duration::ZERO;
    sessions.session_config.sse_retry = None;
    let origins = LOOPBACK_ORIGINS
        .into_iter()
        .chain(settings.allowed_origins.iter().map(String::as_str));
    let config = StreamableHttpServerConfig::default()
        .with_sse_retry(None)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .with_allowed_origins(origins)
        // `Access::check_host` does this, and knows the addresses behind 0.0.0.0.
        .disable_allowed_hosts();
    let room = Arc::new(Semaphore::new(MAX_SESSIONS));
    StreamableHttpService::new(
        move || Ok(Handler::over_http(Arc::clone(&gate), Arc::clone(&room))),
        Arc::new(sessions),
        config,
    )
}

struct Router<B: Backend> {
    access: Access,
    mcp: StreamableHttpService<Handler<B>, LocalSessionManager>,
}

impl<B: Backend> Router<B> {
    async fn answer(&self, request: Request<Incoming>) -> Response {
        self.route(request).await.unwrap_or_else(|denied| {
            let body = json!({"error": denied.error, "error_description": denied.description});
            let mut response = json_response(denied.status, &body);
            if let Some(Ok(challenge)) = self.access.challenge(&denied).map(HeaderValue::try_from) {
                response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
            }
            response
        })
    }

    async fn route(&self, request: Request<Incoming>) -> Result<Response, Denied> {
        self.access.check_host(request.headers())?;
        let path = request.uri().path();
        if matches!(path, "/mcp" | "/mcp/") {
            let caller = self.access.authenticate(request.headers())?;
            return self.serve_mcp(request, caller).await;
        }
        match self
            .access
            .metadata()
            .filter(|_| path.starts_with(METADATA_PATH))
        {
            Some(metadata) => Ok(json_response(StatusCode::OK, &metadata)),
            None => Err(Denied::new(
                StatusCode::NOT_FOUND,
                "not_found",
                "MCP is served at /mcp",
            )),
        }
    }

    async fn serve_mcp(
        &self,
        mut request: Request<Incoming>,
        caller: Caller,
    ) -> Result<Response, Denied> {
        if request.body().size_hint().lower() > MAX_REQUEST_BYTES as u64 {
            return Err(too_large(request.into_body()));
        }
        if let Some(session) = request.headers_mut().get_mut(SESSION_ID) {
            let id = session
                .to_str()
                .ok()
                .and_then(|sealed| self.access.open_session(sealed, &caller));
            let unknown = || {
                Denied::new(
                    StatusCode::NOT_FOUND,
                    "unknown_session",
                    "initialize a new session",
                )
            };
            *session = id.and_then(|id| id.parse().ok()).ok_or_else(unknown)?;
        }
        request.extensions_mut().insert(caller.clone());
        let mut response = self.mcp.handle(request).await;
        if let Some(session) = response.headers_mut().get_mut(SESSION_ID)
            && let Ok(id) = session.to_str()
            && let Ok(sealed) = self.access.seal_session(id, &caller).parse()
        {
            *session = sealed;
        }
        Ok(response)
    }
}

/// Refuses at once, and discards the body for a while: a client that is cut off as it writes sees
/// a broken pipe, and never the reason.
fn too_large(mut body: Incoming) -> Denied {
    let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
    tokio::spawn(tokio::time::timeout(DRAIN_LIMIT, drain));
    Denied::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        "too_large",
        format!("a request can have at most {MAX_REQUEST_BYTES} bytes"),
    )
}

fn json_response(status: StatusCode, body: &Value) -> Response {
    let mut response = Response::new(Full::from(body.to_string()).boxed());
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
