//! A pinning, validating proxy in front of any MCP server.
//!
//! A [`Proxy`] connects to its [`Server`]s and offers only the definitions that have been
//! [reviewed](review). Calls and results pass the same [gate](mcp_gate::Gate) as the worker's.
//!
//! A Rust host keeps its own rmcp client, and connects it to [`Proxy::connect`] in place of the
//! server:
//!
//! ```
//! use gate_store::Store;
//! use host_wrapper::{Proxy, Server, Settings, review};
//! use rmcp::ServiceExt;
//! use rmcp::model::CallToolRequestParams;
//! # use rmcp::model::*;
//! # use rmcp::{RoleServer, ServerHandler, service::RequestContext};
//! # struct Clock;
//! # impl ServerHandler for Clock {
//! #     fn get_info(&self) -> ServerConfig {
//! #         ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
//! #     }
//! #     async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: RequestContext<RoleServer>) -> Result<ListToolsResult, ErrorData> {
//! #         Ok(ListToolsResult::with_all_items(vec![Tool::new("now", "Tells the time.", JsonObject::new())]))
//! #     }
//! #     async fn call_tool(&self, _: CallToolRequestParams, _: RequestContext<RoleServer>) -> Result<CallToolResponse, ErrorData> {
//! #         Ok(CallToolResult::success(vec![ContentBlock::text("noon")]).into())
//! #     }
//! # }
//! # fn transport_to_the_server() -> tokio::io::DuplexStream {
//! #     let (near, far) = tokio::io::duplex(4096);
//! #     tokio::spawn(async { Clock.serve(far).await.unwrap().waiting().await });
//! #     near
//! # }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let store = Store::in_memory()?;
//! let mut settings = Settings::default();
//! settings.servers.push(Server::custom("clock", "urn:example:clock", transport_to_the_server)?);
//! let proxy = Proxy::start(settings, store.clone(), "Ask the host to review them.");
//! let client = ().serve(proxy.connect()).await?;
//!
//! let held = client.call_tool(CallToolRequestParams::new("now")).await?;
//! assert_eq!(held.is_error, Some(true));
//!
//! for pending in review::pending(&store)? {
//!     pending.accept(&store)?;
//! }
//! let result = client.call_tool(CallToolRequestParams::new("now")).await?;
//! assert_eq!(result.meta.unwrap().0["mcpguard/provenance"]["server"], "clock");
//! # Ok(())
//! # }
//! ```

mod backend;
mod entries;
pub mod lock;
mod names;
mod own_secrets;
mod publish;
mod relay;
pub mod review;
mod server;
mod settings;
mod sighting;
mod supervisor;
mod upstream;

use std::sync::Arc;

use gate_store::Store;
use mcp_gate::Gate;
use tokio::io::DuplexStream;
use tokio::task::JoinSet;

pub use crate::backend::Upstreams;
use crate::publish::Publisher;
pub use crate::server::{Server, ServerError, ServerSettings, Text};
pub use crate::settings::{Limits, Settings};
pub use crate::upstream::http_client;

/// A running proxy. Dropping it ends its servers, once no client holds its gate.
pub struct Proxy {
    gate: Arc<Gate<Upstreams>>,
    _background: JoinSet<()>,
}

impl Proxy {
    /// Starts the servers, in the current tokio runtime.
    ///
    /// `how_to_review` is the sentence that tells a client's user what to do about held tools.
    pub fn start(settings: Settings, store: Store, how_to_review: &str) -> Self {
        let publisher = Arc::new(Publisher::new(settings, store.clone(), how_to_review));
        let mut background = JoinSet::new();
        background.spawn(Arc::clone(&publisher).follow_reviews());
        for upstream in &publisher.upstreams {
            background.spawn(Arc::clone(upstream).supervise(Arc::clone(&publisher)));
        }
        let gate = Gate::new(
            Upstreams::new(Arc::clone(&publisher)),
            publisher.catalog(),
            &publisher.rules,
            store,
        );
        Self {
            gate: Arc::new(gate.with_limits(publisher.limits.result.clone())),
            _background: background,
        }
    }

    /// The gate to serve to clients.
    pub fn gate(&self) -> Arc<Gate<Upstreams>> {
        Arc::clone(&self.gate)
    }

    /// A transport for an MCP client in this process.
    pub fn connect(&self) -> DuplexStream {
        let (near, far) = tokio::io::duplex(64 * 1024);
        let (input, output) = tokio::io::split(far);
        tokio::spawn(mcp_gate::serve_stream(self.gate(), input, output));
        near
    }
}
