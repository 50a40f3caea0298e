//! The tasks of the embedded Nornir service, under NorFab's names and with its result shapes.
//!
//! ```
//! use nornir_cli_defaults::tasks::{self, CliArguments};
//! use serde_json::json;
//!
//! assert_eq!(tasks::cli().input_schema["required"], json!(["commands"]));
//!
//! let call = json!({"commands": "show version\nshow clock", "FL": ["edge-1"]});
//! let arguments: CliArguments = serde_json::from_value(call)?;
//! assert_eq!(arguments.commands, ["show version", "show clock"]);
//! # Ok::<(), serde_json::Error>(())
//! ```

mod cli;
mod filter_arguments;
mod get_nornir_hosts;
mod guardrails;
mod prompts;
#[cfg(test)]
mod tests;

pub use cli::{CliArguments, cli};
pub use get_nornir_hosts::{GetNornirHostsArguments, HostDetails, get_nornir_hosts};
pub use guardrails::cli_guardrails;

use serde_json::Value;
use task_metadata::Object;

fn annotated(annotations: Value) -> Object {
    Object::from_iter([("annotations".to_owned(), annotations)])
}
