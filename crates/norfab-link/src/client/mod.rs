//! The client: asks the broker, and sends jobs to workers.

mod course;
mod job;
mod progress;
mod roster;
mod switchboard;
mod uptime;

use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};
use task_metadata::{BoxFuture, Job, RunnerError, TaskRunner, Updates, Worker};
use tokio::task::JoinSet;

use self::switchboard::Switchboard;
use crate::connection::{self, Connection};
use crate::{Broker, LinkError, wire};

/// A client of a NorFab fabric. Any number of jobs can run on it at once.
///
/// Its [`TaskRunner::run`] returns `Ok` when every worker has finished. Each worker that it gives
/// up on is reported as lost and named in a [`RunnerError::Unknown`], which comes after the other
/// workers' results.
pub struct Client {
    switchboard: Arc<Switchboard>,
    /// Dropping this stops the tasks, and with them the connection.
    _background: JoinSet<()>,
}

impl Client {
    /// Connects, and returns once the broker has answered a question.
    ///
    /// The fabric sees `name` with a random suffix, as two sockets cannot share an identity.
    pub async fn connect(broker: &Broker, name: &str) -> Result<Self, LinkError> {
        connection::check_name(name)?;
        let identity = format!("{name}-{}", &unique_id()[..12]);
        let connection = Connection::open(broker, &identity).await?;
        let switchboard = Arc::new(Switchboard::new(broker.clone(), connection.sender()));

        let mut background = JoinSet::new();
        background.spawn(Arc::clone(&switchboard).route(connection, identity));
        switchboard.workers().await?;
        background.spawn(Arc::clone(&switchboard).keep_in_touch());
        Ok(Self {
            switchboard,
            _background: background,
        })
    }

    /// The merged inventory that the broker has for a worker, if any entry matches its name.
    pub async fn inventory(&self, worker: &str) -> Result<Option<Value>, LinkError> {
        let question = json!({"task": "get_inventory", "kwargs": {"name": worker}});
        match self
            .switchboard
            .ask(wire::INVENTORY_SERVICE, &question)
            .await
        {
            Ok(Value::Null) => Ok(None),
            Ok(inventory) => Ok(Some(inventory)),
            Err(_) => {
                // Tells a broker that is gone from one that has no answer to this question.
                self.switchboard.ping().await?;
                Err(LinkError::NoInventory {
                    worker: worker.to_owned(),
                })
            }
        }
    }
}

impl TaskRunner for Client {
    fn workers(&self) -> BoxFuture<'_, Result<Vec<Worker>, RunnerError>> {
        Box::pin(async {
            let workers = self.switchboard.workers().await;
            workers.map_err(|error| RunnerError::NotSent(error.to_string()))
        })
    }

    fn run<'a>(&'a self, job: Job, updates: Updates<'a>) -> BoxFuture<'a, Result<(), RunnerError>> {
        Box::pin(job::run(&self.switchboard, job, updates))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let broker = &self.switchboard.broker;
        formatter.debug_tuple("Client").field(broker).finish()
    }
}

fn unique_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
