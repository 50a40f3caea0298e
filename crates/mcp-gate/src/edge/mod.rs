//! MCP on the wire: every revision that rmcp knows, over Streamable HTTP and stdio.

mod access;
mod changes;
mod exchange;
mod handler;
mod http;
mod resources;
mod settings;

use std::net::SocketAddr;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};

pub use self::http::HttpServer;
pub use self::settings::{BearerSettings, HttpSettings};
use crate::{Backend, Caller, Gate};

/// The largest message that a client may send.
const MAX_REQUEST_BYTES: usize = 16 * 1024 * 1024;

/// Why the edge cannot serve.
#[derive(Debug, thiserror::Error)]
pub enum EdgeError {
    /// The address cannot be resolved or bound.
    #[error(
        "cannot listen on {address}: {source}; choose another address with --listen, or `host` and `port`"
    )]
    Listen {
        /// The address as configured.
        address: String,
        /// The cause.
        source: std::io::Error,
    },
    /// Anyone on the network could call the tools.
    #[error(
        "{0} is reachable from other machines, and authentication is off. Listen on 127.0.0.1, or set \
         `authentication_enabled: true`, or accept the risk with `danger_allow_unauthenticated: true`"
    )]
    Exposed(SocketAddr),
    /// The client on stdio did not speak MCP.
    #[error("the MCP client on stdio failed: {0}")]
    Stdio(String),
}

/// Serves one client on standard input and output, until it closes them.
pub async fn serve_stdio<B: Backend>(gate: Arc<Gate<B>>) -> Result<(), EdgeError> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    serve_stream(gate, input, output).await
}

/// Serves one local client that writes to `input` and reads `output`, a message a line.
pub async fn serve_stream<B: Backend>(
    gate: Arc<Gate<B>>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), EdgeError> {
    let transport =
        AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_REQUEST_BYTES);
    match handler::Handler::new(gate, Some(Caller::local()))
        .serve(transport)
        .await
    {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| EdgeError::Stdio(error.to_string())),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // These errors print the client's message, which may hold arguments.
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => Err(EdgeError::Stdio(
            "it began with neither `initialize` nor a 2026-07-28 request".to_owned(),
        )),
        Err(error) => Err(EdgeError::Stdio(error.to_string())),
    }
}
