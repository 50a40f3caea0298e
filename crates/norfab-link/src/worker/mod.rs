//! The worker: stays registered with the broker, and answers its jobs.

mod common;
mod jobs;
mod process;
mod service;

use std::sync::Arc;
use std::time::Duration;

use task_metadata::TaskHandler;
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{Instant, MissedTickBehavior, interval};

pub use self::common::common_tasks;
use self::service::Service;
use crate::connection::{self, Closed, Connection};
use crate::wire::{self, Order};
use crate::{Broker, LinkError, lock};

/// How long leaving waits for its last message to go out.
const FAREWELL: Duration = Duration::from_secs(1);

/// Joins the fabric as the worker `name` of `service`, and stays until told to leave.
///
/// The link answers [`common_tasks`] itself, and passes all others to `handler`. For `list_tasks`
/// the handler is called without arguments and lists its own tasks; the link adds the common
/// ones and applies `name` and `brief`.
pub async fn serve(
    broker: &Broker,
    name: &str,
    service: &str,
    handler: Arc<dyn TaskHandler>,
) -> Result<Membership, LinkError> {
    connection::check_name(name)?;
    connection::check_name(service)?;
    let connection = Connection::open(broker, name).await?;
    let service = Arc::new(Service::new(
        broker,
        name,
        service,
        handler,
        connection.sender(),
    ));
    service.announce(wire::READY);
    let (stop, stopped) = oneshot::channel();
    let task = tokio::spawn(work(Arc::clone(&service), connection, stopped));
    Ok(Membership {
        service,
        stop,
        task,
    })
}

/// A worker's place in the fabric. Dropping it leaves too, but without waiting.
#[must_use = "the worker leaves the fabric when this is dropped"]
pub struct Membership {
    service: Arc<Service>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Membership {
    /// The counters so far.
    pub fn stats(&self) -> Stats {
        *lock(&self.service.stats)
    }

    /// Stops the running tasks, and tells the broker that the worker is gone.
    pub async fn leave(self) {
        drop(self.stop);
        // An error says that the runtime has ended the task already.
        let _ = self.task.await;
    }
}

impl std::fmt::Debug for Membership {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = &self.service.name;
        formatter.debug_tuple("Membership").field(name).finish()
    }
}

/// What a worker has counted since it joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Messages handed to the connection.
    pub sent: u64,
    /// Messages that the connection did not take.
    pub send_failures: u64,
    /// Messages received.
    pub received: u64,
    /// Those of them that were malformed, or of a kind that this worker does not serve.
    pub receive_failures: u64,
    /// Keepalives sent.
    pub keepalives_sent: u64,
    /// Keepalives received.
    pub keepalives_received: u64,
    /// Times that the worker has rejoined.
    pub reconnects: u64,
    /// Jobs accepted.
    pub jobs: u64,
}

async fn work(service: Arc<Service>, mut connection: Connection, stop: oneshot::Receiver<()>) {
    // Jobs outlive a connection: their results wait for the client's next request.
    let mut running = JoinSet::new();
    let stay = async {
        loop {
            let why = take_orders(&service, &mut connection, &mut running).await;
            connection
                .replace(&service.broker, &service.name, why)
                .await;
            service.rejoin(connection.sender());
        }
    };
    tokio::select! {
        () = stay => {}
        _ = stop => {}
    }
    service.announce(wire::DISCONNECT);
    connection.close(FAREWELL).await;
}

async fn take_orders(
    service: &Arc<Service>,
    connection: &mut Connection,
    running: &mut JoinSet<()>,
) -> Closed {
    let limits = service.broker.limits;
    let mut keepalives = interval(limits.keepalive);
    keepalives.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut heard = Instant::now();
    loop {
        // The timer goes first: after this process was suspended the broker has forgotten us,
        // however many old keepalives are waiting to be read.
        let received = tokio::select! {
            biased;
            _ = keepalives.tick() => {
                if heard.elapsed() > limits.holdtime {
                    return Closed::Silent;
                }
                service.announce(wire::KEEPALIVE);
                lock(&service.stats).keepalives_sent += 1;
                continue;
            }
            Some(_) = running.join_next() => continue,
            received = connection.receive() => received,
        };
        let order = match received {
            Ok(message) => Order::parse(&message),
            Err(why) => return why,
        };
        lock(&service.stats).received += 1;
        match order {
            Some(Order::Keepalive) => {
                heard = Instant::now();
                lock(&service.stats).keepalives_received += 1;
            }
            Some(Order::Post(origin, body)) => service.accept(origin, &body, running),
            Some(Order::Get(origin)) => service.report(&origin),
            Some(Order::Disconnect) => return Closed::Dropped,
            None => lock(&service.stats).receive_failures += 1,
        }
    }
}
