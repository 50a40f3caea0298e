//! What a NorFab task declares, and the trait for listing and running tasks.
//!
//! A [`Task`] serializes to one entry of NorFab's `list_tasks`. Its MCP metadata is plain data:
//! whoever publishes the task validates the guardrails in it.
//!
//! ```
//! use schemars::JsonSchema;
//! use serde_json::json;
//! use task_metadata::{Mcp, McpMetadata, Task};
//!
//! #[derive(JsonSchema)]
//! struct Ping {
//!     /// The address to ping.
//!     address: String,
//! }
//!
//! let metadata = McpMetadata {
//!     guardrails: vec![json!({"field": "address", "type": "equals", "match": "0.0.0.0"})],
//!     ..McpMetadata::default()
//! };
//! let task = Task::new::<Ping, bool>("ping", "Pings an address.").with_mcp(Mcp::Published(metadata));
//!
//! let listed = serde_json::to_value(&task)?;
//! assert_eq!(listed["inputSchema"]["required"], json!(["address"]));
//! assert_eq!(listed["mcp"]["guardrails"][0]["field"], "address");
//! # Ok::<(), serde_json::Error>(())
//! ```

mod prompt;
mod result;
mod runner;
mod task;

pub use prompt::{Prompt, PromptArgument, PromptContent, PromptMessage, Role};
pub use result::{Status, TaskResult};
pub use runner::{
    BoxFuture, Job, JobUpdate, Recipients, RunnerError, TaskHandler, TaskRequest, TaskRunner,
    Updates, Worker,
};
pub use task::{Mcp, McpMetadata, Task};

/// A JSON object: a task's keyword arguments, or a schema.
pub type Object = serde_json::Map<String, serde_json::Value>;
