//! A client and a worker for NorFab's broker protocol (NFP).
//!
//! [`Client`] sends jobs to a fabric's workers, and [`serve`] joins the fabric as a worker. Both
//! rejoin a restarted broker by themselves. Each connection has a socket of its own that never
//! redials, so no message can wait out an outage and arrive after it.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use norfab_link::{Broker, Client};
//! use task_metadata::{Job, Object, Recipients, TaskRunner};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let broker = Broker::new("tcp://127.0.0.1:5555", None)?;
//! let client = Client::connect(&broker, "example").await?;
//! let job = Job {
//!     id: uuid::Uuid::new_v4().simple().to_string(),
//!     service: "nornir".into(),
//!     recipients: Recipients::All,
//!     task: "get_version".into(),
//!     arguments: Object::new(),
//!     timeout: Duration::from_secs(10),
//! };
//! client.run(job, &|update| println!("{update:?}")).await?;
//! # Ok(())
//! # }
//! ```
//!
//! # Limits
//!
//! | What | Limit |
//! |---|---|
//! | One message, in either direction | 256 MiB |
//! | Nesting of a job's arguments | 100 levels |
//! | Silence after which no job is sent until the broker answers again | 3 s |
//! | Silence after which the connection is replaced | 15 s |
//! | Following a worker that is out of reach | 60 s |
//! | Following a worker that never accepts the job | 30 s |
//! | Noticing that a worker restarted mid-job, by asking its uptime | every 15 s |
//! | Following any job | its timeout plus 1 h |
//! | A worker's running and unfinished jobs | 16 and 1,024 |
//! | A worker's finished jobs | 4,096, 64 MiB and 1 h |

mod broker;
mod client;
mod connection;
mod error;
mod limits;
mod wire;
mod worker;

#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use broker::Broker;
pub use client::Client;
pub use error::LinkError;
pub use worker::{Membership, Stats, common_tasks, serve};

/// No critical section in this crate leaves its data half changed, so poison means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
