//! MCP on the wire: every revision that rmcp knows, over Streamable HTTP and stdio.

mod access;
mod changes;
mod exchange;
mod handler;
mod http;
mod resources;
mod settings;
mod stdio;

use std::net::SocketAddr;

pub use self::http::HttpServer;
pub use self::settings::{BearerSettings, HttpSettings};
pub use self::stdio::{serve_stdio, serve_stream};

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
