//! Reads NorFab inventory files as NorFab does: `.env`, then Jinja, then YAML 1.1.
//!
//! Where NorFab would silently lose a setting, such as the first of two `guardrails` keys, this
//! crate refuses the file. Errors name the file and the line or key, and never quote a value.
//!
//! ```
//! use norfab_inventory::Inventory;
//! use serde_json::json;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("inventory.yaml");
//! std::fs::write(folder.path().join(".env"), "MCP_PORT=8001")?;
//! std::fs::write(&path, "
//! broker: {endpoint: 'tcp://127.0.0.1:5555', zmq_auth: no}
//! workers:
//!   fastmcp-*:
//!     - port: {{ env.MCP_PORT }}
//! ")?;
//!
//! let inventory = Inventory::load(&path)?;
//! assert_eq!(inventory.broker_public_key()?, None);
//! assert_eq!(inventory.worker("fastmcp-1")?, Some(json!({"port": 8001})));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod environment;
mod error;
mod inventory;
mod jinja;
mod merge;
mod scalar;
mod source;
mod yaml;

use std::path::Path;

pub use environment::Environment;
pub use error::Error;
pub use inventory::Inventory;
pub use scalar::Scalars;
pub use source::Source;

/// Reads one stand-alone file, with the `.env` beside it. An empty file gives `null`.
pub fn read_file(path: impl AsRef<Path>) -> Result<serde_json::Value, Error> {
    let path = path.as_ref();
    read_with(path, &Environment::beside(path)?)
}

fn read_with(path: &Path, environment: &Environment) -> Result<serde_json::Value, Error> {
    Source::read(path)?
        .render(environment)?
        .parse(Scalars::Yaml11)
}
