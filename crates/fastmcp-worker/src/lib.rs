//! Serves NorFab tasks as guarded MCP tools and prompts.
//!
//! A [`Worker`] discovers the tasks behind any [`TaskRunner`], lays the operator's rules over
//! them, and keeps a [`Gate`] up to date as services come and go. It knows neither how jobs
//! travel nor how clients connect.
//!
//! ```
//! use std::sync::Arc;
//!
//! use fastmcp_worker::{Settings, Worker};
//! use gate_store::Store;
//! use mcp_gate::EdgeError;
//! use serde_json::json;
//! use task_metadata::TaskRunner;
//!
//! async fn serve(runner: Arc<dyn TaskRunner>, settings: Settings, store: Store) -> Result<(), EdgeError> {
//!     let worker = Worker::new(runner, settings, store);
//!     worker.start().await;
//!     mcp_gate::serve_stdio(worker.gate()).await
//! }
//!
//! let error = Settings::parse(json!({"tools": {"guardrail": []}})).unwrap_err();
//! assert_eq!(error.to_string(), "tools.guardrail: unknown key; did you mean `guardrails`?");
//! ```

mod backend;
mod command_check;
mod discovery;
mod fleet;
mod job;
mod ledger;
mod prompts;
mod publish;
mod queue;
mod schema;
mod service;
mod settings;
mod skipped_hosts;
mod unused_rules;

use std::sync::Arc;

use gate_store::{Store, Tokens};
use mcp_gate::Gate;
use task_metadata::{TaskHandler, TaskRunner};

pub use crate::backend::Tasks;
pub use crate::command_check::{CommandCheck, Judgement};
use crate::discovery::Discovery;
pub use crate::settings::Settings;

/// The service that this worker provides to a fabric.
pub const SERVICE: &str = "fastmcp";

/// The service whose jobs reach devices, and so must queue.
const NORNIR: &str = "nornir";

/// The guarded worker.
pub struct Worker {
    settings: Arc<Settings>,
    discovery: Arc<Discovery>,
    gate: Arc<Gate<Tasks>>,
}

impl Worker {
    /// A worker that has no tools until it is [started](Self::start). Quarantined text goes to `store`.
    pub fn new(runner: Arc<dyn TaskRunner>, settings: Settings, store: Store) -> Self {
        let settings = Arc::new(settings);
        let discovery = Arc::new(Discovery::new(Arc::clone(&runner), Arc::clone(&settings)));
        let tasks = Tasks::new(runner, Arc::clone(&settings), discovery.fleet());
        let gate = Arc::new(Gate::new(
            tasks,
            discovery.catalog(),
            &settings.rules,
            store,
        ));
        Self {
            settings,
            discovery,
            gate,
        }
    }

    /// Discovers the tools, and goes on watching for changes until the worker is dropped.
    pub async fn start(&self) {
        self.discovery.look().await;
        tokio::spawn(Discovery::watch(Arc::downgrade(&self.discovery)));
    }

    /// The gate to serve to clients.
    pub fn gate(&self) -> Arc<Gate<Tasks>> {
        Arc::clone(&self.gate)
    }

    /// The tasks of the `fastmcp` service, through which `nfcli` inspects this worker.
    pub fn service(&self, url: String, tokens: Tokens) -> Arc<dyn TaskHandler> {
        let (settings, discovery) = (Arc::clone(&self.settings), Arc::clone(&self.discovery));
        Arc::new(service::Service {
            settings,
            discovery,
            url,
            tokens,
        })
    }
}
