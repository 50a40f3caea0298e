//! The pipeline that every tool call passes, and the MCP edge in front of it.
//!
//! A [`Backend`] says what the tools are and runs them. The [`Gate`] checks each call, hands the
//! backend a [`Permit`] for the ones that pass, and screens what comes back. [`HttpServer`] and
//! [`serve_stdio`] put a gate on the wire.
//!
//! ```
//! use std::sync::Arc;
//!
//! use mcp_gate::{Backend, Caller, Catalog, Gate, Outcome, Permit, Progress, Silent, Tool};
//! use mcp_gate::{ToolRules, Unscreened};
//! use serde_json::{from_value, json};
//!
//! struct Echo;
//!
//! impl Backend for Echo {
//!     type Route = ();
//!     type Place = ();
//!
//!     async fn dispatch(&self, permit: Permit<Self>, _: Progress) -> Outcome {
//!         Outcome::Completed(Unscreened::new(permit.into_parts().arguments.into(), false))
//!     }
//! }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rule = json!({"field": "text", "type": "contains", "match": "reboot", "message": "No."});
//! let definition = from_value(json!({"name": "echo", "inputSchema": {"type": "object"}}))?;
//! let tool = Tool::new("demo", "echo", definition, vec![from_value(rule)?], vec![], ())?;
//! let (_publisher, catalog) = tokio::sync::watch::channel(Arc::new(Catalog::new([Arc::new(tool)])));
//! let gate = Gate::new(Echo, catalog, &ToolRules::default(), gate_store::Store::in_memory()?);
//!
//! let arguments = from_value(json!({"text": "please REBOOT"}))?;
//! let refusal = gate.call(&Caller::local(), "echo", arguments, &Silent).await.unwrap_err();
//! assert_eq!(refusal.to_string(), "MCP tool call 'echo' rejected by guardrail\nNo.");
//! # Ok(())
//! # }
//! ```

mod backend;
mod caller;
mod catalog;
mod client;
mod edge;
mod gate;
pub mod lines;
mod refusal;
mod release;
mod rules;
pub mod settings;
mod tool;
mod unused_rules;

pub use backend::{Backend, Call, Outcome, Queued, ResourceNews, Verdict};
pub use caller::Caller;
pub use catalog::{Catalog, NOTICE_TOOL};
pub use client::{Client, Input, Method, Progress, Silent, Step};
pub use edge::{BearerSettings, EdgeError, HttpServer, HttpSettings, serve_stdio, serve_stream};
pub use gate::{Gate, Permit, Permitted};
pub use refusal::Refusal;
pub use release::{PROVENANCE_KEY, Released, ResultLimits, Unscreened};
/// The MCP types that appear in this crate's API.
pub use rmcp::model as mcp;
pub use rules::ToolRules;
pub use tool::{Offer, Tool, ToolError};
