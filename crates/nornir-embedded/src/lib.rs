//! A Nornir service in one process: inventory and SSH sessions.
//!
//! [`EmbeddedNornir`] is a [`TaskRunner`](task_metadata::TaskRunner) with one worker, which has
//! NorFab's `cli` and `get_nornir_hosts` tasks. It clears each command for each host's platform
//! before it sends any.
//!
//! ```
//! use device_sim::{Device, Personality, Quirks, write_inventory};
//! use nornir_cli_defaults::hardening::Hardening;
//! use nornir_embedded::{EmbeddedNornir, Options, inventory::Inventory};
//! use serde_json::json;
//! use task_metadata::{Job, JobUpdate, Recipients, TaskRunner};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let devices = [Device::start("r1", Personality::Ios, Quirks::default()).await?];
//! let folder = tempfile::tempdir()?;
//! write_inventory(&devices, folder.path())?;
//!
//! let mut options = Options::default();
//! options.host_keys.known_hosts = vec![folder.path().join("known_hosts")];
//! let inventory = Inventory::load(folder.path().join("hosts.yaml"))?;
//! let nornir = EmbeddedNornir::new(inventory, Hardening::default(), options);
//!
//! let job = Job {
//!     id: "1".into(),
//!     service: "nornir".into(),
//!     recipients: Recipients::All,
//!     task: "cli".into(),
//!     arguments: serde_json::from_value(json!({"commands": "show clock"}))?,
//!     timeout: std::time::Duration::from_secs(60),
//! };
//! nornir.run(job, &|update| {
//!     if let JobUpdate::Finished { result, .. } = update {
//!         assert_eq!(result["result"]["r1"]["show clock"], "09:30:00.000 UTC Mon Jan 5 2026");
//!     }
//! }).await?;
//! # Ok(()) }
//! ```

mod driver;
pub mod inventory;
mod options;
mod service;
mod ssh;

pub use options::{HostKeyOptions, Limits, Options};
pub use service::EmbeddedNornir;
